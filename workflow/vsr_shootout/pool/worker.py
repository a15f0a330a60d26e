"""A worker process. It needs only the standard library, so it runs in any environment.

Started as `python worker.py SETTINGS`. Requests come on stdin and replies go to stdout, one JSON object a line.
It ends, with all that it started, as soon as stdin closes: a killed pool leaves nothing behind.
"""

import contextlib
import faulthandler
import importlib.util
import json
import os
import queue
import signal
import sys
import threading
import time
import traceback
from pathlib import Path
from typing import Any, TextIO

PULSE_SECONDS = 1.0


def _import_package() -> None:
    """Import vsr_shootout alone: its parent folder may be another environment's site-packages."""
    package = Path(__file__).resolve().parents[1]
    spec = importlib.util.spec_from_file_location("vsr_shootout", package / "__init__.py")
    assert spec is not None and spec.loader is not None
    sys.modules["vsr_shootout"] = importlib.util.module_from_spec(spec)


class _Server:
    def __init__(self, mark: str) -> None:
        self._mark = mark
        # Whatever a task prints or reads must not touch the protocol's pipes.
        self._requests: TextIO = os.fdopen(os.dup(0), encoding="utf-8")
        self._replies: TextIO = os.fdopen(os.dup(1), "w", encoding="utf-8")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        self._sending = threading.Lock()
        self._inbox: queue.SimpleQueue[dict[str, Any]] = queue.SimpleQueue()
        self._busy = threading.Event()

    def serve(self) -> None:
        threading.Thread(target=self._listen, daemon=True).start()
        threading.Thread(target=self._pulse, daemon=True).start()
        while True:
            request = self._inbox.get()
            self._busy.set()
            reply = self._answer(request)
            self._busy.clear()
            self._send(reply)

    def _answer(self, request: dict[str, Any]) -> str:
        from vsr_shootout.errors import ShootoutError
        from vsr_shootout.loading import load

        try:
            with Path(request["log"]).open("ab") as log:
                os.dup2(log.fileno(), 1)
                os.dup2(log.fileno(), 2)
            return json.dumps({"result": load(request["function"])(**request["arguments"])}, allow_nan=False)
        except (Exception, SystemExit) as error:
            expected = isinstance(error, ShootoutError)
            with contextlib.suppress(OSError):  # the error may be that the disk is full
                traceback.print_exc()
            message = str(error) if expected else f"{type(error).__name__}: {error}"
            return json.dumps({"error": message, "expected": expected})

    def _send(self, line: str) -> None:
        with self._sending:
            print(line, file=self._replies, flush=True)

    def _listen(self) -> None:
        from vsr_shootout.processes import kill_marked

        try:
            for line in self._requests:
                self._inbox.put(json.loads(line))
        finally:
            kill_marked(self._mark)
            os.killpg(0, signal.SIGKILL)

    def _pulse(self) -> None:
        from vsr_shootout import liveness

        while self._busy.wait():
            time.sleep(PULSE_SECONDS)
            if self._busy.is_set():
                self._send(json.dumps({"beats": liveness.beats}))


if __name__ == "__main__":
    settings = json.loads(sys.argv[1])
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, settings["cores"])
    faulthandler.enable()
    _import_package()
    _Server(settings["mark"]).serve()
