"""Resizing with NumPy alone, to the same pixels as Pillow, which a method's environment may not have."""

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np

_BLOCK = 16  # output rows or columns per matrix product: the weights form a band, and this keeps close to it
_WEIGHT_STEPS = 1 << 22  # weights are rounded as in Pillow; sums of them are then exact in float64


def _bicubic(distance: np.ndarray) -> np.ndarray:
    """Keys' kernel with a = -0.5."""
    x = np.abs(distance)
    return np.where(x < 1, (1.5 * x - 2.5) * x * x + 1, (((x - 5) * x + 8) * x - 4) * -0.5)


def _lanczos(distance: np.ndarray) -> np.ndarray:
    return np.sinc(distance) * np.sinc(distance / 3)


_KERNELS: dict[str, tuple[Callable[[np.ndarray], np.ndarray], int]] = {
    "bicubic": (_bicubic, 2),
    "lanczos": (_lanczos, 3),
}


def resize(frame: np.ndarray, size: Sequence[int], filter: str) -> np.ndarray:
    """uint8 [H, W, C] at `size` (height, width), by `nearest`, `bicubic` or `lanczos`. The last two antialias.

    The width is resized first, and rounded. Pillow 13 takes the height first for some shapes.
    """
    height, width = size
    if filter == "nearest":
        return frame.take(_nearest(frame.shape[1], width), axis=1).take(_nearest(frame.shape[0], height), axis=0)
    channels = frame.shape[2]
    rows = frame.reshape(frame.shape[0], -1)
    wide = np.empty((len(rows), width * channels), np.uint8)
    for source, target, weights in _bands(frame.shape[1], width, filter, channels):
        wide[:, target] = _rounded(rows[:, source].astype(np.float64) @ weights.T)
    result = np.empty((height, width * channels), np.uint8)
    for source, target, weights in _bands(frame.shape[0], height, filter, 1):
        result[target] = _rounded(weights @ wide[source].astype(np.float64))
    return result.reshape(height, width, channels)


def _nearest(old: int, new: int) -> np.ndarray:
    return (2 * np.arange(new) + 1) * old // (2 * new)


def _rounded(values: np.ndarray) -> np.ndarray:
    """Ready to be truncated to uint8."""
    values += 0.5
    return values.clip(0, 255, out=values)


@lru_cache(maxsize=16)
def _bands(old: int, new: int, filter: str, channels: int) -> list[tuple[slice, slice, np.ndarray]]:
    """Per block of one axis, with channels interleaved: what it reads, what it writes, and weights [written, read]."""
    kernel, radius = _KERNELS[filter]
    stretch = max(old / new, 1.0)
    bands = []
    for start in range(0, new, _BLOCK):
        stop = min(start + _BLOCK, new)
        centres = (np.arange(start, stop) + 0.5) * (old / new)
        first = max(0, int(centres[0] - radius * stretch))
        last = min(old, int(centres[-1] + radius * stretch) + 1)
        distance = (np.arange(first, last) + 0.5 - centres[:, None]) / stretch
        weights = np.where(np.abs(distance) < radius, kernel(distance), 0)
        weights = np.rint(weights / weights.sum(axis=1, keepdims=True) * _WEIGHT_STEPS) / _WEIGHT_STEPS
        source, target = slice(first * channels, last * channels), slice(start * channels, stop * channels)
        bands.append((source, target, np.kron(weights, np.eye(channels))))
    return bands
