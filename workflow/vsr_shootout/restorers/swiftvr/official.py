"""Upstream's `restore_video` as shipped: four threads, its own writer, no compilation.

For the length of a call we replace its reader (which cuts edges, and ignores rotation and range), its crop and
its queues, and put clocks around its stages. The checkout is never edited.
"""

import os
import queue
import sys
from collections.abc import Iterator
from pathlib import Path
from time import perf_counter
from types import SimpleNamespace
from typing import Any
from unittest.mock import patch

import torch
from swiftvr import SwiftVRPipeline, io, pipeline, runner
from swiftvr.streaming import build_chunk_specs

from vsr_shootout import liveness
from vsr_shootout.media.read import read_frames
from vsr_shootout.restorers import tensors
from vsr_shootout.restorers.contract import Job
from vsr_shootout.restorers.swiftvr.base import GROUP, Base


class SwiftVR(Base):
    default_clip_len = 24

    def __init__(self, options: dict[str, Any], scale: int) -> None:
        super().__init__(options, scale)
        # Otherwise imageio starts ffmpeg by a full fork, whose child can hang on the locks of our decoder's threads.
        os.environ["IMAGEIO_FFMPEG_NO_PREVENT_SIGINT"] = "1"
        self.pipeline = SwiftVRPipeline.from_pretrained(options["checkpoint"])
        self.pipeline.to(self.device, self.dtype, attention_backend="sdpa", torch_compile=False)

    def restore(self, job: Job) -> Path:
        output = job.scratch / ("restored.mp4" if job.native else "restored")
        is_even = all(length * self.scale % 2 == 0 for length in job.size)
        with (
            self.fitting_clip_len(job, self.pipeline) as clip_len,
            patch.object(pipeline, "get_video_info", return_value=(job.frames, *self.padded_size(job), job.fps)),
            patch.multiple(runner, queue=SimpleNamespace(Queue=_Queue), **self._stages(job)),
        ):
            self.pipeline.restore_video(
                job.input,
                output,
                upscale=self.scale,
                clip_len=clip_len,
                dit_overlap=self.options["overlap"],
                png_save=not job.native,
                save_format="" if is_even else "yuv444p",
            )
        if lost := (job.frames - 1) % GROUP:
            message = f"As shipped, SwiftVR keeps 4k + 1 frames: it dropped the last {lost}. `optimised` keeps them."
            job.findings.append({"severity": "note", "code": "upstream_drops_tail", "message": message})
        return output

    def _stages(self, job: Job) -> dict[str, Any]:
        """Stand-ins for the functions of `swiftvr.io` that upstream's runner calls."""
        started = 0.0

        def read(path: Path, clip_len: int, total_frames: int, **_: int) -> Iterator[tuple[Any, torch.Tensor]]:
            frames = read_frames(path, indices=range(total_frames))
            chunks = self.chunks(job, frames, build_chunk_specs(total_frames, clip_len))
            return ((spec, torch.from_numpy(chunk)) for spec, chunk in job.timed("decode", chunks))

        def first_on_device(*arguments: Any, **keywords: Any) -> torch.Tensor:
            nonlocal started
            started = perf_counter()
            return io.preprocess_clip_uint8(*arguments, **keywords)

        def last_on_device(pictures: torch.Tensor, *_: int) -> torch.Tensor:
            tensors.synchronize(self.device)  # upstream does so next
            job.spent("device", perf_counter() - started)
            liveness.beat()
            return self.cropped(job, pictures)

        def encoding(function: Any) -> Any:
            def timed(*arguments: Any, **keywords: Any) -> Any:
                liveness.beat()
                with job.timing("encode"):
                    return function(*arguments, **keywords)

            return timed

        def open_writer(*arguments: Any, **keywords: Any) -> SimpleNamespace:
            writer = io.open_stream_video_writer(*arguments, **keywords)
            return SimpleNamespace(append_data=encoding(writer.append_data), close=encoding(writer.close))

        return {
            "iter_video_clips_fixed_scheme": read,
            "preprocess_clip_uint8": first_on_device,
            "crop_spatial_padding_ntchw": last_on_device,
            "append_chunk_to_png_dir": encoding(io.append_chunk_to_png_dir),
            "ntchw_to_uint8_frames": encoding(io.ntchw_to_uint8_frames),
            "open_stream_video_writer": open_writer,
        }


class _Queue(queue.Queue):
    """Upstream's `record_error` puts a stop on each of its bounded queues, and waits for ever if one is full.

    That is the only `put` made while an exception is being handled. It lifts the bound, and so frees every thread.
    """

    def put(self, item: Any, block: bool = True, timeout: float | None = None) -> None:
        if sys.exc_info()[0] is not None:
            with self.not_full:
                self.maxsize = sys.maxsize
                self.not_full.notify_all()
        super().put(item, block, timeout)
