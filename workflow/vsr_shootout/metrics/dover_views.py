"""DOVER's two views of a video (`val-l1080p`), built as the frames stream past.

Random numbers are drawn in the official order, so a seed picks the same frames and patches there and here.
"""

import numpy as np
import torch
from torch.nn import functional

from vsr_shootout.metrics.contract import require_side

CLIP_LENGTH = 32
_TECHNICAL_CLIPS = 3
_STRIDE = 2
_GRID, _PATCH = 7, 32
_SIDE = _GRID * _PATCH


def sampled_frames(count: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Frame indices of the technical view [3, 32] and of the aesthetic view [1, 32]."""
    generator = np.random.RandomState(seed)

    def runs(segments: int, length: int) -> np.ndarray:
        slack = count // segments - length * _STRIDE
        starts = np.arange(segments) * (count // segments) + (generator.randint(0, slack, segments) if slack > 0 else 0)
        return (starts[:, None] + np.arange(length) * _STRIDE) % count

    technical, aesthetic = runs(_TECHNICAL_CLIPS, CLIP_LENGTH), runs(CLIP_LENGTH, 1).T
    if count < CLIP_LENGTH:
        aesthetic = np.arange(CLIP_LENGTH)[None] * count // CLIP_LENGTH
    return technical, aesthetic


class Views:
    """`technical` and `aesthetic` are uint8 [clips, 32, 224, 224, 3], complete once every sampled frame was added."""

    def __init__(self, count: int, seed: int) -> None:
        self.seed = seed
        self.technical_frames, self.aesthetic_frames = sampled_frames(count, seed)
        self.technical = np.empty((*self.technical_frames.shape, _SIDE, _SIDE, 3), np.uint8)
        self.aesthetic = np.empty((*self.aesthetic_frames.shape, _SIDE, _SIDE, 3), np.uint8)
        self._corners: np.ndarray | None = None

    def add(self, index: int, frame: np.ndarray) -> None:
        height, width, _ = frame.shape
        require_side(_PATCH, height, width)
        if (places := self.aesthetic_frames == index).any():
            resized = functional.interpolate(_as_batch(frame), (_SIDE, _SIDE), mode="bilinear", antialias=False)
            self.aesthetic[places] = _as_frame(resized.round_())
        if not (places := self.technical_frames == index).any():
            return
        if self._corners is None:
            self._corners = _patch_corners(height, width, self.seed)
        # As in the official code, a small frame is enlarged but keeps the patch grid of its own size.
        if (ratio := min(height, width) / _SIDE) < 1:
            frame = _as_frame(functional.interpolate(_as_batch(frame) / 255, None, 1 / ratio, "bilinear") * 255)
        patches = np.lib.stride_tricks.sliding_window_view(frame, (_PATCH, _PATCH, 3))[:, :, 0]
        for clip, place in zip(*places.nonzero(), strict=True):
            tops, lefts = self._corners[..., clip]
            self.technical[clip, place] = patches[tops, lefts].swapaxes(1, 2).reshape(_SIDE, _SIDE, 3)


def _patch_corners(height: int, width: int, seed: int) -> np.ndarray:
    """Tops and lefts [2, 7, 7, clips]: each patch lies somewhere in its cell of the grid."""
    generator = torch.Generator().manual_seed(seed)
    shape = (_GRID, _GRID, _TECHNICAL_CLIPS)

    def starts(side: int, axes: tuple[int, ...]) -> np.ndarray:
        cell = side // _GRID
        offsets = torch.randint(cell - _PATCH, shape, generator=generator) if cell > _PATCH else torch.zeros(shape)
        return np.minimum(np.arange(_GRID) * cell, side - _PATCH).reshape(axes) + offsets.long().numpy()

    return np.stack([starts(height, (-1, 1, 1)), starts(width, (1, -1, 1))])


def _as_batch(frame: np.ndarray) -> torch.Tensor:
    return torch.from_numpy(frame.astype(np.float32))[None].permute(0, 3, 1, 2)


def _as_frame(batch: torch.Tensor) -> np.ndarray:
    return batch[0].permute(1, 2, 0).byte().numpy()
