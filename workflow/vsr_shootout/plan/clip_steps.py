"""The steps of one clip, up to the gate."""

import os
from abc import abstractmethod
from functools import cached_property
from pathlib import Path
from typing import Any

from vsr_shootout import atomic, sources
from vsr_shootout.interpreters import interpreter_of
from vsr_shootout.plan import fingerprints
from vsr_shootout.plan.step import Record, RunTask, Step, is_sound
from vsr_shootout.plan.study import ClipPlan, DatasetPlan, OutputPlan
from vsr_shootout.pool.task import Environment, Stage

# Any other option of a dataset redoes its clips from the start.
_LATER_OPTIONS = {"path", "methods", "metrics", "exclude", "max_lost_frames", "frames", "delivery", "split", "scores"}


def _fatal(code: str, message: str) -> Record:
    return {"findings": [{"severity": "fatal", "code": code, "message": message}]}


class ClipStep(Step):
    """Passed over when a step that it builds on has failed."""

    def __init__(self, dataset: DatasetPlan, clip: ClipPlan, output: Path, log_name: str) -> None:
        super().__init__(dataset.plan, output, dataset.layout.log(clip.named["id"], log_name))
        self.dataset, self.clip = dataset, clip

    @abstractmethod
    def work(self, run: RunTask) -> Record: ...

    def make(self, run: RunTask) -> Record:
        return self.work(run) if all(is_sound(step.record) for step in self.inputs()) else {"skipped": True}

    def products(self, record: Record) -> list[Path]:
        return [self.dataset.layout.locate(stored) for stored in record.get("files", ())]

    def option(self, name: str) -> Any:
        return self.dataset.spec["options"].get(name)

    def call(self, run: RunTask, function: str, environment: Environment | None = None, **arguments: Any) -> Record:
        task = self.task(function, dataset=self.dataset.spec, clip=self.clip.named, **arguments)
        task.environment = environment
        return run(task)


class Prepare(ClipStep):
    stage = Stage.SETUP

    def __init__(self, dataset: DatasetPlan, clip: ClipPlan) -> None:
        super().__init__(dataset, clip, dataset.layout.prepared(clip.named["id"]), "prepare")

    def request(self) -> Any:
        paths = self.clip.paths
        options = {name: value for name, value in self.dataset.spec["options"].items() if name not in _LATER_OPTIONS}
        return [
            [self.dataset.layout.stored(p) for p in paths],
            fingerprints.of_footage(paths),
            self.plan.study.scale,
            options,
        ]

    def work(self, run: RunTask) -> Record:
        if len(self.clip.paths) > 1:
            return _fatal("duplicate_name", f"{_listed(self.clip.paths)} are clips with one name. Rename all but one.")
        return self.call(run, "prepare:prepare_clip", path=str(self.clip.paths[0]))


class Restore(ClipStep):
    stage = Stage.RESTORE

    def __init__(self, prepare: Prepare, output: OutputPlan, rejected: bool) -> None:
        dataset, clip, method = prepare.dataset, prepare.clip, output.named["id"]
        super().__init__(dataset, clip, dataset.layout.restored(clip.named["id"], method), f"restore_{method}")
        assert output.method
        self.prepare, self.method, self._rejected = prepare, output.method, rejected

    def inputs(self) -> list[Step]:
        return [self.prepare]

    def request(self) -> Any:
        return [self.prepare.key, self.method.identity, self.option("delivery")]

    def why_stale(self) -> str | None:
        return super().why_stale() or ("The gate rejected its output" if self._rejected else None)

    def work(self, run: RunTask) -> Record:
        model = self.method.model
        # A command gets a worker of its own so that the lane first unloads whatever holds the GPU.
        name = f"method:{self.method.named['name']}" if model.holds_model else "command"
        environment = Environment(name, interpreter_of(model)) if model.holds_model or model.type == "command" else None
        return self.call(
            run, "restorers.run:restore", environment, method=self.method.spec, prepared=self.prepare.record
        )


class Adopt(ClipStep):
    """Takes the user's own output as it is, and links to it from where ours would be."""

    stage = Stage.CHECK

    def __init__(self, dataset: DatasetPlan, clip: ClipPlan, output: OutputPlan) -> None:
        self.method = output.named
        super().__init__(dataset, clip, dataset.layout.restored(clip.named["id"], self.method["id"]), "adopt")
        assert output.place
        self.place = output.place

    @cached_property
    def found(self) -> list[Path]:
        return [self.place] if self.place.is_file() else sources.find_output(self.place, self.plan.listing)

    def request(self) -> Any:
        return [[self.dataset.layout.stored(path) for path in self.found], fingerprints.of_footage(self.found)]

    def work(self, run: RunTask) -> Record:
        if not self.found:
            remedy = "Put a folder of frames there, or a video of that name, or exclude the clip."
            return _fatal("missing_output", f"{self.place} is missing. {remedy}")
        if len(self.found) > 1:
            return _fatal("duplicate_name", f"{_listed(self.found)} could each be the output. Keep only one.")
        path, link = self.found[0], self.dataset.layout.output(self.clip.named["id"], self.method["id"], "")
        suffix = "" if path.is_dir() else path.suffix.lower()
        with atomic.replacing_any(link, suffix, sources.VIDEO_SUFFIXES) as partial:
            partial.symlink_to(os.path.relpath(path.resolve(), link.parent.resolve()))
        return {"path": self.dataset.layout.stored(path), "runtime": None, "findings": []}


class Inspect(ClipStep):
    stage = Stage.CHECK

    def __init__(self, prepare: Prepare, restore: Restore | Adopt, output: OutputPlan) -> None:
        dataset, clip, method = prepare.dataset, prepare.clip, output.named["id"]
        super().__init__(dataset, clip, dataset.layout.inspected(clip.named["id"], method), f"inspect_{method}")
        self.prepare, self.restore, self.method = prepare, restore, output.spec

    def inputs(self) -> list[Step]:
        return [self.prepare, self.restore]

    def request(self) -> Any:
        return [self.prepare.key, self.restore.key, self.option("max_lost_frames")]

    def work(self, run: RunTask) -> Record:
        records = {"prepared": self.prepare.record, "restored": self.restore.record}
        return self.call(run, "integrity.inspection:inspect_output", None, method=self.method, **records)


class Assets(ClipStep):
    """What the site's viewer shows of the clip itself, or of one output."""

    stage = Stage.SPARE

    def __init__(self, prepare: Prepare, inspect: Inspect | None = None) -> None:
        dataset, clip, layout = prepare.dataset, prepare.clip, prepare.dataset.layout
        if inspect:
            method = inspect.method["id"]
            super().__init__(dataset, clip, layout.output_assets(clip.named["id"], method), f"assets_{method}")
        else:
            super().__init__(dataset, clip, layout.clip_assets(clip.named["id"]), "assets")
        self.prepare, self.inspect = prepare, inspect

    def inputs(self) -> list[Step]:
        return [self.prepare, self.inspect] if self.inspect else [self.prepare]

    def request(self) -> Any:
        site = self.plan.study.site
        return [[step.key for step in self.inputs()], site.model_dump(mode="json", include=site.asset_options)]

    def work(self, run: RunTask) -> Record:
        shared = {"prepared": self.prepare.record, "options": self.plan.study.site.model_dump(mode="json")}
        if self.inspect is None:
            return self.call(run, "site.assets:clip_assets", None, **shared)
        output = {"method": self.inspect.method, "inspected": self.inspect.record}
        return self.call(run, "site.assets:output_assets", None, **output, **shared)


def _listed(paths: list[Path]) -> str:
    return " and ".join(map(str, paths))
