"""The whole `vsr-shootout run` command against a plain pyiqa loop, on six methods and real frames; and peak memory.

    python benchmarks/scoring.py [CASE ...] [--quick] [--clip VIDEO]

A case is SET:WIDTHxHEIGHT:FRAMES, with SET one of
    fidelity   psnr, psnr_y, ssim, ssim_y, lpips, dists, niqe
    all        those, musiq, clipiqa and maniqa (on two cores MANIQA alone takes up to 25 minutes a frame, at any size)
    source     musiq, clipiqa, niqe and dslpips, on a source dataset
    length     peak memory of the four classical metrics, LPIPS and NIQE, for FRAMES and for ten times as many
    dists      peak memory of DISTS

Both sides are timed from the start of their process to its end, so ours includes Snakemake, the integrity gate, the
statistics and the site. A single metric's times are without start-up, and with decoding. Weights that are not on this
machine are replaced by random ones on both sides. The exit status is 1 if the two sides' scores disagree.
"""

import argparse
import json
import sys
import tempfile
import time
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path

import numpy as np
from timed_command import CLI, run

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "tests"))

from support.scoring import blurred, entry, noisy  # noqa: E402
from support.standin_weights import CLASSICAL, random_weights  # noqa: E402
from vsr_shootout import hardware  # noqa: E402
from vsr_shootout.catalog.metrics import METRICS  # noqa: E402
from vsr_shootout.layout import Layout  # noqa: E402
from vsr_shootout.media.read import read_frames  # noqa: E402
from vsr_shootout.media.resize import resize  # noqa: E402
from vsr_shootout.media.write import write_frames  # noqa: E402
from vsr_shootout.metrics.engine import score_clip  # noqa: E402
from vsr_shootout.metrics.scoring.drivers import driver_for  # noqa: E402
from vsr_shootout.records import store  # noqa: E402
from vsr_shootout.weights.locate import local_file  # noqa: E402

SETS = {
    "fidelity": [*CLASSICAL, "lpips", "dists", "niqe"],
    "all": [*CLASSICAL, "lpips", "dists", "niqe", "musiq", "clipiqa", "maniqa"],
    "source": ["musiq", "clipiqa", "niqe", "dslpips"],
    "length": [*CLASSICAL, "lpips", "niqe"],
    "dists": ["dists"],
}
DEFAULT = ["fidelity:416x256:12", "fidelity:1248x704:1", "source:416x256:12", "source:1248x704:4"]
DEFAULT += ["length:416x256:8", "dists:1920x1056:1"]
QUICK = ["fidelity:192x192:1", "source:192x192:1", "length:192x192:1"]
# pyiqa's SSIM rounds Y and clamps, which ours does not; on a GPU its convolutions are TF32.
TOLERANCE, LOOSE_TOLERANCE = 1e-4, 5e-3

METHODS = {
    "nearest": lambda small, size: resize(small, size, "nearest"),
    "bicubic": lambda small, size: resize(small, size, "bicubic"),
    "lanczos": lambda small, size: resize(small, size, "lanczos"),
    "soft": lambda small, size: blurred(resize(small, size, "bicubic")),
    "grainy": lambda small, size: noisy(resize(small, size, "lanczos"), 4),
    "banded": lambda small, size: resize(small, size, "bicubic") // 8 * 8 + 4,
}


def make_study(folder, video, name, size, frames):
    """Writes one clip, six precomputed outputs and the study. JSON is YAML, and the baseline reads it too."""
    truth = [resize(frame, size, "lanczos") for frame in read_frames(video, indices=range(20, 20 + frames))]
    small = [resize(frame, np.floor_divide(size, 2).tolist(), "bicubic") for frame in truth]
    (folder / "clips").mkdir(parents=True)
    write_frames(folder / "clips/clip", iter(small if name == "source" else truth))
    for method, upscale in METHODS.items():
        (folder / method).mkdir()
        write_frames(folder / method / "clip", (upscale(frame, size) for frame in small))
    needed = sorted({key for metric in SETS[name] for key in METRICS[metric].weights})
    if missing := [key for key in needed if not local_file(key)]:
        print(f"  random weights: {', '.join(missing)}")
    kind = {"kind": "source", "frames": frames} if name == "source" else {"kind": "ground_truth", "lq": None}
    study = {
        "datasets": {"bench": {"path": str(folder / "clips"), **kind}},
        "methods": {method: {"type": "precomputed", "path": f"{folder / method}/{{clip}}"} for method in METHODS},
        "metrics": SETS[name],
        "weights": {key: str(local_file(key) or random_weights(key, folder)) for key in needed},
    }
    (folder / "study.yaml").write_text(json.dumps(study))
    return folder / "study.yaml"


