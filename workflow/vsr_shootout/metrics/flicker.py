"""Flicker: the error of the frame-to-frame change. A steady error costs nothing, and a frozen output is not perfect."""

import numpy as np

from vsr_shootout.metrics.contract import Setup
from vsr_shootout.metrics.temporal import TemporalMetric


class Flicker(TemporalMetric):
    precision = "exact"

    def change(self, previous: np.ndarray, frame: np.ndarray) -> np.ndarray:
        return np.subtract(frame, previous, dtype=np.int16)

    def size(self, error: np.ndarray) -> float:
        rows = np.abs(error).sum((1, 2), dtype=np.int32)
        return int(rows.sum(dtype=np.int64)) / error.size


def load(setup: Setup) -> Flicker:
    return Flicker()
