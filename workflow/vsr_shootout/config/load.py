"""From a study file to a `Study`."""

from collections.abc import Hashable, Mapping
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from vsr_shootout.config.messages import explain
from vsr_shootout.config.study import Study
from vsr_shootout.errors import ShootoutError
from vsr_shootout.limits import check_study_size


class _Loader(yaml.SafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        """Keys are names: `007` and `no` stay as written, and a repeated one would silently drop a method."""
        seen = set()
        for key, value in node.value:
            if isinstance(key, yaml.ScalarNode) and key.tag != "tag:yaml.org,2002:merge":
                if key.value in seen:
                    problem = f"the key {key.value!r} appears twice; remove or rename one"
                    raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
                seen.add(key.value)
                key.tag = "tag:yaml.org,2002:str"
            if key.value in ("exclude", "methods") and isinstance(value, yaml.SequenceNode):
                for name in value.value:
                    if isinstance(name, yaml.ScalarNode):
                        name.tag = "tag:yaml.org,2002:str"
        return super().construct_mapping(node, deep)


def study_folder(file: Path) -> Path:
    """Where the study's relative paths start: its own folder, or the project's for `config/config.yaml`."""
    file = file.absolute()
    return (file.parent.parent if file.match("config/config.yaml") else file.parent).resolve()


def read_study(file: Path) -> dict[str, Any]:
    """The file's content, not yet validated."""
    try:
        check_study_size(file)
        data = yaml.load(file.read_bytes(), _Loader)
    except OSError as error:
        raise ShootoutError(f"{file}: {error.strerror}. `vsr-shootout init` writes a study to start from.") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        advice = (
            ""
            if "twice" in str(error.problem)
            else ". Use plain spaces, not tabs or no-break spaces, and quote text that holds { } : or #"
        )
        raise ShootoutError(f"{file}, line {line}: {error.problem}{advice}.") from None
    except yaml.YAMLError:
        raise ShootoutError(f"{file} is not UTF-8 text. Save it as UTF-8.") from None
    if not isinstance(data, dict):
        raise ShootoutError(f"{file} is no study: it needs the keys `datasets`, `methods` and `metrics`.")
    return data


def validate_study(data: Mapping[str, Any], folder: Path, origin: str) -> Study:
    try:
        return Study.model_validate(data, context={"folder": folder})
    except ValidationError as error:
        lines = list(explain(error, Study.model_json_schema()))
        raise ShootoutError("\n".join(f"{origin}: {line}" for line in lines)) from None


def load_study(file: Path) -> Study:
    return validate_study(read_study(file), study_folder(file), str(file))
