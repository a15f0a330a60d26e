"""The pool: one thread per lane takes waiting tasks and runs them in the lane's workers, one at a time."""

import contextlib
import json
import sys
import threading
import time
from math import inf
from pathlib import Path
from typing import Any

from vsr_shootout.pool.devices import Device
from vsr_shootout.pool.process import WorkerLost, WorkerProcess
from vsr_shootout.pool.task import Environment, PoolClosed, Task, TaskFailed
from vsr_shootout.pool.waiting import LaneState, TaskQueue


class Pool:
    def __init__(
        self, devices: list[Device], folder: Path, timeline: Path, stall_seconds: float, variables: dict[str, str]
    ) -> None:
        """Workers run in `folder` with `variables` set. `timeline` gets a line for each call."""
        self.devices = devices
        self._folder, self._variables, self._stall_seconds = folder, variables, stall_seconds
        self._timeline = timeline
        self._changed = threading.Condition()
        self._closed = False
        self._workers: list[dict[Environment | None, WorkerProcess]] = [{} for _ in devices]
        self._lanes = [LaneState() for _ in devices]
        self._queue = TaskQueue(self._lanes)
        timeline.parent.mkdir(parents=True, exist_ok=True)
        timeline.write_text("")
        self._threads = [threading.Thread(target=self._serve, args=(i,), daemon=True) for i in range(len(devices))]
        for thread in self._threads:
            thread.start()

    def run(self, task: Task) -> Any:
        """Block until the task is done. Raises TaskFailed or PoolClosed."""
        self._submit(task)
        return task.result.result()

    def close(self) -> None:
        """Fail every open task, and end the workers."""
        with self._changed:
            self._closed = True
            for task in self._queue.drain():
                task.result.set_exception(PoolClosed())
            for workers in self._workers:
                for worker in workers.values():
                    worker.kill()
            self._changed.notify_all()
        for thread in self._threads:
            thread.join()

    def _submit(self, task: Task) -> None:
        with self._changed:
            if self._closed:
                task.result.set_exception(PoolClosed())
            else:
                self._queue.add(task, time.monotonic())
                self._changed.notify_all()

    def _serve(self, lane: int) -> None:
        while tasks := self._next(lane):
            try:
                results = self._call(lane, tasks)
            except Exception as error:
                for task in tasks:
                    self._fail(task, error)
            else:
                for task, result in zip(tasks, results, strict=True):
                    task.result.set_result(result)
        for worker in self._workers[lane].values():
            worker.close()

    def _next(self, lane: int) -> list[Task]:
        with self._changed:
            self._lanes[lane].stage = None
            self._changed.notify_all()
            while not self._closed:
                taken = self._queue.take(self._lanes[lane], time.monotonic())
                if isinstance(taken, list):
                    self._changed.notify_all()
                    return taken
                self._changed.wait(None if taken == inf else taken - time.monotonic())
            return []

    def _fail(self, task: Task, error: Exception) -> None:
        if isinstance(error, WorkerLost) and task.crashes == 0:
            task.crashes += 1
            self._submit(task)
        elif self._closed:
            task.result.set_exception(PoolClosed())
        else:
            task.result.set_exception(TaskFailed(str(error)))

    def _call(self, lane: int, tasks: list[Task]) -> list[Any]:
        first = tasks[0]
        items = [task.batch.item for task in tasks if task.batch]
        arguments = {**first.arguments, "cells": items} if items else first.arguments
        for task in tasks:
            task.log = first.log
        first.log.parent.mkdir(parents=True, exist_ok=True)
        if not first.crashes:
            first.log.write_text("")
        worker = self._worker(lane, first)
        start = time.time()
        try:
            result = worker.call(first.function, arguments, first.log, self._stall_seconds)
        finally:
            end = time.time()
            for task in tasks:
                task.busy_seconds += (end - start) / len(tasks)
            self._note(lane, worker, tasks, start, end)
        if not first.log.stat().st_size:
            first.log.unlink()
        if items and any("error" in score for score in result):
            worker.tainted = True
        return result if items else [result]

    def _worker(self, lane: int, task: Task) -> WorkerProcess:
        workers = self._workers[lane]
        for environment, worker in list(workers.items()):
            if environment not in (None, self._lanes[lane].environment) or not worker.is_usable():
                worker.close()
                with self._changed:
                    del workers[environment]
        with self._changed:
            if self._closed:
                raise PoolClosed
            if task.environment not in workers:
                python = task.environment.python if task.environment else sys.executable
                workers[task.environment] = WorkerProcess(
                    python, self.devices[lane], self._folder, self._variables, task.log
                )
            return workers[task.environment]

    def _note(self, lane: int, worker: WorkerProcess, tasks: list[Task], start: float, end: float) -> None:
        environment = tasks[0].environment
        line = {
            "lane": lane,
            "gpu": self.devices[lane].gpu,
            "pid": worker.pid,
            "environment": environment and environment.name,
            "function": tasks[0].function,
            "tasks": len(tasks),
            "start": start,
            "end": end,
        }
        with contextlib.suppress(OSError), self._timeline.open("a") as timeline:  # a full disk is the task's to report
            timeline.write(json.dumps(line) + "\n")
