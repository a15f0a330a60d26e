"""The `methods` section of a study: one model per type, with the facts that the planner needs about it."""

import os
import re
from pathlib import Path
from typing import Annotated, ClassVar, Literal

from pydantic import Field, JsonValue, ValidationInfo, field_validator, model_validator

from vsr_shootout.config.base import Model, Need, StudyPath, anchored

# In a command. `${input}` is the shell's own variable.
_OUTPUT = re.compile(r"(?<!\$)\{output\}")
# A word of a command, bare or in quotes, and the redirection before it if there is one.
_WORD = re.compile(r"""(>\s*)?(?:"([^"]*)"|'([^']*)'|([^\s;&|<>()="']+))""")
# Files that a command reads. Others that it names, such as a log, may change with every run.
_SCRIPTS = {".py", ".sh", ".bash", ".pl", ".rb", ".js", ".lua", ".jl", ".vpy", ".avs", ".glsl"}
_SETTINGS = {".yaml", ".yml", ".toml", ".pth", ".pt", ".ckpt", ".safetensors", ".onnx"}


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

    @field_validator("conda")
    @classmethod
    def _folder_anchored(cls, conda: str | None, info: ValidationInfo) -> str | None:
        return str(anchored(conda, info)) if conda and "/" in conda else conda

    @model_validator(mode="after")
    def _one_interpreter(self) -> "ModelMethod":
        if self.python and self.conda:
            raise ValueError("give `python` or `conda`, not both")
        return self


class Resize(BaseMethod):
    type: Literal["resize"]
    filter: Literal["nearest", "bicubic", "lanczos"] = "bicubic"


class Command(BaseMethod):
    neutral_options = {"timeout"}

    type: Literal["command"]
    command: str
    """For bash. Reads the video `{input}` and fills the folder `{output}` with frames or with one video."""
    folder: StudyPath = Field(Path(), validate_default=True)
    """Where it runs. Default: the study's folder."""
    timeout: float = Field(3600, gt=0, allow_inf_nan=False)
    """Seconds per clip."""

    @field_validator("command")
    @classmethod
    def _has_output(cls, command: str) -> str:
        if not _OUTPUT.search(command):
            raise ValueError("the command must write to the folder {output}, as in `python up.py {input} {output}`")
        return command

    def needs(self) -> list[Need]:
        if not self.folder.is_dir():
            return [Need("folder", self.folder, "correct the method's `folder`")]
        words = ["".join(word) for redirected, *word in _WORD.findall(self.command) if not redirected]
        paths = dict.fromkeys(self.folder / os.path.expanduser(word) for word in words)  # noqa: PTH111
        return [Need("script", path, "the command names it") for path in paths if _is_script(path)]


def _is_script(path: Path) -> bool:
    # Unlike pathlib, os.path raises on no word, however long or odd.
    if not os.path.isfile(path):  # noqa: PTH113
        return False
    return path.suffix.lower() in _SCRIPTS | _SETTINGS or (not path.suffix and os.access(path, os.X_OK))


class Precomputed(BaseMethod):
    type: Literal["precomputed"]
    path: StudyPath
    """A folder of frames, or that name plus a video suffix. `{dataset}` and `{clip}` stand for their names."""

    @field_validator("path")
    @classmethod
    def _has_clip(cls, path: Path) -> Path:
        if "{clip}" not in str(path):
            raise ValueError("the path must hold {clip}, as in `vendor/{dataset}/{clip}`")
        return path


class Python(ModelMethod):
    """The user's own adapter, kept warm between clips."""

    type: Literal["python"]
    restorer: str
    """`package.module:name` or `file.py:name`. Called with `options` and the scale, it returns the adapter."""
    options: dict[str, JsonValue] = {}
    files: list[StudyPath] = []
    """Its checkpoints and other code. A change to one of them redoes the method."""

    @field_validator("restorer")
    @classmethod
    def _located(cls, restorer: str, info: ValidationInfo) -> str:
        location, _, name = restorer.rpartition(":")
        is_file = location.endswith(".py")
        if not all(part.isidentifier() for part in [name, *([] if is_file else location.split("."))]):
            raise ValueError("write `file.py:name` or `package.module:name`")
        return f"{anchored(location, info)}:{name}" if is_file else restorer

    def needs(self) -> list[Need]:
        location = self.restorer.rpartition(":")[0]
        own = [Need("adapter", Path(location), "correct the method's `restorer`")] if location.endswith(".py") else []
        return own + [Need("file", path, "correct the method's `files`") for path in self.files]

    def packages(self) -> list[str]:
        location = self.restorer.rpartition(":")[0]
        return super().packages() + ([] if location.endswith(".py") else location.split(".")[:1])


