"""Our own network: bf16, channels last, one compiled graph per frame type, and only 8-bit frames sent back."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
import torch
import torch._dynamo
import torch._inductor.config
from torch import Tensor

from vsr_shootout.media.motion import CodedFrame
from vsr_shootout.media.motion_stream import GOP
from vsr_shootout.media.prefetch import prefetched
from vsr_shootout.restorers import tensors
from vsr_shootout.restorers.cdavsr.base import Base
from vsr_shootout.restorers.cdavsr.network import Network, reduced
from vsr_shootout.restorers.cdavsr.priors import Priors, nearest_pixels
from vsr_shootout.restorers.contract import Job


class CdaVsr(Base):
    def __init__(self, options: dict[str, Any], scale: int) -> None:
        super().__init__(options, scale)
        self.bf16 = options["precision"] == "auto" and tensors.has_fast_bf16(self.device)
        self.network = Network().eval().requires_grad_(False)
        self.load_weights(self.network)
        dtype = torch.bfloat16 if self.bf16 else torch.float32
        self.network.to(self.device, dtype, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self._graph: Callable[..., tuple[Tensor, Tensor]] = self._frame
        if options["compile"]:
            self.needs_warm_up = True
            self._graph = torch.compile(self._frame, fullgraph=True, dynamic=False)

    def upscale(self, job: Job, frames: Iterable[CodedFrame]) -> Iterator[np.ndarray]:
        job.details |= {"precision": "bf16" if self.bf16 else "fp32", "compiled": self.options["compile"]}
        priors, state = Priors(self.options), None

        @torch.no_grad()
        def step(numbered: tuple[int, list[Tensor]]) -> Tensor:
            nonlocal state
            index, frame = numbered
            picture, motion, residual = priors(*(tensor.to(self.device, non_blocking=True) for tensor in frame))
            rest = (motion, residual, nearest_pixels(motion), state) if index % GOP else ()
            # Freezing makes the weights constants, which lets the CPU fuse each convolution with what follows it.
            freezing = torch._inductor.config.patch(freezing=self.device.type == "cpu")
            with torch._dynamo.config.patch(tensors.RECOMPILE_LIMITS), freezing:
                output, state = self._graph(picture, *rest)
            return output

        staged = ([tensors.staged(array, self.device) for array in frame] for frame in frames)
        return tensors.on_device(job, self.device, step, enumerate(prefetched(job.timed("decode", staged), 4)))

    def _frame(self, picture: Tensor, *rest: Tensor) -> tuple[Tensor, Tensor]:
        larger, state = self.network.predicted(picture, *rest) if rest else self.network.intra(picture)
        return tensors.to_frames(reduced(larger, self.scale)), state.contiguous(memory_format=torch.channels_last)
