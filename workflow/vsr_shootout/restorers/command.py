"""Any upscaler that can be started from a shell."""

import contextlib
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from time import monotonic
from typing import Any

from vsr_shootout import liveness, processes, sources
from vsr_shootout.errors import ShootoutError
from vsr_shootout.layout import safe_id
from vsr_shootout.restorers.contract import Job

_PLACEHOLDER = re.compile(r"(?<!\$)\{(input|output)\}")  # `${input}` is the shell's own variable


@dataclass
class Command:
    template: str
    folder: Path
    timeout: float

    def prepare(self, job: Job) -> None:
        """The command gets a copy, so that a slip in it cannot damage the source or the shared LQ."""
        copy = job.scratch / "input" / (safe_id(job.input.stem) + job.input.suffix)
        copy.parent.mkdir()
        shutil.copyfile(job.input, copy)
        job.input = copy
        (job.scratch / "output").mkdir()

    def restore(self, job: Job) -> Path:
        with _plainly_named(job.scratch) as scratch:
            paths = {"input": scratch / job.input.relative_to(job.scratch), "output": scratch / "output"}
            self._run(_PLACEHOLDER.sub(lambda match: str(paths[match[1]]), self.template))
            return _product(paths["output"]).resolve()

    def _run(self, line: str) -> None:
        print(f"$ {line}", flush=True)
        sys.stderr.flush()
        mark = processes.new_mark()
        shell = subprocess.Popen(
            ["bash", "-c", line],
            cwd=self.folder,
            env={**os.environ, mark: "1"},
            stdin=subprocess.DEVNULL,
            start_new_session=True,
        )
        # `wait(timeout)` polls, and would add up to 50 ms to the timing.
        waiter = threading.Thread(target=shell.wait, daemon=True)
        waiter.start()
        deadline = monotonic() + self.timeout
        try:
            while waiter.is_alive():
                if monotonic() >= deadline:
                    raise ShootoutError(
                        f"The command was stopped after {self.timeout:g} s. If it needs longer, raise its `timeout`."
                    )
                liveness.beat()
                waiter.join(min(1.0, deadline - monotonic()))
        finally:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(shell.pid, signal.SIGKILL)
            processes.kill_marked(mark)
            waiter.join()
        if (status := shell.returncode) != 0:
            ending = f"ended with status {status}" if status > 0 else f"was killed by signal {-status}"
            raise ShootoutError(f"The command {ending}. Its output is in the log. It ran in {self.folder}.")


@contextlib.contextmanager
def _plainly_named(folder: Path) -> Iterator[Path]:
    """A path to `folder` in which no character means anything to a shell.

    Quoting cannot do this job: a placeholder may stand in the user's own quotes, or reach a second shell.
    """
    if shlex.quote(str(folder)) == str(folder):
        yield folder
        return
    with tempfile.TemporaryDirectory(prefix="vsr-shootout-", dir="/tmp") as parent:
        link = Path(parent) / "job"
        link.symlink_to(folder)
        yield link


def _product(output: Path) -> Path:
    """The one video or the folder of frames that the command left in `output`."""
    product = sources.unwrap(output)
    if product.is_file() or sources.listing(product).is_frames:
        return product
    left = sorted(path.name for path in output.glob("*"))[:5]
    raise ShootoutError(
        "The command must fill the folder {output} with frames or with one video, such as {output}/%06d.png or "
        f"{{output}}/out.mp4. It left {', '.join(left) or 'nothing'} there."
    )


def load(options: dict[str, Any], scale: int) -> Command:
    return Command(options["command"], Path(options["folder"]), options["timeout"])
