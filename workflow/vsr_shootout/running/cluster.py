"""A study on a cluster: each job is a whole local run of the workflow, on a shard of the clips, with warm workers."""

import json
import shlex
import sys
from collections.abc import Callable
from typing import Any

from vsr_shootout import atomic
from vsr_shootout.errors import ShootoutError
from vsr_shootout.plan.clip_steps import ClipStep
from vsr_shootout.plan.graph import DatasetSteps, Graph
from vsr_shootout.plan.score_steps import Cell
from vsr_shootout.plan.step import Step
from vsr_shootout.plan.study import Shard
from vsr_shootout.running.lock import lock_results
from vsr_shootout.running.outcome import print_outcome
from vsr_shootout.running.session import Session, plainly


class ClusterSession(Session):
    def inputs(self, pattern: Any) -> Callable[[Any], list[str]]:
        @plainly
        def refuse(wildcards: Any) -> list[str]:
            raise ShootoutError("On a cluster, ask for the whole study or for dataset_<name>, not for single files.")

        return refuse

    def targets(self, dataset: str | None = None) -> list[str]:
        return [str(self.plan.layout.cluster_job(f"dataset_{dataset}" if dataset else "all", "gather"))]

    @plainly
    def shard_inputs(self, wildcards: Any) -> list[str]:
        shard = Shard.parse(wildcards.shard)
        steps: list[Step] = []
        for opened in self._datasets(wildcards.target):
            clips = set(list(opened.gate.dataset.clips)[shard.number :: shard.total])
            steps += [opened.gate, *(step for step in opened.all if _clip_of(step) in clips)]
        self._force_job(wildcards.target, wildcards.shard, steps)
        self._force_job(wildcards.target, "weights", [*self.graph.weights.values()])
        return [str(self.plan.layout.cluster_job(wildcards.target, "weights"))]

    @plainly
    def gather_inputs(self, wildcards: Any) -> list[str]:
        if not self.settings.shards:  # inside the cluster job, where the inputs no longer matter
            return []
        datasets = self._datasets(wildcards.target)
        steps = [step for opened in datasets for step in opened.reports]
        self._force_job(wildcards.target, "gather", [*steps, self.graph.site] if wildcards.target == "all" else steps)
        total = min(self.settings.shards, max(len(opened.gate.dataset.clips) for opened in datasets))
        return [str(self.plan.layout.cluster_job(wildcards.target, str(Shard(i, total)))) for i in range(total)]

    def command(self, target: str, shard: str | None = None) -> str:
        """The local run that a cluster job makes."""
        overrides = {**self._workflow.config_settings.config, **({"shard": shard} if shard else {})}
        config = ["--config", *(f"{key}={json.dumps(value)}" for key, value in overrides.items())] if overrides else []
        run = [sys.executable, "-m", "vsr_shootout", "run", str(self.settings.study_file)]
        return shlex.join([*run, target, "--profile", "none", *config])

    @plainly
    def start(self) -> None:
        self._lock = lock_results(self.plan, "cluster")
        # Cluster jobs do not see -R and -F, but they do redo what is missing.
        for opened in self.graph.opened.values():
            for step in filter(self._is_forced, opened.all):
                atomic.remove(step.output)

    def finish(self) -> None:
        self._lock.close()
        graph = Graph(self.plan)
        graph.datasets(list(self.graph.opened))
        if self.graph.known(str(self.plan.layout.site_record)):
            _ = graph.site
        print_outcome(graph)

    def _datasets(self, target: str) -> list[DatasetSteps]:
        return self.graph.datasets(list(self.plan.datasets) if target == "all" else [target.removeprefix("dataset_")])

    def _force_job(self, target: str, name: str, steps: list[Step]) -> None:
        if any(step.why_stale() or self._is_forced(step) for step in steps):
            self._force(str(self.plan.layout.cluster_job(target, name)), "It has work to do")

    def _is_forced(self, step: Step) -> bool:
        return any(rule.is_producer(str(step.output)) for rule in self._workflow.dag.forcerules)


def _clip_of(step: Step) -> str | None:
    if isinstance(step, Cell):
        return step.clip
    return step.clip.named["id"] if isinstance(step, ClipStep) else None
