"""What a metric's driver must offer. Its module has a `load(setup: Setup)` that returns one."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    import torch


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
