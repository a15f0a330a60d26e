"""The steps that turn cells into tables and pages."""

from pathlib import Path
from typing import Any

from vsr_shootout.config.datasets import Rated
from vsr_shootout.plan import fingerprints
from vsr_shootout.plan.clip_steps import Assets
from vsr_shootout.plan.score_steps import Collect, Gate
from vsr_shootout.plan.step import Record, RunTask, Step
from vsr_shootout.plan.study import Plan
from vsr_shootout.pool.task import Stage


class ReportStep(Step):
    stage = Stage.CHECK
    ends_the_run_on_failure = True

    def products(self, record: Record) -> list[Path]:
        return [self.output.parent / stored for stored in record.get("files", ())]


class Summarise(ReportStep):
    def __init__(self, gate: Gate, clips: list[Collect]) -> None:
        self.gate, self.clips, self.dataset = gate, clips, gate.dataset
        super().__init__(gate.plan, self.dataset.layout.summary, gate.plan.layout.log(f"summarise_{self.dataset.id}"))
        self.metrics = [metric.spec for metric in self.dataset.metrics]
        self._decision = self.plan.study.decision and self.plan.study.decision.model_dump()

    def inputs(self) -> list[Step]:
        return [self.gate, *self.clips]

    def request(self) -> Any:
        return [self.gate.key, self.metrics, self._decision]

    def make(self, run: RunTask) -> Record:
        arguments = {"dataset": self.dataset.spec, "metrics": self.metrics, "decision": self._decision}
        return run(self.task("statistics.summarise:summarise", **arguments))


class Agreement(ReportStep):
    def __init__(self, summarise: Summarise) -> None:
        self.summarise, self.dataset, plan = summarise, summarise.dataset, summarise.plan
        super().__init__(plan, self.dataset.layout.agreement, plan.layout.log(f"agreement_{self.dataset.id}"))

    def inputs(self) -> list[Step]:
        return [self.summarise]

    def request(self) -> Any:
        model, files = self.dataset.model, list(self.plan.study.votes)
        if isinstance(model, Rated):
            files += [model.path / "videos_info.json", *([model.scores] if model.scores else [])]
        return [self.summarise.key, fingerprints.of_files(files)]

    def make(self, run: RunTask) -> Record:
        votes = [str(path) for path in self.plan.study.votes]
        arguments = {"dataset": self.dataset.spec, "metrics": self.summarise.metrics, "votes": votes}
        return run(self.task("agreement.report:report", **arguments))


class Challenge(ReportStep):
    """The combined score of the public and the private test set."""

    def __init__(self, plan: Plan, splits: list[Agreement]) -> None:
        super().__init__(plan, plan.layout.challenge, plan.layout.log("challenge"))
        self._splits = splits

    def inputs(self) -> list[Step]:
        return [*self._splits]

    def request(self) -> Any:
        return [step.key for step in self._splits]

    def make(self, run: RunTask) -> Record:
        datasets = [step.dataset.spec for step in self._splits]
        return run(self.task("agreement.report:combine", results=str(self.output.parent.absolute()), datasets=datasets))


class Site(ReportStep):
    def __init__(self, plan: Plan, reports: list[Step], assets: list[Assets]) -> None:
        super().__init__(plan, plan.layout.site_record, plan.layout.log("site"))
        self._reports, self._assets = reports, assets
        self._options = plan.study.site.model_dump(mode="json")

    def inputs(self) -> list[Step]:
        return [*self._reports, *self._assets]

    def request(self) -> Any:
        others = fingerprints.of_needs(self.plan.study.site.needs())
        return [[step.key for step in self.inputs()], self._options, others]

    def make(self, run: RunTask) -> Record:
        arguments = {
            "results": str(self.plan.layout.root.absolute()),
            "datasets": [dataset.spec for dataset in self.plan.datasets.values()],
            "options": self._options,
            "with_agreement": [step.dataset.id for step in self._reports if isinstance(step, Agreement)],
        }
        return run(self.task("site.build:build_site", **arguments))
