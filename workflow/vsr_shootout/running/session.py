"""One invocation of Snakemake. Rules name their files; this decides which are due, and runs them on the pool."""

import atexit
import functools
import logging
import re
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import ExitStack
from types import FrameType
from typing import Any, ParamSpec, TypeVar

from rich.console import Console
from snakemake.io import ancient
from snakemake.logging import logger

from vsr_shootout import processes
from vsr_shootout.check.problems import problems_of
from vsr_shootout.errors import ShootoutError
from vsr_shootout.plan.graph import Graph
from vsr_shootout.plan.score_steps import Cell, Gate
from vsr_shootout.plan.step import Step
from vsr_shootout.pool.devices import find_devices
from vsr_shootout.pool.pool import Pool
from vsr_shootout.pool.task import PoolClosed, Task, TaskFailed
from vsr_shootout.running.lock import lock_results
from vsr_shootout.running.outcome import print_outcome
from vsr_shootout.running.progress import Progress
from vsr_shootout.running.settings import Settings, run_jobs_in_threads

P = ParamSpec("P")
R = TypeVar("R")

_PER_JOB_EVENTS = {"job_info", "job_started", "job_finished", "progress", "shellcmd", "resources_info"}
_CHATTER = ("Select jobs", "DAG of jobs will be", "Updating checkpoint", "Using shell")
_LOWER_BOUND = (
    "This list is a lower bound. The integrity gate has yet to run: if a clip's frames turn out to have changed, "
    "its other cells are redone too."
)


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
        self.plan = self.settings.plan
        self.graph = Graph(self.plan)
        self._reasons: dict[str, str] = {}  # of the records that we force
        self._order: dict[str, int] = {}
        self._console = Console(stderr=True, highlight=False)
        self._starting = threading.Lock()
        self._pool: Pool | None = None
        self._held = ExitStack()
        self._recount = False
        self._ended_by: str | None = None
        if workflow.modifier.is_main_snakefile() and not settings.shards:
            logger.addFilter(self._filter)

    def inputs(self, pattern: Any) -> Callable[[Any], list[str]]:
        """The input function of the rule whose output is `pattern`. It also forces the job if its record is stale."""

        @plainly
        def input_files(wildcards: Any) -> list[str]:
            run_jobs_in_threads(self._workflow)
            output = str(pattern).format_map(dict(wildcards.items()))
            step = self.graph.step(output)
            reason = step.why_stale()
            self._force(output, reason)
            files = [str(needed.output) for needed in step.inputs()]
            if isinstance(step, Cell):
                # A new manifest is no reason to score again, unless it changes what this cell is asked.
                files.append(str(step.gate.output) if reason else ancient(str(step.gate.output)))
            return files

        return input_files

    def dataset_pattern(self, rated: bool) -> str:
        ids = [
            re.escape(id_) for id_, dataset in self.plan.datasets.items() if (dataset.model.kind == "rated") == rated
        ]
        return "|".join(ids) or "(?!)"

    def priority(self, wildcards: Any) -> int:
        """Keeps the cells of a clip together, so that they reach the pool as one batch."""
        return -1 - self._order.setdefault(f"{wildcards.dataset}/{wildcards.clip}", len(self._order))

    @plainly
    def targets(self, dataset: str | None = None) -> list[str]:
        """What to ask for to finish one dataset, or the study."""
        if self.plan.shard:
            opened = self.graph.datasets([dataset] if dataset else list(self.plan.datasets))
            steps: list[Step] = [step for steps in opened for step in steps.shard_targets()]
        else:
            steps = self.graph.datasets([dataset])[0].reports if dataset else [self.graph.site]
        return [str(step.output) for step in steps]

    @plainly
    def prepared(self) -> list[str]:
        opened = self.graph.datasets(list(self.plan.datasets))
        return [str(steps.gate.dataset.layout.prepared(clip)) for steps in opened for clip in steps.gate.dataset.clips]

    def _force(self, output: str, reason: str | None) -> None:
        forced = self._workflow.dag.forcefiles
        if reason and (output in self._reasons or output not in forced):
            self._reasons[output] = reason
            forced.add(output)
        elif not reason and self._reasons.pop(output, None):
            forced.discard(output)

    def _due(self) -> list[Any]:
        return list(self._workflow.dag.needrun_jobs(exclude_finished=False))

    @plainly
    def start(self) -> None:
        """Check, lock and start the pool. Snakemake has removed no file yet."""
        plan, due = self.plan, self._due()
        steps = [step for job in due for output in job.output if (step := self.graph.known(str(output)))]
        clips = sum(len(opened.gate.dataset.clips) for opened in self.graph.opened.values())
        devices = find_devices(self.settings.gpus, self.settings.cores, clips)
        if problems := problems_of(plan, steps, devices):
            raise ShootoutError("\n".join(["Nothing was run.", *problems]))
        self._held.enter_context(lock_results(plan))
        # Should a run and its workers be killed at once, their children are found again by this mark.
        mark = processes.mark_for(f"{plan.layout.root.resolve()} {plan.shard}")
        processes.kill_marked(mark)
        timeline = plan.layout.timeline(str(plan.shard or "run")).absolute()
        self._pool = Pool(devices, plan.folder, timeline, plan.study.stall_timeout, {mark: "1"})
        self._progress = Progress(self._console, len(devices))
        self._progress.expect(job.rule.name for job in due)
        self._held.callback(self._progress.stop)
        self._held.callback(self._pool.close)
        atexit.register(self._held.close)
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
                if signal.getsignal(number) is not signal.SIG_IGN:  # as under nohup
                    signal.signal(number, self._interrupt)

    def _interrupt(self, number: int, frame: FrameType | None) -> None:
        # Snakemake would wait for every job that it has admitted, which is most of the study.
        threading.Thread(target=self._end, args=("Interrupted. The same command resumes.",)).start()

    def _end(self, message: str) -> None:
        self._ended_by = self._ended_by or message
        self._workflow.scheduler.exit_gracefully()
        if self._pool:
            self._pool.close()

    def run(self, rule: str, output: Any) -> None:
        """The body of every job."""
        with self._starting:
            if self._pool is None:  # as a module, whose `onstart` Snakemake does not call
                self.start()
        step, tasks = self.graph.step(str(output[0])), []

        def run_task(task: Task) -> Any:
            assert self._pool
            tasks.append(task)
            return self._pool.run(task)

        try:
            if self._ended_by:
                raise PoolClosed
            step.execute(run_task)
        except TaskFailed as failure:
            self._end(f"{failure}\nLog: {step.log}")
            raise
        except OSError as error:
            self._end(f"Cannot write {step.output}: {error.strerror}. Mend that, and the same command resumes.")
            raise
        self._recount |= isinstance(step, Gate)
        self._progress.finished(rule, sum(task.busy_seconds for task in tasks))

    def finish(self) -> None:
        """After the last job, or after an error."""
        self._held.close()
        if self._pool:
            self._console.print(f"Done in this run: {self._progress.counts() or 'tables and pages'}", soft_wrap=True)
        if self._ended_by:
            print(self._ended_by, file=sys.stderr)
            raise SystemExit(1)
        # A shard's failures are reported, and retried, by the run that gathers the shards.
        if not print_outcome(self.graph, Console(highlight=False)) and not self.plan.shard:
            raise SystemExit(1)

    def _filter(self, record: logging.LogRecord) -> bool:
        """Keeps Snakemake's text for each job out of a real run, and gives our reasons in a dry one."""
        event, text = getattr(record, "event", None), str(record.msg)
        if self._workflow.dryrun:
            if event == "job_info" and (reason := self._reasons.get(next(iter(record.__dict__["output"]), ""))):
                record.__dict__["reason"] = reason
            if text.startswith("The run involves checkpoint jobs"):
                record.msg = _LOWER_BOUND
                return any(steps.has_cells_behind_gate() for steps in self.graph.opened.values())
            return True
        if text.startswith("Nothing to be done"):
            print_outcome(self.graph, Console(highlight=False))
        if event == "job_started" and self._recount:
            self._recount = False
            self._progress.expect(job.rule.name for job in self._due())
        if self._workflow.output_settings.verbose:
            return True
        return not (self._ended_by or event in _PER_JOB_EVENTS or text.startswith(_CHATTER))
