"""Metrics that compare what changes from frame to frame in an output with what changes in its reference."""

from abc import ABC, abstractmethod

import numpy as np

from vsr_shootout.metrics.contract import Measurement, Undefined, Video


class TemporalMetric(ABC):
    """A step's score stands at the index of its later frame."""

    threaded = True
    skipped = 0  # frames left out at each end

    @abstractmethod
    def change(self, previous: np.ndarray, frame: np.ndarray) -> np.ndarray: ...

    @abstractmethod
    def size(self, error: np.ndarray) -> float:
        """The score for a difference of two changes."""

    def wanted_frames(self, video: Video) -> list[int]:
        if len(video.frames) < (least := 2 * self.skipped + 2):
            raise Undefined(f"it needs at least {least} frames, and the clip has {len(video.frames)}")
        return video.frames[self.skipped : len(video.frames) - self.skipped]

    def reference_features(self, previous: np.ndarray | None, reference: np.ndarray) -> np.ndarray | None:
        return None if previous is None else self.change(previous, reference)

    def scorer(self, video: Video) -> "_Scorer":
        return _Scorer(self)


class _Scorer:
    def __init__(self, metric: TemporalMetric) -> None:
        self.metric = metric
        self.previous: np.ndarray | None = None
        self.scores: dict[int, float] = {}

    def add(self, index: int, output: np.ndarray, features: np.ndarray | None) -> None:
        if self.previous is not None:
            self.scores[index] = self.metric.size(self.metric.change(self.previous, output) - features)
        self.previous = output

    def finish(self) -> Measurement:
        return Measurement(list(self.scores), list(self.scores.values()))
