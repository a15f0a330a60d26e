"""The `methods` section of a study: one model per type, with the facts that the planner needs about it."""

from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field

from vsr_shootout.config.base import Model, Need, StudyPath


class BaseMethod(Model):
    version: ClassVar[int] = 1  # raised whenever a change alters the adapter's pixels
    holds_model: ClassVar[bool] = False  # gets a resident worker of its own
    neutral_options: ClassVar[set[str]] = set()  # changing these redoes nothing

    def needs(self) -> list[Need]:
        """Checked before a run; a change to any of these files redoes the method."""
        return []

    def packages(self) -> list[str]:
        """Importable names that its worker needs."""
        return ["av", "numpy"]


class ModelMethod(BaseMethod):
    holds_model = True
    neutral_options = {"python", "conda"}

    python: StudyPath | None = None
    """The interpreter to run in. Default: ours."""
    conda: str | None = None
    """Or the name or folder of a conda environment."""


class Resize(BaseMethod):
    type: Literal["resize"]
    filter: Literal["nearest", "bicubic", "lanczos"] = "bicubic"


class Command(BaseMethod):
    neutral_options = {"timeout"}

    type: Literal["command"]
    command: str
    """Reads the video `{input}` and fills the folder `{output}` with frames or with one video."""
    timeout: float = Field(3600, gt=0)
    """Seconds per clip."""


class Precomputed(BaseMethod):
    type: Literal["precomputed"]
    path: StudyPath
    """A folder of frames, or that name plus a video suffix. `{dataset}` and `{clip}` stand for their names."""


class Python(ModelMethod):
    """The user's own adapter, kept warm between clips."""

    type: Literal["python"]
    restorer: str
    """`package.module:name` or `file.py:name`."""
    options: dict[str, Any] = {}


class Spandrel(ModelMethod):
    type: Literal["spandrel"]
    checkpoint: StudyPath


class SwiftVR(ModelMethod):
    type: Literal["swiftvr"]
    variant: Literal["official", "optimised"]
    repo: StudyPath
    checkpoint: StudyPath


class CdaVsr(ModelMethod):
    type: Literal["cdavsr"]
    variant: Literal["official", "optimised"]
    checkpoint: StudyPath
    repo: StudyPath | None = None
    """The upstream checkout, for `official`."""
    residual: Literal["magnitude", "signed", "zero"] = "magnitude"
    """How the motion-compensated residual is fed. Upstream has not published its convention."""
    motion: Literal["quarter_pel", "whole_pel"] = "quarter_pel"
    compile: bool = True
    """Whether `optimised` uses torch.compile."""

    def needs(self) -> list[Need]:
        where = "from github.com/sspBIT/CDA-VSR"
        checkpoint = Need("checkpoint", self.checkpoint, f"get pretrained_models/best.pth {where}")
        if self.variant == "optimised":
            return [checkpoint]
        network = self.repo and self.repo / "basicsr/archs/cdavsr_arch.py"
        return [checkpoint, Need("checkout", network, f"set `repo` to a checkout {where}")]

    def packages(self) -> list[str]:
        return [*super().packages(), "torch", "torchvision"]


Method = Annotated[Resize | Command | Precomputed | Python | Spandrel | SwiftVR | CdaVsr, Field(discriminator="type")]
