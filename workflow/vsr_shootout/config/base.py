"""What all of the study's models share."""

from pathlib import Path
from typing import Annotated, NamedTuple

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationInfo


class Model(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)


def anchored(path: str | Path, info: ValidationInfo) -> Path:
    """`path` made absolute: `~` is the home folder, and relative paths start at the study's folder."""
    folder = (info.context or {}).get("folder", Path.cwd())
    if "\\" in str(path) and not (folder / path).exists():
        raise ValueError(f"write / in place of each backslash in {path}")
    return folder / Path(path).expanduser()


StudyPath = Annotated[Path, AfterValidator(anchored)]


class Need(NamedTuple):
    """A file or folder that must exist before a run. `path` is None when the study has yet to name it."""

    what: str
    path: Path | None
    remedy: str
