"""The `datasets` section of a study."""

from typing import Annotated, Literal

from pydantic import Field

from vsr_shootout.config.base import Model, StudyPath


class Crop(Model):
    """In the clip's own pixels: those of the ground truth, or of the source."""

    top: int = Field(0, ge=0)
    bottom: int = Field(0, ge=0)
    left: int = Field(0, ge=0)
    right: int = Field(0, ge=0)
    multiple: int = Field(1, ge=1)
    """After the margins, cut rows at the bottom and columns at the right until both sides are a multiple of this."""


class BaseDataset(Model):
    path: StudyPath
    """Each video file or folder of frames under it is one clip."""
    methods: list[str] | None = None
    """Only these methods. Default: all."""
    metrics: list[str] | None = None
    """Only these metrics. Default: all that suit the kind."""
    exclude: list[str] = []
    """Names of clips to leave out."""
    max_lost_frames: int = Field(8, ge=0)
    """An output that lacks more frames than this at its tail is fatal."""
    crop: Crop | None = None
    """What to cut from every clip, for every method. For outputs that come with rows or columns missing."""
    fps: float | None = Field(None, gt=0, le=1000)
    """The frame rate of clips that are folders of frames. Default: 25. A video keeps its own."""


class LowQuality(Model):
    crf: int = Field(23, ge=0, le=51)


class GroundTruth(BaseDataset):
    kind: Literal["ground_truth"]
    align: int | None = Field(None, ge=1)
    """Centre-crop the ground truth to a multiple of this, and of twice the scale where an LQ is made."""
    lq: LowQuality | None = LowQuality()
    """The shared input's encode. `null` makes none, for a study of precomputed outputs."""


class Source(BaseDataset):
    kind: Literal["source"]
    delivery: Literal["shared", "native"] = "shared"
    """`shared` encodes every method's output alike (x264, CRF 17); `native` keeps a method's own writer."""
    frames: int = Field(24, ge=1)
    """How many evenly spaced frames image metrics see."""


class Rated(BaseDataset):
    """Videos with viewers' scores, in the AIM 2024 layout. A group is a clip; its videos stand for methods."""

    kind: Literal["rated"]
    split: Literal["public", "private"] | None = None
    """Which test set this is, for the combined score."""
    scores: StudyPath | None = None
    """The separate file of test scores."""


Dataset = Annotated[GroundTruth | Source | Rated, Field(discriminator="kind")]
