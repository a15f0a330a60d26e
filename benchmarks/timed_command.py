"""Time and memory of a whole command."""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

CLI = Path(sys.executable).with_name("vsr-shootout")


def run(*command, watch_memory=False, statuses=(0,)):
    """Wall seconds, and if asked the peak GiB of the command's processes: the sum of each one's own peak."""
    peaks = {}
    with tempfile.TemporaryFile("w+") as log:
        start = time.perf_counter()
        process = psutil.Popen(list(map(str, command)), stdout=log, stderr=subprocess.STDOUT)
        while watch_memory and process.poll() is None:
            with suppress(psutil.Error, OSError, IndexError):
                for member in [process, *process.children(recursive=True)]:
                    status = Path(f"/proc/{member.pid}/status").read_text()
                    peaks[member.pid] = int(status.split("VmHWM:")[1].split()[0])
            time.sleep(0.1)
        if process.wait() not in statuses:
            log.seek(0)
            sys.exit(log.read())
        return time.perf_counter() - start, sum(peaks.values()) / 2**20
