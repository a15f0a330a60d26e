"""What an upscaler's adapter must offer. Its module has a `load(options, scale)` that returns one."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from time import perf_counter
from typing import Any, Literal, Protocol, TypeVar

import numpy as np

from vsr_shootout.records.clips import Finding

Part = Literal["decode", "device", "encode", "compile"]
Item = TypeVar("Item")


@dataclass
class Job:
    """One clip to upscale, and the adapter's report on it."""

    input: Path  # a video
    size: tuple[int, int]  # its height and width
    frames: int
    fps: float
    scratch: Path  # an empty folder, removed afterwards
    native: bool = False  # a video from the method's own writer will be scored as it is
    attempt: int = 0  # how often the adapter has raised `TryAgain` on this clip
    seconds: dict[Part, float] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)
    details: dict[str, Any] = field(default_factory=dict)

    def spent(self, part: Part, seconds: float) -> None:
        self.seconds[part] = self.seconds.get(part, 0.0) + seconds

    @contextmanager
    def timing(self, part: Part) -> Iterator[None]:
        """Add the block's wall time to `part`. Time in "compile" is taken out of the clip's seconds."""
        start = perf_counter()
        try:
            yield
        finally:
            self.spent(part, perf_counter() - start)

    def timed(self, part: Part, items: Iterable[Item]) -> Iterator[Item]:
        """`items`, with the time that it takes to produce them added to `part`."""
        start = perf_counter()
        for item in items:
            self.spent(part, perf_counter() - start)
            yield item
            start = perf_counter()


class TryAgain(Exception):
    """Raised by an adapter to start the clip afresh with the next `attempt`. Only the last attempt is timed."""


class Restorer(Protocol):
    """An adapter may also have `prepare(job)`, which is called on the same thread before the clock starts,
    and `revision`, that of its upstream checkout.
    """

    def restore(self, job: Job) -> Iterator[np.ndarray] | Path:
        """Yield uint8 RGB frames [H, W, 3], which the caller then owns and encodes on another thread.

        A method with a writer of its own returns the video or folder of frames that it made in `job.scratch`.
        """
