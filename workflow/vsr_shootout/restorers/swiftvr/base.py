"""What both variants share: padded chunks of input, and the retreat when memory runs out."""

import gc
import math
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import torch

from vsr_shootout import checkouts, hardware
from vsr_shootout.errors import ShootoutError
from vsr_shootout.restorers.contract import Job, TryAgain

GROUP = 4  # frames per latent frame; upstream takes clips of 4k + 1 frames
_OUTPUT_MULTIPLE = 32
# Upstream's pipeline passes on only the text of an error.
_OUT_OF_MEMORY = re.compile(r"OutOfMemoryError|out of memory|ALLOC_FAILED|can't allocate memory")


class Base:
    default_clip_len: int

    def __init__(self, options: dict[str, Any], scale: int) -> None:
        self.options, self.scale = options, scale
        self.revision = checkouts.revision(Path(options["repo"]))
        self.device = hardware.torch_device()
        self.dtype = torch.bfloat16 if options["precision"] == "bf16" else torch.float32

    def padded_size(self, job: Job) -> tuple[int, int]:
        """Upstream cuts its input to a multiple of 8, and fills its output with black to a multiple of 32.
        An input of this size needs neither.
        """
        multiple = _OUTPUT_MULTIPLE // math.gcd(_OUTPUT_MULTIPLE, self.scale)
        height, width = job.size
        return height + -height % multiple, width + -width % multiple

    def chunks(self, job: Job, frames: Iterable[np.ndarray], specs: list[Any]) -> Iterator[tuple[Any, np.ndarray]]:
        """Each of upstream's chunk specs with its uint8 frames [T, H, W, 3].

        The bottom and right edges are repeated up to `padded_size`, and the last frame up to the chunk's length.
        """
        frames = iter(frames)
        height, width = self.padded_size(job)
        taken: list[np.ndarray] = []
        for spec in specs:
            taken = list(islice(frames, spec.frame_count)) or taken[-1:]
            chunk = np.stack(taken)
            missing = np.subtract((spec.frame_count, height, width, 3), chunk.shape)
            yield spec, np.pad(chunk, [(0, count) for count in missing], "edge") if missing.any() else chunk

    def cropped(self, job: Job, pictures: torch.Tensor) -> torch.Tensor:
        return pictures[..., : job.size[0] * self.scale, : job.size[1] * self.scale]

    @contextmanager
    def fitting_clip_len(self, job: Job, pipeline: Any) -> Iterator[int]:
        """This attempt's clip_len. If the block runs out of memory, the clip starts again with a shorter one."""
        wanted = self.options["clip_len"] or self.default_clip_len
        clip_len = wanted - GROUP * job.attempt
        if job.attempt and not job.details:
            gc.collect()
            torch.cuda.empty_cache()
            message = f"SwiftVR ran out of memory at clip_len {wanted} and used {clip_len}, which changes its pixels."
            job.findings.append({"severity": "warn", "code": "clip_len_lowered", "message": message})
        job.details |= {
            "clip_len": clip_len,
            "overlap": self.options["overlap"],
            "precision": self.options["precision"],
        }
        try:
            yield clip_len
        except RuntimeError as error:
            if not _OUT_OF_MEMORY.search(f"{type(error).__name__} {error}"):
                raise
            if clip_len > GROUP:
                raise TryAgain(f"out of memory at clip_len {clip_len}") from None
            raise ShootoutError(
                f"SwiftVR ran out of memory on {job.size[1]}x{job.size[0]} frames even at clip_len {GROUP}. "
                "Use a GPU with more free memory, or exclude the clip."
            ) from error
        finally:
            # Or this clip's state would count towards the next one's peak.
            pipeline.tae_stream.reset()
            pipeline.dit_stream.reset()
