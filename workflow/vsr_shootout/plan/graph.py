"""All of a study's steps, found by the path of their record. A dataset is looked at only when it is asked for."""

from functools import cached_property
from pathlib import Path
from typing import TypeVar

from vsr_shootout.config.datasets import Rated
from vsr_shootout.errors import ShootoutError
from vsr_shootout.plan.clip_steps import Adopt, Assets, Inspect, Prepare, Restore
from vsr_shootout.plan.report_steps import Agreement, Challenge, Site, Summarise
from vsr_shootout.plan.score_steps import Cell, Collect, Gate, Weights
from vsr_shootout.plan.step import Step
from vsr_shootout.plan.study import DatasetPlan, Plan

S = TypeVar("S", bound=Step)


class DatasetSteps:
    def __init__(self, dataset: DatasetPlan, weights: dict[str, Weights]) -> None:
        self.all: list[Step] = []
        self.gate = self._add(Gate(dataset, {name: weights[name] for name in dataset.weights}))
        self.cells: list[Cell] = []
        self.assets: list[Assets] = []
        self.clips: list[Collect] = []
        rejected = self.gate.rejected()
        for clip in dataset.clips.values():
            prepare = self._add(Prepare(dataset, clip))
            self.gate.checked.append(prepare)
            self.assets.append(self._add(Assets(prepare)))
            cells = []
            for output in clip.outputs.values():
                was_rejected = (clip.named["name"], output.named["name"]) in rejected
                restore = Adopt(dataset, clip, output) if output.place else Restore(prepare, output, was_rejected)
                inspect = self._add(Inspect(prepare, self._add(restore), output))
                self.gate.checked.append(inspect)
                self.assets.append(self._add(Assets(prepare, inspect)))
                cells += [self._add(Cell(self.gate, inspect, metric)) for metric in dataset.metrics]
            self.cells += cells
            self.clips.append(self._add(Collect(self.gate, clip.named["id"], cells)))
        self.summarise = self._add(Summarise(self.gate, self.clips))
        has_viewers = isinstance(dataset.model, Rated) or dataset.plan.study.votes
        self.agreement = self._add(Agreement(self.summarise)) if has_viewers else None
        self.reports: list[Step] = [self.summarise, *([self.agreement] if self.agreement else [])]

    def _add(self, step: S) -> S:
        self.all.append(step)
        return step


class Graph:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        names = sorted({name for dataset in plan.datasets.values() for name in dataset.weights})
        self.weights = {name: Weights(plan, name) for name in names}
        self.opened: dict[str, DatasetSteps] = {}
        self._by_output: dict[str, Step] = {str(step.output): step for step in self.weights.values()}

    def datasets(self, ids: list[str]) -> list[DatasetSteps]:
        """Raises one ShootoutError for all that cannot be opened."""
        problems = []
        for id_ in ids:
            if id_ not in self.opened:
                try:
                    self.opened[id_] = DatasetSteps(self.plan.datasets[id_], self.weights)
                    self._by_output.update({str(step.output): step for step in self.opened[id_].all})
                except ShootoutError as error:
                    problems.append(f"datasets.{self.plan.datasets[id_].name}: {error}")
        if problems:
            raise ShootoutError("\n".join(problems))
        return [self.opened[id_] for id_ in ids]

    @cached_property
    def site(self) -> Site:
        datasets = self.datasets(list(self.plan.datasets))
        reports = [step for dataset in datasets for step in dataset.reports]
        splits = [d.agreement for d in datasets if d.agreement and getattr(d.gate.dataset.model, "split", None)]
        if len({step.dataset.spec["options"]["split"] for step in splits}) == 2:
            reports.append(Challenge(self.plan, splits))
        site = Site(self.plan, reports, [step for dataset in datasets for step in dataset.assets])
        self._by_output.update({str(step.output): step for step in [site, *reports]})
        return site

    def has_current_site(self) -> bool:
        site = self.known(str(self.plan.layout.site_record))
        return site is not None and not site.why_stale()

    def known(self, output: str) -> Step | None:
        return self._by_output.get(output)

    def step(self, output: str) -> Step:
        if output not in self._by_output:
            folder = Path(output).relative_to(self.plan.layout.root).parts[0]
            _ = self.datasets([folder]) if folder in self.plan.datasets else self.site
        if output not in self._by_output:
            raise ShootoutError(f"{output} is not part of the study. `-n` lists its targets.")
        return self._by_output[output]
