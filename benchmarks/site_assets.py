"""The cost of the viewer's pictures against that of scoring, side by side on one clip of each kind of dataset.

    python benchmarks/site_assets.py VIDEO [--quick]

The clip is brought to the sizes of the example study, and models are loaded before the clock starts. Scoring uses the
GPU if there is one. The aim is a tenth.
"""

import argparse
import sys
import tempfile
from functools import partial
from pathlib import Path
from time import perf_counter

from pydantic import TypeAdapter

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from support.checked_clips import PreparedClip, named
from support.footage import real_frames, save
from vsr_shootout.config.metrics import MetricEntry
from vsr_shootout.config.site import Site
from vsr_shootout.integrity.sampling import evenly_spaced
from vsr_shootout.metrics.engine import score_clip
from vsr_shootout.restorers.run import restore
from vsr_shootout.site.assets import clip_assets, output_assets
from vsr_shootout.weights.obtain import obtain

NO_REFERENCE = ["musiq", "clipiqa", "maniqa", "niqe"]
# By kind: the clip's frames and size, and the metrics.
CASES = {
    "ground_truth": (32, (704, 1248), ["psnr", "psnr_y", "ssim", "ssim_y", "lpips", "dists", *NO_REFERENCE]),
    "source": (120, (768, 1344), [*NO_REFERENCE, "dslpips"]),
}
QUICK_CASES = {
    "ground_truth": (12, (256, 448), ["psnr", "ssim", "lpips", "niqe"]),
    "source": (24, (192, 336), ["niqe", "dslpips"]),
}
FILTERS = ["nearest", "bicubic", "lanczos"]


def measure(folder, kind, frames, metric_names):
    """Seconds for the pictures, and for scoring."""
    clip = PreparedClip(folder, save(folder / ("clip.mp4" if kind == "source" else "clip"), frames), kind)
    shared, options = (clip.dataset, clip.named), Site().model_dump()
    outputs, pictures = {}, [partial(clip_assets, *shared, clip.record, options)]
    for name in FILTERS:
        method = {**named(name), "type": "resize", "options": {"filter": name}}
        inspected = clip.inspect(clip.layout.locate(restore(*shared, method, clip.record)["path"]))
        outputs[name] = named(name) | inspected
        pictures.append(partial(output_assets, *shared, method, clip.record, inspected, options))

    metrics = [TypeAdapter(MetricEntry).validate_python(name).spec() for name in metric_names]
    weights = {name: obtain(name) for metric in metrics for name in metric["weights"]}
    cells = [{"method": method, "metric": metric} for method in outputs for metric in metrics]

    def score(count):
        sampled = evenly_spaced(count, clip.dataset["options"].get("frames"))
        entry = {**clip.named, "prepared": clip.record, "outputs": outputs, "frames": count, "sampled_frames": sampled}
        for cell in score_clip(clip.dataset, entry, cells, weights):
            if "error" in cell:
                sys.exit(cell["error"])

    score(1)
    return sum(map(seconds_of, pictures)), seconds_of(partial(score, len(frames)))


def seconds_of(work):
    start = perf_counter()
    work()
    return perf_counter() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("video", type=Path, help="real footage of 120 frames or more")
    parser.add_argument("--quick", action="store_true", help="small clips and light metrics, for a CPU")
    arguments = parser.parse_args()
    for kind, (count, size, metrics) in (QUICK_CASES if arguments.quick else CASES).items():
        with tempfile.TemporaryDirectory() as folder:
            pictures, scoring = measure(Path(folder), kind, real_frames(arguments.video, count, size), metrics)
        print(f"{kind}: pictures {pictures:.2f} s, scoring {scoring:.2f} s, ratio {pictures / scoring:.3f}")


if __name__ == "__main__":
    main()
