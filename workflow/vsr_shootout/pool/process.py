"""The pool's end of a worker process."""

import contextlib
import json
import os
import selectors
import signal
import subprocess
import time
from pathlib import Path
from typing import Any

from vsr_shootout import processes
from vsr_shootout.pool.devices import Device
from vsr_shootout.pool.task import TaskFailed

# A worker reports every second, unless it is stopped or native code holds the interpreter.
_SILENCE_SECONDS = 120.0


class WorkerLost(Exception):
    """The worker died or hung, and has been killed."""


class WorkerProcess:
    def __init__(self, python: str, device: Device, folder: Path, variables: dict[str, str], log: Path) -> None:
        self._mark = processes.new_mark()
        settings = json.dumps({"mark": self._mark, "cores": device.cores})
        # `runpy` keeps this package's folders off sys.path, where they would shadow other modules.
        script = f"import runpy; runpy.run_path({str(Path(__file__).with_name('worker.py'))!r}, run_name='__main__')"
        with log.open("ab") as errors:
            self._process = subprocess.Popen(
                [python, "-u", "-c", script, settings],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
                cwd=folder,
                env={**os.environ, **device.variables(), **variables, self._mark: "1"},
                start_new_session=True,
            )
        self.pid = self._process.pid
        self.tainted = False  # an unforeseen error may have left its CUDA context or its models unusable
        self._unread = b""

    def is_usable(self) -> bool:
        return not self.tainted and self._process.poll() is None

    def call(self, function: str, arguments: dict[str, Any], log: Path, stall_seconds: float) -> Any:
        assert self._process.stdin
        request = json.dumps({"function": function, "arguments": arguments, "log": str(log)})
        with contextlib.suppress(BrokenPipeError):  # reading then finds out how it died
            self._process.stdin.write(request.encode() + b"\n")
            self._process.stdin.flush()
        beats, moved_at = None, time.monotonic()
        while "beats" in (reply := self._receive(min(stall_seconds + 2, _SILENCE_SECONDS))):
            if reply["beats"] != beats:
                beats, moved_at = reply["beats"], time.monotonic()
            elif time.monotonic() - moved_at > stall_seconds:
                raise self._lost(f"made no progress for {stall_seconds:g} s (the study's `stall_timeout`)")
        if "error" in reply:
            self.tainted = not reply["expected"]
            raise TaskFailed(reply["error"])
        return reply["result"]

    def _receive(self, seconds: float) -> dict[str, Any]:
        assert self._process.stdout
        with selectors.DefaultSelector() as selector:
            selector.register(self._process.stdout, selectors.EVENT_READ)
            while b"\n" not in self._unread:
                if not selector.select(seconds):
                    raise self._lost(f"did not answer for {seconds:g} s")
                if not (chunk := os.read(self._process.stdout.fileno(), 1 << 20)):
                    raise self._lost(f"died ({_describe(self._process.wait())})")
                self._unread += chunk
        line, _, self._unread = self._unread.partition(b"\n")
        return json.loads(line)

    def _lost(self, how: str) -> WorkerLost:
        self.kill()
        return WorkerLost(f"The worker {how}.")

    def kill(self) -> None:
        """End it and all that it started. Any thread may call this."""
        if self._process.returncode is None:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self.pid, signal.SIGKILL)
        processes.kill_marked(self._mark)

    def close(self) -> None:
        """Kill it and wait until it has released its GPU memory."""
        self.kill()
        with contextlib.suppress(BrokenPipeError), self._process:
            pass


def _describe(status: int) -> str:
    if status >= 0:
        return f"exit status {status}"
    return signal.Signals(-status).name + (", perhaps for lack of memory" if -status == signal.SIGKILL else "")
