import os
import subprocess
import sys

import pytest

from vsr_shootout.restorers import meter
from vsr_shootout.restorers import run as runner

pytestmark = pytest.mark.skipif(not os.access("/proc/self/schedstat", os.R_OK), reason="needs Linux's /proc")


@pytest.mark.parametrize(
    ("busy", "ours", "queued", "wait"),
    [
        pytest.param(40, 40, 300, 0, id="our own threads queue on a quiet machine"),
        pytest.param(40, 10, 0, 0, id="others use only the cores that we leave idle"),
        pytest.param(40, 20, 20, 5, id="as many other threads as ours"),
        pytest.param(40, 4, 6, 6, id="our one thread among many"),
    ],
)
def test_only_time_taken_by_others_counts_as_waiting(monkeypatch, busy, ours, queued, wait):
    """Ten seconds on four cores."""
    readings = iter([(0, 0, 0, 0), (busy, ours, ours, queued)])
    monkeypatch.setattr(meter.Meter, "_counters", lambda self: next(readings))
    monkeypatch.setattr(meter.hardware, "cores", lambda: [0, 1, 2, 3])
    with meter.Meter() as measured:
        pass
    assert measured.cpu_wait_seconds == wait
    assert bool(runner._spoiled({"cpu_wait_seconds": wait, "seconds": 10})) == (wait > 0)


def test_a_command_that_shares_its_core_gets_a_warning(run, video):
    source, cores = video(), os.sched_getaffinity(0)
    work = "import time; held = b'x' * 2**28\nwhile time.process_time() < 0.8: pass"
    # A shell in between, which ends at once: the rival is then none of our descendants.
    rival = f"timeout 30 {sys.executable} -c 'while True: pass' >/dev/null & echo $!"
    os.sched_setaffinity(0, {max(cores)})
    pid = int(subprocess.run(rival, shell=True, stdout=subprocess.PIPE, check=True).stdout)
    try:
        result = run(source, {"type": "command", "command": f'{sys.executable} -c "{work}"; cp {{input}} {{output}}'})
    finally:
        os.kill(pid, 15)
        os.sched_setaffinity(0, cores)
    assert [(finding["severity"], finding["code"]) for finding in result.record["findings"]] == [
        ("warn", "cpu_contention")
    ]
    assert result.runtime["peak_ram_gib"] == pytest.approx(0.27, abs=0.05)
