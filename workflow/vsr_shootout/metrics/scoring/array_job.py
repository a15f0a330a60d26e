"""Runs an `ArrayMetric` on the lane's cores, while the main thread goes on feeding the device."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from typing import Any

import numpy as np

from vsr_shootout import hardware, liveness
from vsr_shootout.metrics.contract import ArrayMetric, Video
from vsr_shootout.metrics.scoring.job import Job
from vsr_shootout.metrics.scoring.stream import REFERENCE, Step
from vsr_shootout.records.specs import MetricSpec


class ArrayJob(Job):
    """Works one frame behind, so that the reference's next features are made while the outputs use the last ones."""

    def __init__(self, metric: MetricSpec, methods: list[str], driver: ArrayMetric, video: Video) -> None:
        super().__init__(metric, methods, driver.wanted_frames(video))
        self.driver = driver
        self.scorers = {method: driver.scorer(video) for method in methods}
        self.previous: np.ndarray | None = None
        self.waiting: tuple[Step, Future[Any] | None] | None = None
        self.running: dict[str, Future[None]] = {}

    def take(self, step: Step) -> None:
        features = None
        if self.needs_reference:
            reference = step.frames[REFERENCE].array
            features = self._start(self.driver.reference_features, self.previous, reference)
            self.previous = reference
        self._advance()
        self.waiting = step, features

    def finish(self) -> None:
        self._advance()
        self._join()
        for method in self.unsettled:
            with self.failing_only(method):
                self.outcomes[method] = self.scorers.pop(method).finish()
            liveness.beat()

    def _advance(self) -> None:
        self._join()
        if self.waiting is None:
            return
        (step, pending), self.waiting = self.waiting, None
        with self.failing_only(*self.methods):
            features = pending.result() if pending else None
            self.running = {method: self._start(self._add, method, step, features) for method in self.unsettled}

    def _join(self) -> None:
        while self.running:
            method, future = self.running.popitem()
            with self.failing_only(method):
                future.result()

    def _add(self, method: str, step: Step, features: Any) -> None:
        output = step.frames[method].array
        if self.downscales:
            output = _area_downscaled(output, *step.frames[REFERENCE].array.shape[:2])
        self.scorers[method].add(step.index, output, features)
        liveness.beat()

    def _start(self, function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        if self.driver.threaded:
            return _threads().submit(function, *arguments)
        future: Future[Any] = Future()
        try:
            future.set_result(function(*arguments))
        except Exception as error:
            future.set_exception(error)
        return future


@cache
def _threads() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(len(hardware.cores()), "metric")


def _area_downscaled(frame: np.ndarray, height: int, width: int) -> np.ndarray:
    """The rounded mean of each block. An output is a whole multiple of its source's size."""
    scale = len(frame) // height
    rows = frame.reshape(height, scale, width, scale, 3).sum(1, dtype=np.uint32)
    blocks = sum(rows[:, :, column] for column in range(scale))
    return np.asarray((blocks + scale**2 // 2) // scale**2, np.uint8)
