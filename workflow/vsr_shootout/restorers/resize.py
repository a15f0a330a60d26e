"""The baselines: nearest, bicubic and Lanczos."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from vsr_shootout.media.read import read_frames
from vsr_shootout.media.resize import resize
from vsr_shootout.restorers.contract import Job


@dataclass
class Resize:
    filter: Any
    scale: int

    def restore(self, job: Job) -> Iterator[np.ndarray]:
        for frame in job.timed("decode", read_frames(job.input)):
            with job.timing("device"):
                larger = resize(frame, (frame.shape[0] * self.scale, frame.shape[1] * self.scale), self.filter)
            yield larger


def load(options: dict[str, Any], scale: int) -> Resize:
    return Resize(options["filter"], scale)
