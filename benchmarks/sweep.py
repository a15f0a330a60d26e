"""Every interface and every step on real frames, small and large; and how time and memory grow.

python benchmarks/sweep.py [commands] [steps] [growth] [--data FOLDER]

Steps' seconds are summed from the run's timeline, so they are lane time: on two lanes they add up to twice the run.
"""

import argparse
import shutil
import sys
import tempfile
from collections import Counter
from itertools import cycle, islice
from pathlib import Path

from timed_command import CLI, run

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from support.footage import real_frames, save
from support.project import BICUBIC, NEAREST, REPO, Project, command, read_csv
from support.simulation import read_lines

CLASSICAL = ["psnr", "psnr_y", "ssim", "ssim_y"]


def make_study(folder, data, size, clips, frames, kind="ground_truth", **study):
    """`size` is that of the outputs."""
    size = size if kind == "ground_truth" else (size[0] // 2, size[1] // 2)
    videos = cycle([data / "clips/bikes.mp4", data / "clips/bigbuckbunny.mp4"])
    for index, video in enumerate(islice(videos, clips)):
        name = f"{index}.mp4" if kind == "source" else str(index)
        save(folder / "clips" / name, real_frames(video, frames, size, start=index % 10))
    datasets = {"sweep": {"kind": kind, "path": "clips"}}
    methods = {"nearest": NEAREST, "bicubic": BICUBIC}
    project = Project(folder, {"datasets": datasets, "methods": methods, "metrics": CLASSICAL, **study})
    project.save()
    return project


def commands(folder, data):
    project = make_study(folder, data, (192, 320), clips=2, frames=12, decision={"metric": "psnr", "margin": 9})
    study, results = project.file, project.results
    outputs = [results / "sweep/outputs/0" / method for method in ("nearest", "bicubic")]
    snakemake = [CLI.with_name("snakemake"), "--configfile", study, "-s", REPO / "Snakefile", "--directory", folder]
    table = [data / "viewers/avt_vqdb_uhd_1_vsr.csv", "--score", "mos", "--group", "source", "--output", folder / "a"]
    compare = ["compare", "--reference", folder / "clips/0", *outputs, "--metrics", "psnr", "--results", folder / "c"]
    lines = {
        "--help": [CLI, "--help"],
        "list": [CLI, "list"],
        "init": [CLI, "init", folder / "new.yaml"],
        "check": [CLI, "check", study],
        "run -n": [CLI, "run", study, "-n"],
        "run": [CLI, "run", study],
        "run, nothing to do": [CLI, "run", study],
        "snakemake, nothing to do": snakemake,
        "snakemake -F": [*snakemake, "-F"],
        "compare, PSNR": [CLI, *compare],
        "agreement, 216 videos": [CLI, "agreement", *table],
        "api.scores and api.paired": [
            *[sys.executable, "-c"],
            f"from vsr_shootout import api; api.scores({str(results)!r}); api.paired({str(results)!r})",
        ],
    }
    print("Commands, on 2 clips of 12 frames at 320x192")
    for name, line in lines.items():
        print(f"  {name:28}{run(*line)[0]:6.2f} s", flush=True)
    print(f"  {'assert':28}{run(CLI, 'assert', results, 'bicubic', 'nearest', statuses=(0, 1))[0]:6.2f} s")


def lane_seconds(project):
    seconds = Counter()
    for call in read_lines(project.results / "_logs/run.timeline.jsonl"):
        seconds[call["function"].rpartition(":")[2]] += call["end"] - call["start"]
    return seconds


def steps(folder, data):
    methods = {"nearest": NEAREST, "bicubic": BICUBIC, "lanczos": {"type": "resize", "filter": "lanczos"}}
    metrics = {
        "ground_truth": [*CLASSICAL, "vmaf", "flicker", "tof"],
        "source": [{"name": "dspsnr", "type": "downscaled", "metric": "psnr"}],
    }
    for size in [(272, 480), (1088, 1920)]:
        for kind, names in metrics.items():
            study = {"methods": {**methods, "command": command()}, "metrics": names}
            project = make_study(folder / kind, data, size, 2, 12, kind, **study)
            total, _ = run(CLI, "run", project.file)
            print(f"{kind}, {size[1]}x{size[0]}, 2 clips of 12 frames, 4 methods: {total:.1f} s")
            print("  steps, s:", ", ".join(f"{name} {seconds:.2f}" for name, seconds in lane_seconds(project).items()))
            by_method = Counter()
            for row in read_csv(project.results / "sweep/runtime.csv"):
                by_method[row["method"]] += 1000 * float(row["seconds"]) / 24
            print("  methods, ms a frame:", ", ".join(f"{name} {ms:.0f}" for name, ms in by_method.items()), flush=True)
            for name in names if kind == "ground_truth" else []:
                run(CLI, "run", project.file, "-R", f"score_{name}")
                print(f"  {name} alone, with start-up and decoding: {lane_seconds(project)['score_clip']:.2f} s")
            shutil.rmtree(folder / kind)


def growth(folder, data):
    print("Growth, with two methods and the four classical metrics")
    for size, clips, frames in [((360, 640), 4, 12), ((360, 640), 40, 12), ((360, 640), 4, 120), ((2160, 3840), 1, 12)]:
        project = make_study(folder / "study", data, size, clips, frames)
        seconds, peak = run(CLI, "run", project.file, watch_memory=True)
        print(
            f"  {size[1]}x{size[0]}, {clips} clips of {frames} frames: {seconds:.1f} s, peak {peak:.2f} GiB", flush=True
        )
        shutil.rmtree(folder / "study")


def main():
    parts = {part.__name__: part for part in (commands, steps, growth)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", help="default: all")
    parser.add_argument("--data", type=Path, default=REPO.parent / "shared/data", help="holds clips/ and viewers/")
    options = parser.parse_args()
    for name in options.parts or parts:
        with tempfile.TemporaryDirectory() as folder:
            parts[name](Path(folder), options.data)


if __name__ == "__main__":
    main()
