"""Upstream's network, driven as its evaluation loop drives it: fp32, a frame at a time, x4 copied to the host."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch

from vsr_shootout import checkouts
from vsr_shootout.media.motion import CodedFrame
from vsr_shootout.media.motion_stream import GOP
from vsr_shootout.restorers import tensors
from vsr_shootout.restorers.cdavsr import upstream
from vsr_shootout.restorers.cdavsr.base import Base
from vsr_shootout.restorers.cdavsr.network import reduced
from vsr_shootout.restorers.cdavsr.priors import Priors
from vsr_shootout.restorers.contract import Job


class CdaVsr(Base):
    def __init__(self, options: dict[str, Any], scale: int) -> None:
        super().__init__(options, scale)
        self.revision = checkouts.revision(Path(options["repo"]))
        self.network = upstream.network(Path(options["repo"]))
        self.load_weights(self.network)
        self.network.to(self.device).eval()

    def upscale(self, job: Job, frames: Iterable[CodedFrame]) -> Iterator[np.ndarray]:
        job.details["precision"] = "fp32"
        priors, hidden = Priors(self.options), None
        for index, frame in enumerate(job.timed("decode", frames)):
            with job.timing("device"), torch.no_grad():
                inputs = priors(*(torch.from_numpy(array).to(self.device) for array in frame))
                sequences = (tensor.contiguous()[:, None] for tensor in inputs)
                larger, hidden = self.network(*sequences, hidden if index % GOP else None, return_hs=True)
                tensors.synchronize(self.device)
            yield tensors.to_frames(reduced(larger[0].cpu(), self.scale))[0].numpy()