def engine_seconds(results, metric):
    """The engine on that one metric's cells, with its model loaded."""
    layout, spec = results.dataset("bench"), entry(metric).spec()
    (clip,) = store.read(layout.manifest)["clips"]
    weights = {key: store.read(results.weights(key)) for key in spec["weights"]}
    with redirect_stdout(StringIO()):
        driver_for(spec, weights)
    start = time.perf_counter()
    score_clip({"root": str(layout.root)}, clip, [{"method": method, "metric": spec} for method in METHODS], weights)
    return time.perf_counter() - start


def compare(study, per_metric):
    """Prints the times, and says whether the scores agree."""
    results = Layout(study.parent / "results")
    ours, _ = run(CLI, "run", study)
    plain, _ = run(sys.executable, HERE / "plain_pyiqa_loop.py", study, study.with_name("plain.json"))
    print(f"  pyiqa loop {plain:.1f} s, vsr-shootout run {ours:.1f} s: {plain / ours:.2f}x", flush=True)
    baseline, agree = json.loads(study.with_name("plain.json").read_text()), True
    for metric, seconds in baseline["seconds"].items():
        deviation = max(
            abs(store.read(results.dataset("bench").cell("clip", method, metric))["value"] - value)
            / max(abs(value), 1e-3)  # nearest's dslpips is 0
            for method, scored, value in baseline["values"]
            if scored == metric
        )
        is_loose = metric.startswith("ssim") or hardware.torch_device().type == "cuda"
        is_close = deviation <= (LOOSE_TOLERANCE if is_loose else TOLERANCE)
        agree &= is_close
        line = f"    {metric:8} differs by {deviation:.0e}{'' if is_close else ' MISMATCH'}"
        if per_metric:
            theirs, own = seconds + baseline["reading"], engine_seconds(results, metric)
            line += f"; pyiqa {theirs:6.2f} s, engine {own:6.2f} s: {theirs / own:.1f}x"
        print(line, flush=True)
    return agree


def case(text):
    name, size, frames = text.split(":")
    if name not in SETS:
        raise ValueError(name)
    width, height = map(int, size.split("x"))
    return name, (height, width), int(frames)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="*", type=case, help=f"default: {' '.join(DEFAULT)}")
    parser.add_argument("--quick", action="store_true", help="tiny cases, to try the script")
    parser.add_argument("--no-per-metric", action="store_true", help="skip the engine's run on each single metric")
    parser.add_argument("--clip", type=Path, default=HERE.parents[1] / "shared/data/clips/bigbuckbunny.mp4")
    arguments = parser.parse_args()
    if not arguments.clip.is_file():
        parser.error("name a real video of 100 frames or more with --clip")
    print(f"{len(hardware.cores())} cores, scoring on {hardware.torch_device()}")
    agree = True
    for name, size, frames in arguments.cases or map(case, QUICK if arguments.quick else DEFAULT):
        print(f"{name}, {size[1]}x{size[0]}, {frames} frames, {len(METHODS)} methods", flush=True)
        for count in [frames, 10 * frames] if name == "length" else [frames]:
            with tempfile.TemporaryDirectory() as folder:
                study = make_study(Path(folder), arguments.clip, name, size, count)
                if name in ("length", "dists"):
                    _, peak = run(CLI, "run", study, watch_memory=True)
                    print(f"  {count} frames: peak {peak:.2f} GiB", flush=True)
                else:
                    agree &= compare(study, not arguments.no_per_metric)
    sys.exit(not agree)


if __name__ == "__main__":
    main()
