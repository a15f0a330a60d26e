"""tOF, with the settings of TecoGAN's evaluation (Chu et al., 2020)."""

import cv2
import numpy as np

from vsr_shootout.metrics.contract import Setup, require_side
from vsr_shootout.metrics.temporal import TemporalMetric

# What is scored is the largest central multiple of 32 that leaves a border of 8.
_MULTIPLE, _BORDER = 32, 8


class Tof(TemporalMetric):
    precision = "float32"
    skipped = 2

    def change(self, previous: np.ndarray, frame: np.ndarray) -> np.ndarray:
        height, width, _ = frame.shape
        require_side(_MULTIPLE + 2 * _BORDER, height, width)
        flow = cv2.calcOpticalFlowFarneback(
            cv2.cvtColor(previous, cv2.COLOR_RGB2GRAY),
            cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY),
            np.empty((height, width, 2), np.float32),
            pyr_scale=0.5,
            levels=3,
            winsize=15,
            iterations=3,
            poly_n=5,
            poly_sigma=1.2,
            flags=0,
        )
        return flow[_centre(height), _centre(width)]

    def size(self, error: np.ndarray) -> float:
        return float(np.hypot(error[..., 0], error[..., 1]).mean(dtype=np.float64))


def _centre(side: int) -> slice:
    kept = (side - 2 * _BORDER) // _MULTIPLE * _MULTIPLE
    start = (side - kept) // 2
    return slice(start, start + kept)


def load(setup: Setup) -> Tof:
    return Tof()
