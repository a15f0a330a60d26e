"""Progress and time left: one bar on a terminal, a line now and then in a log."""

import threading
from collections import Counter, defaultdict
from datetime import timedelta

from rich.console import Console
from rich.progress import BarColumn, TextColumn
from rich.progress import Progress as Bar

_SECONDS_BETWEEN_LINES = 20.0
_PHASES = {"weights": "weights", "prepare": "prepared", "restore": "restored", "inspect": "inspected", "score": "cells"}


class Progress:
    """Counts jobs by rule. The time left takes each rule's jobs to cost what its finished ones did."""

    def __init__(self, console: Console, lanes: int) -> None:
        self._console, self._lanes = console, lanes
        self._lock = threading.Lock()
        self._total: Counter[str] = Counter()
        self._done: Counter[str] = Counter()
        self._finished: set[str] = set()
        self._busy_seconds: dict[str, float] = defaultdict(float)
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._show, daemon=True)
        self._thread.start()

    def expect(self, rules: dict[str, str]) -> None:
        """The jobs still to come: each one's rule, by its output."""
        with self._lock:
            self._total = self._done + Counter(rule for output, rule in rules.items() if output not in self._finished)

    def finished(self, output: str, rule: str, busy_seconds: float) -> None:
        with self._lock:
            self._finished.add(output)
            self._done[rule] += 1
            self._busy_seconds[rule] += busy_seconds

    def counts(self) -> str:
        with self._lock:
            done, total = _by_phase(self._done), _by_phase(self._total)
        return ", ".join(f"{label} {done[phase]}/{total[phase]}" for phase, label in _PHASES.items() if total[phase])

    def time_left(self) -> str:
        with self._lock:
            left = self._total - self._done
            seconds = {rule: self._busy_seconds[rule] / done for rule, done in self._done.items()}
        total = sum(count * seconds.get(rule, 0) for rule, count in left.items()) / self._lanes
        unmeasured = any(rule not in seconds and rule.partition("_")[0] in _PHASES for rule in left)
        return f"ETA {'at least ' if unmeasured else ''}{timedelta(seconds=round(total))}"

    def stop(self) -> None:
        self._stopped.set()
        self._thread.join()

    def _show(self) -> None:
        if not self._console.is_terminal:
            pause = 2.0
            while not self._stopped.wait(pause):
                self._console.print(f"{self.counts()}; {self.time_left()}", soft_wrap=True)
                pause = _SECONDS_BETWEEN_LINES
            return
        columns = BarColumn(20), TextColumn("{task.description}")
        with Bar(*columns, console=self._console, transient=True, auto_refresh=False) as bar:
            task = bar.add_task("")
            while not self._stopped.wait(0.5):
                text = f"{self.counts()}; {self.time_left()}"
                with self._lock:
                    done, total = self._done.total(), self._total.total()
                bar.update(task, description=text, completed=done, total=total, refresh=True)


def _by_phase(rules: Counter[str]) -> Counter[str]:
    phases: Counter[str] = Counter()
    for rule, count in rules.items():
        phases[rule.partition("_")[0]] += count
    return phases
