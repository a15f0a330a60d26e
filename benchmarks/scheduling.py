"""What Snakemake and the pool cost, on the eight-GPU study with simulated devices and work that sleeps.

python benchmarks/scheduling.py [--clips 70 700] [--cell-seconds 0.1] [--restore-seconds 0.5]
"""

import argparse
import sys
import tempfile
import threading
import time
from pathlib import Path

import psutil

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from support.simulation import PROFILE, read_lines, simulated_study


def measured(project, *flags):
    """Wall seconds, then CPU seconds and peak MiB of the Snakemake process alone, which holds the pool."""
    start = time.perf_counter()
    process = project.start(*PROFILE, *flags, plain=True)
    text = []
    reader = threading.Thread(target=lambda: text.append(process.stdout.read()))
    reader.start()
    watched, peak = psutil.Process(process.pid), 0
    while watched.status() != psutil.STATUS_ZOMBIE:
        peak = max(peak, watched.memory_info().rss)
        time.sleep(0.05)
    wall, times = time.perf_counter() - start, watched.cpu_times()
    reader.join()
    if process.wait():
        sys.exit(text[0])
    return wall, times.user + times.system, peak / 2**20


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clips", type=int, nargs="+", default=[70, 700])
    parser.add_argument("--cell-seconds", type=float, default=0.1)
    parser.add_argument("--restore-seconds", type=float, default=0.5)
    options = parser.parse_args()
    for clips in options.clips:
        with tempfile.TemporaryDirectory() as folder:
            project = simulated_study(Path(folder), clips, options.restore_seconds, options.cell_seconds)
            dry = measured(project, "-n")[0]
            wall, cpu, memory = measured(project)
            calls = read_lines(project.results / "_logs/run.timeline.jsonl")
            busy = sum(call["end"] - call["start"] for call in calls) / 8
            span = max(call["end"] for call in calls) - min(call["start"] for call in calls)
            cells = len(list(project.results.glob("*/scores/*/*/*.json")))
            print(f"{clips} clips, {cells} cells")
            print(f"  run {wall:.1f} s")
            print(f"  lanes busy {busy / span:.1%} from first task to last, {busy / wall:.1%} of the command")
            print(f"  Snakemake and the pool: {1000 * cpu / cells:.1f} ms of CPU per cell, {memory:.0f} MiB")
            print(f"  dry run {dry:.1f} s; no-op rerun {measured(project)[0]:.1f} s", flush=True)


if __name__ == "__main__":
    main()
