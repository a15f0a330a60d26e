"""Any single-image network that the spandrel library loads, frame by frame."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import spandrel
import torch
from torch.nn import functional

from vsr_shootout import hardware
from vsr_shootout.errors import ShootoutError
from vsr_shootout.media.prefetch import prefetched
from vsr_shootout.media.read import read_frames
from vsr_shootout.restorers import tensors
from vsr_shootout.restorers.contract import Job

_TILE_MARGIN = 16  # input pixels of context around a tile


class Spandrel:
    def __init__(self, options: dict[str, Any], scale: int) -> None:
        self.scale, self.tile, self.precision = scale, options["tile"], options["precision"]
        self.device = hardware.torch_device()
        self.model = _model(Path(options["checkpoint"]), self.precision).to(self.device).eval()
        self._warm_sizes: set[tuple[int, int]] = set()

    def prepare(self, job: Job) -> None:
        if self.device.type == "cuda" and job.size not in self._warm_sizes:
            with job.timing("compile"):
                self._step(torch.zeros(*job.size, 3, dtype=torch.uint8)).cpu()
            self._warm_sizes.add(job.size)

    def restore(self, job: Job) -> Iterator[np.ndarray]:
        own = self.model.scale
        job.details |= {"architecture": self.model.architecture.name, "model_scale": own, "precision": self.precision}
        if own != self.scale:
            how = "area" if own % self.scale == 0 else "bicubic"
            message = f"The checkpoint is x{own} and the study x{self.scale}: its output was resized ({how})."
            job.findings.append(
                {"severity": "note" if own > self.scale else "warn", "code": "model_scale", "message": message}
            )
        frames = map(partial(tensors.staged, device=self.device), read_frames(job.input))
        return tensors.on_device(job, self.device, self._step, prefetched(job.timed("decode", frames), 4))

    @torch.inference_mode()
    def _step(self, frame: torch.Tensor) -> torch.Tensor:
        picture = frame.to(self.device, non_blocking=True).permute(2, 0, 1)[None].contiguous() / 255
        larger = self._tiled(picture.to(self.model.dtype)).float()
        size = (frame.shape[0] * self.scale, frame.shape[1] * self.scale)
        if self.model.scale % self.scale == 0:
            return tensors.to_frames(functional.avg_pool2d(larger, self.model.scale // self.scale))
        return tensors.to_frames(functional.interpolate(larger, size, mode="bicubic", antialias=True))

    def _tiled(self, picture: torch.Tensor) -> torch.Tensor:
        if self.tile is None:
            return self.model(picture)

        def tile(top: int, left: int) -> torch.Tensor:
            above, before = min(top, _TILE_MARGIN), min(left, _TILE_MARGIN)
            reach, scale = self.tile + _TILE_MARGIN, self.model.scale
            larger = self.model(picture[..., top - above : top + reach, left - before : left + reach])
            return larger[..., above * scale :, before * scale :][..., : self.tile * scale, : self.tile * scale]

        tops, lefts = (range(0, length, self.tile) for length in picture.shape[2:])
        return torch.cat([torch.cat([tile(top, left) for left in lefts], 3) for top in tops], 2)


def _model(path: Path, precision: str) -> Any:
    # Not spandrel's own reader, which runs TorchScript files.
    checkpoint = tensors.read_checkpoint(path)
    try:
        model = spandrel.ModelLoader().load_from_state_dict(spandrel.canonicalize_state_dict(checkpoint))
    except spandrel.UnsupportedModelError as error:
        raise ShootoutError(
            f"spandrel does not know the architecture of {path}. Use a `python` or `command` method for it."
        ) from error
    if not isinstance(model, spandrel.ImageModelDescriptor) or (model.input_channels, model.output_channels) != (3, 3):
        raise ShootoutError(f"{path} is not a model from RGB to RGB. Name an upscaler's checkpoint.")
    try:
        return model.to({"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}[precision])
    except spandrel.UnsupportedDtypeError as error:
        raise ShootoutError(f"{path} cannot run in {precision}. Set the method's `precision` to fp32.") from error


load = Spandrel
