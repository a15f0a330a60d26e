"""Weights, the gate, and the cells behind it."""

import sys
from functools import cached_property
from pathlib import Path
from typing import Any

from vsr_shootout import atomic
from vsr_shootout.plan import fingerprints
from vsr_shootout.plan.clip_steps import Inspect, Prepare
from vsr_shootout.plan.step import Record, RunTask, Step
from vsr_shootout.plan.study import DatasetPlan, MetricPlan, Plan
from vsr_shootout.pool.task import Batch, Environment, Stage, TaskFailed
from vsr_shootout.records.clips import Clip


class Weights(Step):
    stage = Stage.SETUP
    ends_the_run_on_failure = True

    def __init__(self, plan: Plan, name: str) -> None:
        super().__init__(plan, plan.layout.weights(name), plan.layout.log(f"weights_{name}"))
        self.name = name
        self._named_file = str(plan.study.weights[name]) if name in plan.study.weights else None

    def request(self) -> Any:
        return [self.name, self._named_file]

    def why_stale(self) -> str | None:
        if reason := super().why_stale():
            return reason
        assert self.record
        return None if self.record["fingerprint"] == self._fingerprint(self.record) else "The file has changed"

    def make(self, run: RunTask) -> Record:
        record = run(self.task("weights.obtain:obtain", name=self.name, path=self._named_file))
        return {**record, "fingerprint": self._fingerprint(record)}

    def _fingerprint(self, record: Record) -> str:
        return self.plan.key(fingerprints.of_files([Path(record["path"])]))


class Gate(Step):
    """Its manifest can change which cells are due."""

    stage = Stage.CHECK
    ends_the_run_on_failure = True

    def __init__(self, dataset: DatasetPlan, weights: dict[str, Weights]) -> None:
        plan = dataset.plan
        super().__init__(
            plan, plan.manifest(dataset.layout), plan.layout.log(f"gate_{dataset.id}_{plan.shard or 'all'}")
        )
        self.dataset, self.weights = dataset, weights
        self.checked: list[Prepare | Inspect] = []
        self.has_run = False

    def inputs(self) -> list[Step]:
        return [*self.weights.values(), *self.checked]

    def request(self) -> Any:
        options = {**self.dataset.spec["options"], "metrics": None}
        methods = [method.spec for method in self.dataset.methods]
        return [options, methods, list(self.dataset.clips), [step.key for step in self.checked]]

    def rejected(self) -> set[tuple[str, str]]:
        """Names of the clips and methods with a fatal finding in the stored manifest."""
        issues = self.record["issues"] if self.record else []
        return {(issue["clip"], issue["method"]) for issue in issues if issue["severity"] == "fatal"}

    def why_stale(self) -> str | None:
        return super().why_stale() or ("Clips were left out last time" if self.rejected() else None)

    def make(self, run: RunTask) -> Record:
        dataset = self.dataset
        clips = [{**clip.named, "methods": [o.named for o in clip.outputs.values()]} for clip in dataset.clips.values()]
        methods = [method.spec for method in dataset.methods]
        arguments = {"dataset": dataset.spec, "methods": methods, "clips": clips, "is_shard": bool(self.plan.shard)}
        return run(self.task("integrity.gate:build_manifest", **arguments))

    def execute(self, run: RunTask) -> None:
        super().execute(run)
        self.__dict__.pop("clips", None)
        self.has_run = True

    @cached_property
    def clips(self) -> dict[str, Clip]:
        """The stored manifest's, by id."""
        return {clip["id"]: clip for clip in self.record["clips"]} if self.record else {}


class Cell(Step):
    stage = Stage.SCORE

    def __init__(self, gate: Gate, inspect: Inspect, metric: MetricPlan) -> None:
        self.gate, self.inspect, self.metric = gate, inspect, metric
        self.clip, self.method = inspect.clip.named["id"], inspect.method["id"]
        output = gate.dataset.layout.cell(self.clip, self.method, metric.spec["id"])
        super().__init__(gate.plan, output, Path())

    def inputs(self) -> list[Step]:
        return [self.inspect.restore]

    def request(self) -> Any:
        """None until the gate has passed this output."""
        clip, spec = self.gate.clips.get(self.clip), self.metric.spec
        weights = [self.gate.weights[name].record for name in spec["weights"]]
        if clip is None or clip["prepared"] is None or self.method not in clip["outputs"] or None in weights:
            return None
        output, prepared = clip["outputs"][self.method], clip["prepared"]
        return [
            self.metric.identity,
            [record["sha256"] for record in weights if record],
            clip["frames"] if spec["every_frame"] else clip["sampled_frames"],
            [output["digest"], output["footage"]["crop"]],
            [prepared["digest"], prepared["reference"]["crop"]] if spec["needs_reference"] else None,
        ]

    def why_stale(self) -> str | None:
        self.__dict__.pop("key", None)  # it follows the manifest, which the gate may have rewritten
        if self.record and "error" not in self.record and self.request() is None:
            return None  # judged after the gate
        return super().why_stale()

    def labels(self) -> Record:
        names = {"clip": self.inspect.clip.named["name"], "method": self.inspect.method["name"]}
        return {"dataset": self.gate.dataset.name, **names, "metric": self.metric.spec["name"], "value": None}

    def make(self, run: RunTask) -> Record:
        dataset, spec, clip = self.gate.dataset, self.metric.spec, self.gate.clips[self.clip]
        if not clip["included"]:  # only when the cell itself was named as a target
            self._log = dataset.layout.issues
            raise TaskFailed("The clip is left out for every method.")
        weights = {name: step.record for name, step in self.gate.weights.items()}
        task = self.task("metrics.engine:score_clip", dataset=dataset.spec, clip=clip, weights=weights)
        task.log = dataset.layout.log(self.clip, f"score_{self.method}_{spec['id']}").absolute()
        task.environment = Environment("score", spec["python"] or sys.executable)
        item = {"method": self.method, "metric": spec}
        task.batch = Batch((dataset.id, self.clip), item, share=self.method, suspect=spec["id"])
        try:
            score = run(task)
        finally:
            self._log = task.log  # a batch has one log
        if "error" in score:
            raise TaskFailed(score["error"])
        return score

    def kept(self, record: Record) -> Record:
        return {name: record[name] for name in ("key", "error") if name in record}


class Collect(Step):
    """Stands for all cells of a clip. Snakemake's time for a job grows with the square of its inputs."""

    def __init__(self, gate: Gate, clip: str, cells: list[Cell]) -> None:
        super().__init__(gate.plan, gate.dataset.layout.scored(clip), Path())
        self.gate, self.clip, self._cells = gate, clip, cells

    @property
    def _is_left_out(self) -> bool:
        return self.gate.has_run and not self.gate.clips[self.clip]["included"]

    def inputs(self) -> list[Step]:
        return [self.gate] if self._is_left_out else [self.gate, *self._cells]

    def request(self) -> Any:
        return None

    def make(self, run: RunTask) -> Record:
        if self._is_left_out:
            for cell in self._cells:
                if cell.request() is None or cell.why_stale():
                    atomic.remove(cell.output)  # no score of an older output may stay on disk
        return {}
