"""From what the decoder gives to what the network takes, on the device."""

from typing import Any, NamedTuple

import torch
from torch.nn import functional

from vsr_shootout.media.motion import CELL


class Inputs(NamedTuple):
    """All float32."""

    picture: torch.Tensor  # [1, 3, H, W], RGB in 0..1
    motion: torch.Tensor  # [1, 2, H, W], pixels right and down to the place in the previous frame
    residual: torch.Tensor  # [1, 1, H, W], luma levels / 255


class Priors:
    """Call it with a clip's frames in order: the fields of a `CodedFrame`, as tensors on the device."""

    def __init__(self, options: dict[str, Any]) -> None:
        self._residual, self._whole_pel = options["residual"], options["motion"] == "whole_pel"
        self._previous: torch.Tensor | None = None

    def __call__(self, rgb: torch.Tensor, luma: torch.Tensor, cells: torch.Tensor) -> Inputs:
        height, width = luma.shape
        motion = functional.interpolate(cells[None], scale_factor=CELL)[..., :height, :width]
        current = luma[None, None].float()
        if self._previous is None or self._residual == "zero":
            residual = torch.zeros_like(current)
        else:
            # The true residual is not exported by any decoder. This is what motion compensation leaves, in levels.
            residual = (current - warp(self._previous, motion, "bilinear")).round() / 255
        self._previous = current
        return Inputs(
            rgb.permute(2, 0, 1)[None] / 255,
            motion.trunc() if self._whole_pel else motion.contiguous(),
            residual.abs() if self._residual == "magnitude" else residual,
        )


def warp(picture: torch.Tensor, motion: torch.Tensor, mode: str) -> torch.Tensor:
    """`picture` [1, C, H, W] sampled at each pixel plus its motion, with the border repeated."""
    height, width = picture.shape[2:]
    x = torch.arange(width, device=motion.device) + motion[:, 0]
    y = torch.arange(height, device=motion.device)[:, None] + motion[:, 1]
    grid = torch.stack([2 * x / max(width - 1, 1) - 1, 2 * y / max(height - 1, 1) - 1], dim=3)
    return functional.grid_sample(picture, grid, mode, "border", align_corners=True)


def nearest_pixels(motion: torch.Tensor) -> torch.Tensor:
    """For each pixel, the flat index of the previous frame's pixel nearest to where its motion points; [H * W].

    Half-pixel vectors are ties, which upstream's `grid_sample` settles by its rounding error. Warping the
    coordinates with the same operator settles them the same way.
    """
    height, width = motion.shape[2:]
    axes = (torch.arange(length, device=motion.device, dtype=torch.float32) for length in (height, width))
    rows, columns = warp(torch.stack(torch.meshgrid(*axes, indexing="ij"))[None], motion, "nearest")[0].long()
    return (rows * width + columns).flatten()
