"""What both variants share: the checkpoint, the stream that priors come from, and the warm-up."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np
import torch

from vsr_shootout import hardware, liveness
from vsr_shootout.errors import ShootoutError
from vsr_shootout.media import motion, motion_stream
from vsr_shootout.restorers import tensors
from vsr_shootout.restorers.cdavsr.network import SCALE
from vsr_shootout.restorers.contract import Job


class Base(ABC):
    needs_warm_up: bool

    def __init__(self, options: dict[str, Any], scale: int) -> None:
        if SCALE % scale:
            raise ShootoutError(
                f"CDA-VSR upscales x{SCALE} and is then area-downscaled, so it serves scales 1, 2 and 4, not {scale}. "
                "Change the study's `scale`, or remove the method."
            )
        self.options, self.scale = options, scale
        self.device = hardware.torch_device()
        self.needs_warm_up = self.device.type == "cuda"  # cuDNN tries out its algorithms on each new size
        self._warm_sizes: set[tuple[int, int]] = set()
        torch.backends.cudnn.benchmark = True  # as upstream's test script sets it

    @abstractmethod
    def upscale(self, job: Job, frames: Iterable[motion.CodedFrame]) -> Iterator[np.ndarray]: ...

    def load_weights(self, network: torch.nn.Module) -> None:
        path = Path(self.options["checkpoint"])
        checkpoint = tensors.read_checkpoint(path)
        try:
            weights = checkpoint.get("params", checkpoint.get("params_ema", checkpoint))
            network.load_state_dict({name.removeprefix("module."): value for name, value in weights.items()})
        except (RuntimeError, AttributeError) as error:
            raise ShootoutError(
                f"{path} does not fit CDA-VSR: {' '.join(str(error).split())[:300]}... "
                "Set `checkpoint` to upstream's pretrained_models/best.pth."
            ) from error

    def prepare(self, job: Job) -> None:
        job.details |= {"residual": self.options["residual"], "motion": self.options["motion"]}
        if reason := motion_stream.unfit(job.input):
            self._reencode(job, reason)
        if self.needs_warm_up and job.size not in self._warm_sizes:
            with job.timing("compile"), tensors.explaining_compile_errors():
                # An I frame, a P frame after it, and one after a P frame.
                for _ in self.upscale(replace(job, seconds={}), [motion.blank(job.size)] * 3):
                    liveness.beat()
            self._warm_sizes.add(job.size)

    def restore(self, job: Job) -> Iterator[np.ndarray]:
        return self.upscale(job, motion.read_coded(job.input))

    def _reencode(self, job: Job, reason: str) -> None:
        start, crf = perf_counter(), self.options["reencode_crf"]
        target = job.scratch / "reencoded.mp4"
        motion_stream.reencode(job.input, target, job.fps, crf)
        job.input = target
        job.details["reencode_seconds"] = perf_counter() - start
        message = (
            f"CDA-VSR needs H.264 with GOP {motion_stream.GOP}, no B frames and one reference, and this input "
            f"{reason}. It read a re-encode (CRF {crf}), one generation worse than what other methods read. "
            "Re-encoding is not in its timing."
        )
        job.findings.append({"severity": "note", "code": "reencoded_input", "message": message})
