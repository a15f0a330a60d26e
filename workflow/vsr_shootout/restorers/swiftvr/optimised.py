"""Upstream's networks under our own driver: short chunks on one thread, compiled, with every frame kept."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice, repeat
from typing import Any

import numpy as np
import torch
from swiftvr.io import preprocess_clip_uint8
from swiftvr.streaming import ChunkType, build_chunk_specs

from vsr_shootout import liveness
from vsr_shootout.media.prefetch import prefetched
from vsr_shootout.media.read import read_frames
from vsr_shootout.restorers import tensors
from vsr_shootout.restorers.contract import Job
from vsr_shootout.restorers.swiftvr import tuning
from vsr_shootout.restorers.swiftvr.base import GROUP, Base


class SwiftVR(Base):
    default_clip_len = 4

    def __init__(self, options: dict[str, Any], scale: int) -> None:
        super().__init__(options, scale)
        self.pipeline = tuning.lean_pipeline(options["checkpoint"], self.device, self.dtype)
        self.pipeline.dit_stream.overlap = options["overlap"]
        if options["compile"]:
            tuning.compile_networks(self.pipeline)
        self._warm: set[tuple[Any, ...]] = set()

    def prepare(self, job: Job) -> None:
        """Run a blank clip with this one's chunk shapes, if they are new: first, two middle ones, and last."""
        if not self.options["compile"] and self.device.type != "cuda":
            return
        with tensors.explaining_compile_errors(), self.fitting_clip_len(job, self.pipeline) as clip_len:
            specs = _specs(job.frames, clip_len)
            specs = specs[:-1][:3] + specs[-1:]
            shapes = (self.padded_size(job), clip_len, *(spec.frame_count for spec in specs))
            if shapes not in self._warm:
                with job.timing("compile"):
                    blank = repeat(np.zeros((*job.size, 3), np.uint8))
                    for _ in self._upscale(replace(job, seconds={}), blank, specs, clip_len):
                        liveness.beat()
                self._warm.add(shapes)

    def restore(self, job: Job) -> Iterator[np.ndarray]:
        with self.fitting_clip_len(job, self.pipeline) as clip_len:
            job.details["compiled"] = self.options["compile"]
            frames = read_frames(job.input, indices=range(job.frames))
            yield from islice(self._upscale(job, frames, _specs(job.frames, clip_len), clip_len), job.frames)

    def _upscale(self, job: Job, frames: Iterable[np.ndarray], specs: list[Any], clip_len: int) -> Iterator[np.ndarray]:
        pipeline, latents_per_chunk = self.pipeline, clip_len // GROUP
        height, width = (length * self.scale for length in self.padded_size(job))
        context = None

        @torch.inference_mode()
        def step(item: tuple[Any, torch.Tensor]) -> torch.Tensor:
            nonlocal context
            spec, chunk = item
            chunk = chunk.to(self.device, non_blocking=True)
            pictures = preprocess_clip_uint8(chunk, height, width, pipeline.upscale_mode, 0, 0, self.dtype)
            with tuning.applied(pipeline):
                latents = pipeline.tae_stream.encode_chunk_fixed(pictures, spec)
                del pictures
                if spec.ctype == ChunkType.LAST:
                    latents = pipeline.dit_stream.denoise_last_chunk(
                        latents, spec, pipeline.prompt_emb, context, latents_per_chunk, self.device, self.dtype
                    )
                else:
                    # The transformer takes [B, C, T, H, W], the autoencoder [B, T, C, H, W].
                    latents = latents.transpose(1, 2).contiguous()
                    context = latents[:, :, -latents_per_chunk:]
                    latents = pipeline.dit_stream.denoise(latents, pipeline.prompt_emb).transpose(1, 2).contiguous()
                pictures = pipeline.tae_stream.decode_chunk_fixed(latents, spec)
            return tensors.to_frames(self.cropped(job, pictures[0]))

        staged = ((spec, tensors.staged(chunk, self.device)) for spec, chunk in self.chunks(job, frames, specs))
        return tensors.on_device(job, self.device, step, prefetched(job.timed("decode", staged), 2))


def _specs(frames: int, clip_len: int) -> list[Any]:
    return build_chunk_specs(frames + (1 - frames) % GROUP, clip_len)
