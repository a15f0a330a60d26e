"""One metric's work on some outputs of a clip, fed one frame index at a time."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from vsr_shootout.catalog.metrics import DOWNSCALE
from vsr_shootout.metrics.contract import Measurement
from vsr_shootout.metrics.scoring.failure import Failure
from vsr_shootout.metrics.scoring.stream import REFERENCE, Step
from vsr_shootout.records.specs import MetricSpec


class Job(ABC):
    uploads = False  # whether it copies frames to a GPU

    def __init__(self, metric: MetricSpec, methods: list[str], frames: list[int]) -> None:
        self.needs_reference = metric["needs_reference"]
        self.downscales = DOWNSCALE in metric["options"]
        self.methods = methods
        self.wanted = set(frames)
        self.outcomes: dict[str, Measurement | Failure] = {}

    @property
    def unsettled(self) -> list[str]:
        return [method for method in self.methods if method not in self.outcomes]

    @property
    def videos(self) -> list[str]:
        """Those that it still has use for."""
        methods = self.unsettled
        return [REFERENCE, *methods] if methods and self.needs_reference else methods

    def feed(self, step: Step) -> None:
        for video in self.videos:
            if video in step.failures:
                self.fail(self.methods if video == REFERENCE else [video], step.failures[video])
        if step.index in self.wanted and self.unsettled:
            self.take(step)

    @abstractmethod
    def take(self, step: Step) -> None: ...

    @abstractmethod
    def finish(self) -> None:
        """Settle every method."""

    def fail(self, methods: Iterable[str], failure: Failure) -> None:
        for method in methods:
            self.outcomes.setdefault(method, failure)

    @contextmanager
    def failing_only(self, *methods: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self.fail(methods, Failure.of(error))
