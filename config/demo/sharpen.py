"""An adapter of one's own: Lanczos, then an unsharp mask."""

from collections.abc import Iterator

import numpy as np

from vsr_shootout.media.read import read_frames
from vsr_shootout.media.resize import resize
from vsr_shootout.restorers.contract import Job


class Sharpen:
    revision = None

    def __init__(self, options: dict[str, float], scale: int) -> None:
        self.amount, self.scale = options["amount"], scale

    def restore(self, job: Job) -> Iterator[np.ndarray]:
        size = (job.size[0] * self.scale, job.size[1] * self.scale)
        for frame in read_frames(job.input):
            large = resize(frame, size, "lanczos")
            blurred = resize(resize(large, job.size, "bicubic"), size, "bicubic")
            detail = large.astype(np.float32) - blurred
            yield np.clip(large + self.amount * detail, 0, 255).round().astype(np.uint8)
