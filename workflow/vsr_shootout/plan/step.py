"""A step makes one record. The record holds a hash of what was asked, which is how we know that it still holds.

Snakemake's own metadata cannot serve for this: it lives in the working directory, so a results folder that was
copied, or is reached from another folder, would keep scores whose options have changed.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

from vsr_shootout.plan import fingerprints
from vsr_shootout.plan.study import Plan
from vsr_shootout.pool.task import Stage, Task, TaskFailed
from vsr_shootout.records import store

Record = dict[str, Any]
RunTask = Callable[[Task], Any]


def is_sound(record: Record | None) -> bool:
    """Whether later steps can build on it."""
    if record is None or "error" in record or "skipped" in record:
        return False
    return all(finding["severity"] != "fatal" for finding in record.get("findings", ()))


class Step(ABC):
    version: ClassVar[int] = 1  # raise it to redo this step after an upgrade
    stage: ClassVar[Stage]
    ends_the_run_on_failure: ClassVar[bool] = False  # otherwise the failure is stored, and the gate reports it

    def __init__(self, plan: Plan, output: Path, log: Path) -> None:
        self.plan, self.output, self._log = plan, output, log

    @property
    def log(self) -> Path:
        return self._log.absolute()

    def inputs(self) -> list["Step"]:
        return []

    @abstractmethod
    def request(self) -> Any:
        """All that decides the record's content."""

    @abstractmethod
    def make(self, run: RunTask) -> Record: ...

    def products(self, record: Record) -> list[Path]:
        """Files that must stay as the step left them."""
        return []

    def labels(self) -> Record:
        """Fields that the record holds even after a failure."""
        return {}

    def kept(self, record: Record) -> Record:
        """The part of the record to hold in memory."""
        return record

    @cached_property
    def key(self) -> str:
        return self.plan.key([self.version, self.request()])

    @cached_property
    def record(self) -> Record | None:
        """As stored. None if it is missing or damaged."""
        try:
            return self.kept(store.read(self.output))
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            return None

    def why_stale(self) -> str | None:
        if self.record is None:
            return "Not done yet"
        if not is_sound(self.record):
            return "Failed last time"
        if self.record.get("key") != self.key:
            return "Its inputs or options have changed"
        if self.record.get("sizes", [0, 0]) != fingerprints.sizes(self.products(self.record)):
            return "Files that it made are missing or altered"
        return None

    def execute(self, run: RunTask) -> None:
        try:
            record = self.make(run)
        except TaskFailed as failure:
            if self.ends_the_run_on_failure:
                raise
            record = {"error": {"message": str(failure), "log": str(self.log)}}
        if products := self.products(record):
            record["sizes"] = fingerprints.sizes(products)
        record = {**self.labels(), **record, "key": self.key}
        store.write(self.output, record)
        self.record = self.kept(record)

    def task(self, function: str, **arguments: Any) -> Task:
        return Task(f"vsr_shootout.{function}", arguments, self.log, self.stage)
