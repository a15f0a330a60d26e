"""What an upscaler's adapter must offer. Its module has a `load(options, scale)` that returns one."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from time import perf_counter
from typing import Any, Literal, Protocol

import numpy as np

from vsr_shootout.records.clips import Finding

Part = Literal["decode", "device", "encode", "compile"]


@dataclass
class Job:
    """One clip to upscale, and the adapter's report on it."""

    input: Path  # a video
    size: tuple[int, int]  # its height and width
    frames: int
    fps: float
    scratch: Path  # an empty folder, removed afterwards
    seconds: dict[Part, float] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)
    details: dict[str, Any] = field(default_factory=dict)

    @contextmanager
    def timing(self, part: Part) -> Iterator[None]:
        """Add the block's wall time to `part`. Time in "compile" is taken out of the clip's seconds."""
        start = perf_counter()
        try:
            yield
        finally:
            self.seconds[part] = self.seconds.get(part, 0.0) + perf_counter() - start


class Restorer(Protocol):
    revision: str | None  # of the upstream checkout

    def restore(self, job: Job) -> Iterator[np.ndarray] | Path:
        """Yield uint8 RGB frames [H, W, 3], which the caller then owns and encodes on another thread.

        A method with a writer of its own returns the video or folder of frames that it made in `job.scratch`.
        """