class Spandrel(ModelMethod):
    """Any single-image network that the spandrel library loads."""

    type: Literal["spandrel"]
    checkpoint: StudyPath
    precision: Literal["fp32", "bf16", "fp16"] = "fp32"
    tile: int | None = Field(None, ge=32)
    """Work in overlapping squares of this many input pixels, to save memory. Default: whole frames."""

    def needs(self) -> list[Need]:
        return [Need("checkpoint", self.checkpoint, "name a .pth or .safetensors file that spandrel can load")]

    def packages(self) -> list[str]:
        return [*super().packages(), "torch", "spandrel"]


class SwiftVR(ModelMethod):
    type: Literal["swiftvr"]
    variant: Literal["official", "optimised"]
    repo: StudyPath
    """The upstream checkout."""
    checkpoint: StudyPath
    """The folder that holds reae.safetensors, prompt_embedding.safetensors and transformer/."""
    clip_len: int | None = Field(None, ge=4, multiple_of=4)
    """Frames per chunk. Default: 24 for `official`, 4 for `optimised`. Lowered by 4 whenever memory runs out."""
    overlap: int = Field(0, ge=0)
    """Latent frames that a chunk shares with the one before (upstream's `dit_overlap`)."""
    precision: Literal["bf16", "fp32"] = "bf16"
    compile: bool = True
    """Whether `optimised` uses torch.compile."""

    def needs(self) -> list[Need]:
        download = "download huggingface.co/H-oliday/SwiftVR and set `checkpoint` to that folder"
        clone = "set `repo` to a checkout of github.com/H-oliday/SwiftVR"
        if not (self.repo / "swiftvr").is_dir():
            code = [self.repo / "swiftvr"]
        else:
            # Not the folder: the bytecode that the user's own runs leave there must redo nothing.
            code = sorted({self.repo / "swiftvr/pipeline.py", *(self.repo / "swiftvr").rglob("*.py")})
        parts = ["reae.safetensors", "prompt_embedding.safetensors", "transformer"]
        weights = [self.checkpoint / part for part in parts] if self.checkpoint.is_dir() else [self.checkpoint]
        return [*(Need("checkout", path, clone) for path in code), *(Need("checkpoint", p, download) for p in weights)]

    def packages(self) -> list[str]:
        writer = ["imageio_ffmpeg"] if self.variant == "official" else []
        upstream = ["torch", "diffusers", "accelerate", "safetensors", "PIL", "decord", "imageio"]
        return [*super().packages(), *upstream, *writer]


class CdaVsr(ModelMethod):
    type: Literal["cdavsr"]
    variant: Literal["official", "optimised"]
    checkpoint: StudyPath
    repo: StudyPath | None = None
    """The upstream checkout, for `official`."""
    residual: Literal["magnitude", "signed", "zero"] = "magnitude"
    """How the motion-compensated residual is fed. Upstream has not published its convention."""
    motion: Literal["quarter_pel", "whole_pel"] = "quarter_pel"
    """Whether motion vectors keep their fractions. Upstream has not published this either."""
    reencode_crf: int = Field(23, ge=1, le=51)
    """For a source whose own stream cannot give motion vectors."""
    precision: Literal["auto", "fp32"] = "auto"
    """For `optimised`. `auto` is bf16 where the device has it."""
    compile: bool = True
    """Whether `optimised` uses torch.compile."""

    def needs(self) -> list[Need]:
        where = "github.com/sspBIT/CDA-VSR"
        checkpoint = Need("checkpoint", self.checkpoint, f"get pretrained_models/best.pth from {where}")
        if self.variant == "optimised":
            return [checkpoint]
        network = self.repo and self.repo / "basicsr/archs/cdavsr_arch.py"
        return [checkpoint, Need("checkout", network, f"set `repo` to a checkout of {where}")]

    def packages(self) -> list[str]:
        return [*super().packages(), "torch", "safetensors", *(["torchvision"] if self.variant == "official" else [])]


Method = Annotated[Resize | Command | Precomputed | Python | Spandrel | SwiftVR | CdaVsr, Field(discriminator="type")]
