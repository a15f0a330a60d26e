"""The part of a run that does work: from the checks and the lock to the pool's end."""

import atexit
import signal
import threading
from collections.abc import Callable
from contextlib import ExitStack
from types import FrameType
from typing import Any

from rich.console import Console

from vsr_shootout import processes
from vsr_shootout.check.problems import problems_of
from vsr_shootout.errors import ShootoutError
from vsr_shootout.plan.graph import Graph
from vsr_shootout.plan.step import Step
from vsr_shootout.pool.devices import find_devices
from vsr_shootout.pool.pool import Pool
from vsr_shootout.pool.task import PoolClosed, Task, TaskFailed
from vsr_shootout.running.lock import lock_results
from vsr_shootout.running.progress import Progress
from vsr_shootout.running.settings import Settings


class Execution:
    def __init__(
        self, settings: Settings, graph: Graph, due: dict[str, str], stop_snakemake: Callable[[], None]
    ) -> None:
        """`due` has the rule of each job, by its output. Raises ShootoutError if the run cannot start."""
        plan = graph.plan
        clips = sum(len(opened.clips) for opened in graph.opened.values())
        devices = find_devices(settings.gpus, settings.cores, clips)
        if problems := problems_of(plan, list(filter(None, map(graph.known, due))), devices):
            raise ShootoutError("\n".join(["Nothing was run.", *problems]))
        self.ended_by: str | None = None
        self._stop_snakemake = stop_snakemake
        self._held = ExitStack()
        self._held.enter_context(lock_results(plan))
        # Should a run and its workers be killed at once, their children are found again by this mark.
        mark = processes.mark_for(f"{plan.layout.root.resolve()} {plan.shard}")
        processes.kill_marked(mark)
        timeline = plan.layout.timeline(str(plan.shard or "run")).absolute()
        try:
            self._pool = Pool(devices, plan.folder, timeline, plan.study.stall_timeout, {mark: "1"})
        except OSError as error:
            raise ShootoutError(_cannot_write(timeline, error)) from None
        self.progress = Progress(Console(stderr=True, highlight=False), len(devices))
        self.progress.expect(due)
        self._held.callback(self.progress.stop)
        self._held.callback(self._pool.close)
        atexit.register(self.close)

    def run(self, rule: str, step: Step) -> None:
        tasks = []

        def run_task(task: Task) -> Any:
            tasks.append(task)
            return self._pool.run(task)

        try:
            if self.ended_by:
                raise PoolClosed
            step.execute(run_task)
        except TaskFailed as failure:
            self._end(f"{failure}\nLog: {step.log}")
            raise
        except OSError as error:
            self._end(_cannot_write(step.output, error))
            raise
        self.progress.finished(str(step.output), rule, sum(task.busy_seconds for task in tasks))

    def close(self) -> None:
        self._held.close()

    def interrupt(self) -> None:
        """Safe in a signal handler: the interrupted thread may hold Snakemake's lock, so another takes it."""
        threading.Thread(target=self._end, args=("Interrupted. The same command resumes.",)).start()

    def _end(self, message: str) -> None:
        self.ended_by = self.ended_by or message
        self._stop_snakemake()
        self._pool.close()


def _cannot_write(path: object, error: OSError) -> str:
    return f"Cannot write {path}: {error.strerror}. Mend that, and the same command resumes."


def on_stop_signals(interrupt: Callable[[], None]) -> None:
    """Left to itself, Snakemake would wait for every job that it has admitted, which is most of the study."""

    def handle(number: int, frame: FrameType | None) -> None:
        interrupt()

    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if (number, signal.getsignal(number)) != (signal.SIGHUP, signal.SIG_IGN):  # nohup
            signal.signal(number, handle)
