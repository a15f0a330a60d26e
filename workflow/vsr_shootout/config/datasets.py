"""The `datasets` section of a study."""

from typing import Annotated, Literal

from pydantic import Field

from vsr_shootout.config.base import Model, StudyPath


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


class LowQuality(Model):
    crf: int = Field(23, ge=0, le=51)


class GroundTruth(BaseDataset):
    kind: Literal["ground_truth"]
    align: int | None = Field(None, ge=1)
    """Centre-crop the ground truth to a multiple of this. Default: twice the scale, the least that the LQ needs."""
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
