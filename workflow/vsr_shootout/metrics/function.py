"""The user's own metric: a function of one frame, or of a frame and its reference."""

import hashlib
import math
from collections.abc import Callable
from pathlib import Path

import numpy as np

from vsr_shootout import checkouts, loading
from vsr_shootout.errors import ShootoutError
from vsr_shootout.metrics.contract import Measurement, Setup, Video


class Function:
    precision = "the function's own"
    threaded = False  # the function may use the GPU, or not be safe on threads
    undefined_when = "the function gave None, NaN or infinity"

    def __init__(self, setup: Setup) -> None:
        self.target, self.options = setup.options["function"], setup.options["options"]
        self.recipe = {}
        if (source := Path(self.target.rpartition(":")[0])).suffix == ".py":
            self.recipe = {"file_sha256": hashlib.sha256(source.read_bytes()).hexdigest()}
            checkouts.make_importable(source.parent)
        try:
            self.function = loading.load(self.target)
        except (ImportError, AttributeError) as error:
            raise ShootoutError(
                f"Could not load {self.target}: {error}. Check the name, or set the metric's `python` to an "
                "interpreter that has what it imports."
            ) from error

    def wanted_frames(self, video: Video) -> list[int]:
        return video.frames

    def reference_features(self, previous: np.ndarray | None, reference: np.ndarray) -> np.ndarray:
        return reference

    def scorer(self, video: Video) -> "_Scorer":
        return _Scorer(self._score)

    def _score(self, output: np.ndarray, reference: np.ndarray | None) -> float:
        # Copies, since other metrics are looking at the same frames.
        score = self.function(*(frame.copy() for frame in (output, reference) if frame is not None), **self.options)
        try:
            return math.nan if score is None else float(score)
        except (TypeError, ValueError):
            raise ShootoutError(
                f"{self.target} returned a {type(score).__name__}. It must return one number, or None if undefined."
            ) from None


class _Scorer:
    def __init__(self, score: Callable[[np.ndarray, np.ndarray | None], float]) -> None:
        self.score = score
        self.scores: dict[int, float] = {}

    def add(self, index: int, output: np.ndarray, features: np.ndarray | None) -> None:
        self.scores[index] = self.score(output, features)

    def finish(self) -> Measurement:
        return Measurement(list(self.scores), list(self.scores.values()))


load = Function
