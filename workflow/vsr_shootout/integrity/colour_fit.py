"""Whether an output's colours are the reference's, read with the wrong matrix or range."""

from collections.abc import Callable
from itertools import product
from typing import NamedTuple

import numpy as np

# A mix-up must leave at most this share of the squared error, and must matter by more than rounding does.
_MAX_ERROR_LEFT = 0.3
_MIN_ERROR_REMOVED = 1.5**2
# FFmpeg's default conversion darkens by about a level each time, whatever the matrix.
_ROUNDING_BIAS = 2.5
_POOL = 6  # cells to a side: what an LQ loses of the colour averages out over them, and a mix-up does not


class MixUp(NamedTuple):
    """Each is None, or what was done to the picture."""

    matrix: str | None
    range: str | None


def _to_ycbcr(red: float, blue: float) -> np.ndarray:
    luma = np.array([red, 1 - red - blue, blue])
    return np.array([luma, ([0, 0, 1] - luma) / (2 - 2 * blue), ([1, 0, 0] - luma) / (2 - 2 * red)])


_BT601, _BT709 = _to_ycbcr(0.299, 0.114), _to_ycbcr(0.2126, 0.0722)
_MATRICES: dict[str | None, np.ndarray] = {
    None: np.eye(3),
    "written as BT.709 and read as BT.601": np.linalg.solve(_BT601, _BT709),
    "written as BT.601 and read as BT.709": np.linalg.solve(_BT709, _BT601),
}
_RANGES: dict[str | None, Callable[[np.ndarray], np.ndarray]] = {
    None: lambda rgb: rgb,
    "written in full range and read as limited (a gain of 255/219)": lambda rgb: (rgb - 16) * 255 / 219,
    "written in limited range and read as full (a gain of 219/255)": lambda rgb: rgb * 219 / 255 + 16,
}


def find_mix_up(output: np.ndarray, reference: np.ndarray) -> MixUp:
    """Compare RGB thumbnails [frames, h, w, 3] of the same frames. A mix-up must fit much better than none."""
    frames, height, width = output.shape[0], output.shape[1] // _POOL, output.shape[2] // _POOL
    if not height or not width:
        return MixUp(None, None)
    errors = {}
    for matrix, levels in product(_MATRICES, _RANGES):
        difference = output - _RANGES[levels](reference @ _MATRICES[matrix].T).clip(0, 255)
        blocks = difference[:, : height * _POOL, : width * _POOL].reshape(frames, height, _POOL, width, _POOL, 3)
        difference = blocks.mean(axis=(2, 4))
        bias = difference.mean().clip(-_ROUNDING_BIAS, _ROUNDING_BIAS)
        errors[MixUp(matrix, levels)] = float(np.square(difference - bias).mean())

    def improved(plain: MixUp, candidates: list[MixUp]) -> MixUp:
        best = min(candidates, key=errors.__getitem__)
        clear = errors[best] < min(_MAX_ERROR_LEFT * errors[plain], errors[plain] - _MIN_ERROR_REMOVED)
        return best if clear else plain

    best = improved(MixUp(None, None), list(errors))
    # Where both are named, each has to earn its place.
    return improved(min(MixUp(best.matrix, None), MixUp(None, best.range), key=errors.__getitem__), [best])
