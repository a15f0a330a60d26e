"""What a block of work cost this process and its descendants: wall time, memory, and time lost to other programs.

All but the wall time comes from Linux's /proc, and is None without it.
"""

import contextlib
import os
import re
import threading
from collections.abc import Iterator
from pathlib import Path
from time import perf_counter

from vsr_shootout import hardware

_SAMPLE_SECONDS = 0.1
_PROC = Path("/proc")


class Meter:
    """A context manager; read its attributes afterwards."""

    seconds: float
    peak_bytes: int | None = None  # resident, with the processes that the block started
    cpu_wait_seconds: float | None = None

    def __enter__(self) -> "Meter":
        self._supported = (_PROC / "self/schedstat").exists()
        if self._supported:
            with contextlib.suppress(OSError):
                (_PROC / "self/clear_refs").write_text("5")  # resets VmHWM
            self._elders = set(_family(os.getpid()))
            self._threads: dict[str, tuple[int, int]] = {}  # kept after a thread ends, when /proc forgets it
            self._peak_of_children = 0
            self._sample()
            self._before = self._counters()
            self._done = threading.Event()
            self._sampler = threading.Thread(target=self._sample_until_done, name="meter", daemon=True)
            self._sampler.start()
        self._start = perf_counter()
        return self

    def __exit__(self, *_: object) -> None:
        self.seconds = perf_counter() - self._start
        if not self._supported:
            return
        self._done.set()
        self._sampler.join()
        self._sample()
        busy, reaped, ran, queued = (now - then for now, then in zip(self._counters(), self._before, strict=True))
        # Our own threads queue behind each other too. Only what others ran on our cores can have been taken from us.
        taken = (busy - max(reaped, ran)) / len(hardware.cores())
        self.cpu_wait_seconds = max(0.0, min(queued, taken))
        self.peak_bytes = _memory(os.getpid(), "VmHWM") + self._peak_of_children

    def _sample_until_done(self) -> None:
        while not self._done.wait(_SAMPLE_SECONDS):
            self._sample()

    def _sample(self) -> None:
        family = list(_family(os.getpid()))
        for pid in family:
            for thread, text in _of_threads(pid, "schedstat"):
                ran, queued, _ = map(int, text.split())
                self._threads[thread] = ran, queued
        children = sum(_memory(pid, "VmHWM") for pid in family if pid not in self._elders)
        self._peak_of_children = max(self._peak_of_children, children)

    def _counters(self) -> tuple[float, float, float, float]:
        """Seconds: our cores were busy; we ran, counted in two ways; our threads were queued for a core.

        `os.times` misses children that nobody has waited for, and samples miss the short-lived.
        """
        ran, queued = (sum(column) / 1e9 for column in zip(*self._threads.values(), strict=True))
        return _busy_seconds(), sum(os.times()[:4]), ran, queued


def resident_bytes() -> int:
    return _memory(os.getpid(), "VmRSS")


def _family(pid: int) -> Iterator[int]:
    yield pid
    for _, children in _of_threads(pid, "children"):
        for child in children.split():
            yield from _family(int(child))


def _of_threads(pid: int, name: str) -> Iterator[tuple[str, str]]:
    with contextlib.suppress(OSError):
        for thread in (_PROC / f"{pid}/task").iterdir():
            if text := _read(thread / name):
                yield thread.name, text


def _memory(pid: int, field: str) -> int:
    found = re.search(rf"^{field}:\s+(\d+) kB", _read(_PROC / f"{pid}/status"), re.MULTILINE)
    return int(found[1]) * 1024 if found else 0


def _busy_seconds() -> float:
    ours = {f"cpu{core}" for core in hardware.cores()}
    rows = (line.split() for line in _read(_PROC / "stat").splitlines())
    # The first three columns are user, nice and system time.
    return sum(int(ticks) for row in rows if row[0] in ours for ticks in row[1:4]) / os.sysconf("SC_CLK_TCK")


def _read(path: Path) -> str:
    """Empty if the process has ended."""
    try:
        return path.read_text(errors="replace")
    except OSError:
        return ""
