"""Scores a clip's cells in one streaming pass over its reference and outputs."""

from collections import defaultdict
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypedDict

from vsr_shootout.layout import DatasetLayout
from vsr_shootout.metrics.contract import ArrayMetric, Measurement, Video
from vsr_shootout.metrics.scoring import drivers
from vsr_shootout.metrics.scoring.array_job import ArrayJob
from vsr_shootout.metrics.scoring.failure import Failure
from vsr_shootout.metrics.scoring.heap import keep_freed_memory
from vsr_shootout.metrics.scoring.job import Job
from vsr_shootout.metrics.scoring.record import record
from vsr_shootout.metrics.scoring.stream import REFERENCE, lockstep
from vsr_shootout.records.clips import Clip, Score
from vsr_shootout.records.specs import DatasetSpec, MetricSpec

# Each open output costs a decoder and some frames. More outputs than this take several passes.
OUTPUTS_PER_PASS = 12


class CellRequest(TypedDict):
    method: str  # its id
    metric: MetricSpec


def score_clip(
    dataset: DatasetSpec, clip: Clip, cells: list[CellRequest], weights: drivers.Weights
) -> list[Score | dict[str, str]]:
    """For each cell its score, or `{"error": message}`. No cell's score depends on the other cells."""
    keep_freed_memory()
    scoring = _Scoring(DatasetLayout(Path(dataset["root"])), clip, weights)
    methods = list(dict.fromkeys(cell["method"] for cell in cells))
    for start in range(0, len(methods), OUTPUTS_PER_PASS):
        group = methods[start : start + OUTPUTS_PER_PASS]
        starved = scoring.run_pass([cell for cell in cells if cell["method"] in group])
        for same_metric in _by_metric(starved):
            scoring.run_alone(same_metric)
    return [scoring.records[cell["method"], cell["metric"]["id"]] for cell in cells]


@dataclass
class _Scoring:
    layout: DatasetLayout
    clip: Clip
    weights: drivers.Weights
    records: dict[tuple[str, str], Score | dict[str, str]] = field(default_factory=dict)  # by method and metric

    def run_pass(self, cells: list[CellRequest], one_by_one: bool = False) -> list[CellRequest]:
        """Record every cell, and return those for which the GPU's memory ran out."""
        starved: list[CellRequest] = []

        def settle(cell: CellRequest, outcome: Measurement | Failure, driver: Any) -> None:
            self.records[cell["method"], cell["metric"]["id"]] = record(outcome, cell["metric"], driver, self.weights)
            if isinstance(outcome, Failure) and outcome.kind == "memory":
                starved.append(cell)

        started = []
        for same_metric in _by_metric(cells):
            driver = None
            try:
                driver = drivers.driver_for(same_metric[0]["metric"], self.weights)
                started.append((same_metric, driver, self._job(same_metric, driver, one_by_one)))
            except Exception as error:
                failure = Failure.of(error)
                for cell in same_metric:
                    settle(cell, failure, driver)
        self._stream([job for _, _, job in started])
        for same_metric, driver, job in started:
            for cell in same_metric:
                settle(cell, job.outcomes[cell["method"]], driver)
        return starved

    def run_alone(self, cells: list[CellRequest]) -> None:
        """One metric with the GPU to itself. The usual batches come first, since they give the usual bits."""
        metric = cells[0]["metric"]
        for one_by_one in (False, True):
            print(f"Out of GPU memory: scoring {metric['name']} alone{', frame by frame' * one_by_one}", flush=True)
            drivers.evict_all_but(metric, self.weights)
            if not (cells := self.run_pass(cells, one_by_one)):
                return

    def _job(self, cells: list[CellRequest], driver: Any, one_by_one: bool) -> Job:
        metric, methods = cells[0]["metric"], [cell["method"] for cell in cells]
        frames = list(range(self.clip["frames"])) if metric["every_frame"] else self.clip["sampled_frames"]
        if isinstance(driver, ArrayMetric):
            return ArrayJob(metric, methods, driver, Video(self.clip["name"], frames))
        from vsr_shootout.metrics.scoring.frame_job import FrameJob  # imports torch

        return FrameJob(metric, methods, frames, driver, drivers.device_for(metric), one_by_one)

    def _stream(self, jobs: list[Job]) -> None:
        assert self.clip["prepared"] is not None
        footage = {method: output["footage"] for method, output in self.clip["outputs"].items()}
        footage[REFERENCE] = self.clip["prepared"]["reference"]
        wanted: dict[str, set[int]] = defaultdict(set)
        for job in jobs:
            for video in job.videos:
                wanted[video] |= job.wanted
        # Jobs on threads come first, to work while the main thread feeds the device.
        jobs = sorted(jobs, key=lambda job: not isinstance(job, ArrayJob))
        with closing(lockstep(self.layout, footage, wanted, pin=any(job.uploads for job in jobs))) as steps:
            for step in steps:
                for job in jobs:
                    job.feed(step)
                if not any(job.unsettled for job in jobs):
                    break
        for job in jobs:
            job.finish()


def _by_metric(cells: list[CellRequest]) -> list[list[CellRequest]]:
    groups = defaultdict(list)
    for cell in cells:
        groups[cell["metric"]["id"]].append(cell)
    return list(groups.values())
