"""Ending a family of processes, those that left its session or lost their parent included.

A family is marked by an environment variable, which every descendant inherits.
"""

import contextlib
import os
import signal
import uuid
from pathlib import Path


def new_mark() -> str:
    """The name of a variable to set in the environment of a family's first process."""
    return mark_for(uuid.uuid4().hex)


def mark_for(name: str) -> str:
    """A mark that another process can work out again."""
    return f"VSR_SHOOTOUT_FAMILY_{uuid.uuid5(uuid.NAMESPACE_URL, name).hex}"


def kill_marked(mark: str) -> None:
    """Kill every other process that carries `mark`. Needs /proc; elsewhere the caller's process group must do."""
    killed = {os.getpid()}
    # A process may fork while we look, so look until nothing new turns up.
    while found := _marked(mark) - killed:
        for pid in found:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        killed |= found


def _marked(mark: str) -> set[int]:
    found = set()
    for environment in Path("/proc").glob("[0-9]*/environ"):
        with contextlib.suppress(OSError):
            if f"{mark}=".encode() in environment.read_bytes():
                found.add(int(environment.parent.name))
    return found
