"""One invocation of Snakemake. Rules name their files; this says what they read, and which are due."""

import functools
import re
import sys
import threading
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

from snakemake.io import ancient

from vsr_shootout.errors import ShootoutError
from vsr_shootout.plan.graph import Graph
from vsr_shootout.plan.score_steps import Cell, Gate
from vsr_shootout.plan.step import Step
from vsr_shootout.running import shortcuts
from vsr_shootout.running.execution import Execution, on_stop_signals
from vsr_shootout.running.outcome import print_outcome
from vsr_shootout.running.settings import Settings, run_jobs_in_threads

P = ParamSpec("P")
R = TypeVar("R")


def plainly(function: Callable[P, R]) -> Callable[P, R]:
    """End with the message of a ShootoutError alone, which Snakemake would bury in a traceback."""

    @functools.wraps(function)
    def wrapper(*args: P.args, **kwargs: P.kwargs) -> R:
        try:
            return function(*args, **kwargs)
        except ShootoutError as error:
            print(error, file=sys.stderr)
            raise SystemExit(2) from None

    return wrapper


class Session:
    def __init__(self, workflow: Any, settings: Settings) -> None:
        self._workflow, self.settings = workflow, settings
        self.is_main: bool = workflow.modifier.is_main_snakefile()  # or else a module of another workflow
        self.plan = settings.plan
        self.graph = Graph(self.plan)
        self.reasons: dict[str, str] = {}  # of the records that we force
        self.execution: Execution | None = None
        self._clip_order: dict[tuple[str, str], int] = {}
        self._starting = threading.Lock()
        self._dag_has_changed = False
        self._input_functions: list[Callable[[Any], list[str]]] = []
        self._is_adapted = False
        self._due_at_start: dict[str, str] = {}

    def inputs(self, pattern: Any) -> Callable[[Any], list[str]]:
        """The input function of the rule whose output is `pattern`. It also forces the job if its record is stale."""

        @plainly
        def input_files(wildcards: Any) -> list[str]:
            self._adapt_snakemake()
            output = str(pattern).format_map(dict(wildcards.items()))
            step = self.graph.step(output)
            reason = step.why_stale()
            self._force(output, reason)
            files = [str(needed.output) for needed in step.inputs()]
            if isinstance(step, Cell):
                # A new manifest is no reason to score again, unless it changes what this cell is asked.
                files.append(str(step.gate.output) if reason else ancient(str(step.gate.output)))
            return files

        self._input_functions.append(input_files)
        return input_files

    def dataset_pattern(self, rated: bool) -> str:
        ids = [
            re.escape(id_) for id_, dataset in self.plan.datasets.items() if (dataset.model.kind == "rated") == rated
        ]
        return "|".join(ids) or "(?!)"

    def priority(self, wildcards: Any) -> int:
        """Keeps the cells of a clip together, so that they reach the pool as one batch."""
        return -1 - self._clip_order.setdefault((wildcards["dataset"], wildcards["clip"]), len(self._clip_order))

    @plainly
    def targets(self, dataset: str | None = None) -> list[str]:
        """What to ask for to finish one dataset, or the study."""
        if self.plan.shard:
            opened = self.graph.datasets([dataset] if dataset else list(self.plan.datasets))
            steps: list[Step] = [step for steps in opened for step in (*steps.clips, *steps.assets)]
        else:
            steps = self.graph.datasets([dataset])[0].reports if dataset else [self.graph.site]
        return [str(step.output) for step in steps]

    @plainly
    def prepared(self) -> list[str]:
        opened = self.graph.datasets(list(self.plan.datasets))
        return [str(steps.gate.dataset.layout.prepared(clip)) for steps in opened for clip in steps.gate.dataset.clips]

    def due(self) -> dict[str, str]:
        """The rule of each job that runs, by its output. Jobs that finished before the last gate may be missing."""
        jobs = self._workflow.dag.needrun_jobs(exclude_finished=False)
        return {str(output): job.rule.name for job in jobs for output in job.output}

    @plainly
    def start(self) -> None:
        """Snakemake has removed no file yet."""
        on_stop_signals(self._started().interrupt)

    def run(self, rule: str, output: Any) -> None:
        """The body of every job."""
        step = self.graph.step(str(output[0]))
        self._started().run(rule, step)
        if isinstance(step, Gate) and self._changes_what_is_due(step):
            # Snakemake builds the DAG again after a checkpoint, while every lane idles. Most gates change nothing.
            self._workflow.get_rule(rule).is_checkpoint = self._dag_has_changed = True

    def recount(self) -> None:
        if self._dag_has_changed and self.execution:
            self._dag_has_changed = False
            self.execution.progress.expect(self.due())

    def finish(self) -> None:
        """After the last job, or after an error."""
        assert self.execution
        self.execution.close()
        print(f"Done in this run: {self.execution.progress.counts() or 'tables and pages'}", file=sys.stderr)
        if self.execution.ended_by:
            print(self.execution.ended_by, file=sys.stderr)
            raise SystemExit(1)
        # A shard's failures are reported, and retried, by the run that gathers the shards.
        if not print_outcome(self.graph) and not self.plan.shard:
            raise SystemExit(1)

    def _started(self) -> Execution:
        """In a module, whose `onstart` Snakemake does not call, the first job gets here first."""
        with self._starting:
            if self.execution is None:
                due = self._due_at_start = self.due()
                self.execution = Execution(self.settings, self.graph, due, self._workflow.scheduler.exit_gracefully)
            return self.execution

    def _adapt_snakemake(self) -> None:
        """The first input function is the first of our code to run once Snakemake has its settings and its DAG."""
        if not self._is_adapted:
            self._is_adapted = True
            run_jobs_in_threads(self._workflow)
            if self.is_main:
                shortcuts.take(self._workflow, self._input_functions)

    def _changes_what_is_due(self, gate: Gate) -> bool:
        """Whether its new manifest leaves a clip out, or calls for other cells than those that were planned."""
        due = self._due_at_start
        return not all(clip["included"] for clip in gate.clips.values()) or any(
            (str(cell.output) in due) != bool(cell.why_stale() or str(cell.inspect.restore.output) in due)
            for cell in self.graph.opened[gate.dataset.id].cells
        )

    def _force(self, output: str, reason: str | None) -> None:
        forced = self._workflow.dag.forcefiles
        if reason and (output in self.reasons or output not in forced):
            self.reasons[output] = reason
            forced.add(output)
        elif not reason and output in self.reasons:
            del self.reasons[output]
            forced.discard(output)
