"""What a metric's driver must offer. Its module has a `load(setup: Setup)` that returns one."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, runtime_checkable

if TYPE_CHECKING:
    import numpy as np
    import torch

    from vsr_shootout.records.clips import Finding


@dataclass(frozen=True)
class Setup:
    device: torch.device
    weights: dict[str, Path] = field(default_factory=dict)  # checked files, by key of `catalog.weights.WEIGHTS`
    options: dict[str, Any] = field(default_factory=dict)


class FrameMetric(Protocol):
    """Scores frames one by one.

    Frames are RGB tensors [N, 3, H, W] on the device, in channels_last memory: uint8, or float32 in 0..1 (after a
    downscale). Calls come under `torch.inference_mode`, must not alter the frames, and should not wait for the
    device. A score must not depend on what was scored before.

    Optional attributes, for the cell's notes: `undefined_when`, a phrase that says when a score is NaN, and `cap`,
    the value at which scores are cut off.
    """

    precision: str  # for the recipe, such as "float32" or "float16 convolutions"
    batch_pixels: int  # how many pixels are worth passing in one call; at least one frame is always passed

    def reference_features(self, reference: torch.Tensor) -> Any:
        """Work that all methods share. Never called for a metric without reference."""

    def score(self, output: torch.Tensor, features: Any) -> torch.Tensor:
        """[N] scores on the device, NaN where undefined. `features` is None without reference, and is not altered."""


def unit_range(frames: torch.Tensor) -> torch.Tensor:
    """Frames as float32 in 0..1."""
    return frames if frames.is_floating_point() else frames.float().div_(255)


class Undefined(Exception):
    """Raised by a driver that has no score for this clip at all. The message is the reason."""


def require_side(side: int, height: int, width: int) -> None:
    if min(height, width) < side:
        raise Undefined(f"it needs frames of at least {side}x{side}, and these are {width}x{height}")


@dataclass(frozen=True)
class Video:
    """The clip that an `ArrayMetric` is about to see."""

    name: str
    frames: list[int]  # indices on offer: 0, 1, 2, ... unless the dataset samples and the metric allows that


@dataclass
class Measurement:
    """What a driver found for one output: a score per frame, NaN where undefined, or else one `value`."""

    frames: list[int]
    per_frame: list[float] | None = None
    value: float | None = None
    parts: dict[str, float] = field(default_factory=dict)
    notes: list[Finding] = field(default_factory=list)


class Scorer(Protocol):
    """Follows one output through a clip."""

    def add(self, index: int, output: np.ndarray, features: Any) -> None:
        """Take the next frame. Calls come one at a time, but not always on the same thread."""

    def finish(self) -> Measurement:
        """Called on the main thread, so this is the place to use the device."""


@runtime_checkable
class ArrayMetric(Protocol):
    """Takes frames in order as uint8 RGB arrays [H, W, 3], which it must not alter: for video and CPU metrics.

    `Setup.device` is set only for a metric whose `packages` include torch. Optional attributes: `undefined_when`
    as for a `FrameMetric`, and `recipe`, a dict of further facts that decide the value.
    """

    precision: str
    threaded: bool  # whether outputs may be scored side by side, on other threads

    def wanted_frames(self, video: Video) -> list[int]:
        """The indices to be passed, ascending; at least one."""

    def reference_features(self, previous: np.ndarray | None, reference: np.ndarray) -> Any:
        """Work that all methods share. `previous` is the frame passed before. Never called without reference."""

    def scorer(self, video: Video) -> Scorer: ...
