"""Runs a `FrameMetric` on the device."""

import torch
from torch.nn import functional

from vsr_shootout import liveness
from vsr_shootout.metrics.contract import FrameMetric, Measurement, unit_range
from vsr_shootout.metrics.scoring.job import Job
from vsr_shootout.metrics.scoring.stream import REFERENCE, Step
from vsr_shootout.records.specs import MetricSpec

# Bounds on what waits for a batch to fill, for each video.
_MOST_FRAMES = 32
_MOST_PIXELS = 2**24


class FrameJob(Job):
    """A batch holds frames of one output only, and its length depends on nothing but the metric and the frames' size.

    Kernels round differently for different shapes, so this is what makes a score independent of the other cells.
    """

    def __init__(
        self,
        metric: MetricSpec,
        methods: list[str],
        frames: list[int],
        driver: FrameMetric,
        device: torch.device,
        one_by_one: bool,
    ) -> None:
        super().__init__(metric, methods, frames)
        self.frames, self.driver, self.device = frames, driver, device
        self.uploads = device.type == "cuda"
        self.batch_pixels = 0 if one_by_one else min(driver.batch_pixels, _MOST_PIXELS)
        self.batch: list[Step] = []
        self.done = 0
        self.scores = dict(
            zip(methods, torch.empty(len(methods), len(frames), dtype=torch.float64, device=device), strict=True)
        )

    def take(self, step: Step) -> None:
        self.batch.append(step)
        height, width, _ = step.frames[self.unsettled[0]].array.shape
        if len(self.batch) >= min(self.batch_pixels // (height * width), _MOST_FRAMES):
            self._score_batch()

    def finish(self) -> None:
        if self.batch and self.unsettled:
            self._score_batch()
        for method in self.unsettled:
            with self.failing_only(method):
                self.outcomes[method] = Measurement(self.frames, self.scores[method].tolist())

    @torch.inference_mode()
    def _score_batch(self) -> None:
        batch, self.batch = self.batch, []
        span = slice(self.done, self.done + len(batch))
        self.done = span.stop
        features = None
        if self.needs_reference:
            with self.failing_only(*self.methods):
                features = self.driver.reference_features(self._stacked(batch, REFERENCE))
        for method in self.unsettled:
            with self.failing_only(method):
                output = self._stacked(batch, method)
                if self.downscales:
                    size = batch[0].frames[REFERENCE].array.shape[:2]
                    output = functional.interpolate(unit_range(output), size, mode="area")
                self.scores[method][span] = self.driver.score(output, features).reshape(len(batch))
            liveness.beat()

    def _stacked(self, batch: list[Step], video: str) -> torch.Tensor:
        frames = [step.frames[video].tensor(self.device) for step in batch]
        return (frames[0][None] if len(frames) == 1 else torch.stack(frames)).permute(0, 3, 1, 2)
