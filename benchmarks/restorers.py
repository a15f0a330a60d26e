"""Official against optimised, side by side, for CDA-VSR and SwiftVR, on random weights. Downloads nothing.

    SWIFTVR_REPO=... CDAVSR_REPO=... python benchmarks/restorers.py [--device cuda] [--quick]

Each variant runs in a process of its own, one after the other, through the workflow's restore step. On a GPU both
networks have their full size; on a CPU SwiftVR's transformer is a tiny one. `png` is a ground-truth dataset, and
`video` a source dataset with `delivery: native`. Random weights make noisy pictures, which are slow to encode, so
the device's own seconds are shown too. The exit status is 1 if a pair disagrees.
"""

import argparse
import contextlib
import multiprocessing
import os
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from unittest.mock import patch

import numpy as np
import skimage.data
import torch

ROOT = Path(__file__).resolve().parents[1]
sys.path[:0] = [str(ROOT / "workflow"), str(ROOT / "tests")]

from support import standin_restorers  # noqa: E402
from vsr_shootout import checkouts  # noqa: E402
from vsr_shootout.layout import DatasetLayout  # noqa: E402
from vsr_shootout.media import encodings  # noqa: E402
from vsr_shootout.media.read import read_frames  # noqa: E402
from vsr_shootout.media.resize import resize  # noqa: E402
from vsr_shootout.media.write import write_video  # noqa: E402
from vsr_shootout.restorers.run import restore  # noqa: E402

# The study's defaults, spelled out because its models need pydantic.
OPTIONS = {
    "cdavsr": {"residual": "magnitude", "motion": "quarter_pel", "reencode_crf": 23, "precision": "auto"},
    "swiftvr": {"clip_len": None, "overlap": 0, "precision": "bf16"},
}
# SwiftVR's 30 random layers in bf16 amplify the difference between compiled and eager rounding.
LEAST_AGREEMENT_DB = {"cdavsr": 45, "swiftvr": 35}
AIMS = {("cdavsr", "cpu"): 2.5, ("cdavsr", "cuda"): 4.6}
DELIVERIES = {"png": ("ground_truth", {}), "video": ("source", {"delivery": "native"})}
# Wan2.2-TI2V-5B, which upstream names as SwiftVR's backbone.
FULL_TRANSFORMER = {
    "num_attention_heads": 24,
    "attention_head_dim": 128,
    "ffn_dim": 14336,
    "num_layers": 30,
    "in_channels": 48,
    "out_channels": 48,
}
FULL_PROMPT = (512, 4096)


def make_clip(path, size, frames):
    """A diagonal pan over a photograph."""
    height, width = size
    photo = resize(skimage.data.astronaut(), (height + frames, width + 2 * frames), "bicubic")
    pan = (np.ascontiguousarray(photo[n : n + height, 2 * n : 2 * n + width]) for n in range(frames))
    write_video(path, pan, 25, encodings.lq(23))
    return {"input": str(path), "frames": frames, "fps": 25, "input_size": size, "output_size": [2 * n for n in size]}


def full_size_transformer(repo):
    """Makes upstream's loader build the transformer on the GPU, which spares a file of 20 GB."""
    checkouts.make_importable(Path(repo))
    from swiftvr.models import WanTransformer3DModel

    def build(*_, **__):
        torch.manual_seed(0)
        with torch.device("cuda"):
            return WanTransformer3DModel(**FULL_TRANSFORMER)

    return patch.object(WanTransformer3DModel, "from_pretrained", build)


def measure(family, options, prepared, folder, repeats, full_size):
    """One variant's best Runtime for each delivery, its compile seconds, and the frames for the comparison."""

    def run(delivery, **changes):
        kind, dataset_options = DELIVERIES[delivery]
        dataset = {"name": kind, "id": kind, "root": str(folder / kind), "kind": kind, "scale": 2}
        name = "-".join([family, options["variant"], *changes])
        method = {"name": name, "id": name, "type": family, "options": options | changes}
        record = restore(dataset | {"options": dataset_options}, {"name": "pan", "id": "pan"}, method, prepared)
        for finding in record["findings"]:
            print(f"  {name}: {finding['message']}", file=sys.stderr)
        return record["runtime"], DatasetLayout(folder / kind).locate(record["path"])

    is_swiftvr = family == "swiftvr"
    built = full_size_transformer(options["repo"]) if is_swiftvr and full_size else contextlib.nullcontext()
    with built, contextlib.redirect_stdout(None):
        runs = {delivery: [run(delivery) for _ in range(repeats)] for delivery in DELIVERIES}
        first, frames = runs["png"][0]
        if is_swiftvr and options["variant"] == "official":
            _, frames = run("png", clip_len=4)  # the transformer attends within a chunk, so compare like chunks
    best = {key: min((runtime for runtime, _ in done), key=lambda r: r["seconds"]) for key, done in runs.items()}
    return best, first["compile_seconds"], frames


def in_own_process(function, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(function, *arguments).result()


def worst_psnr(first, second):
    pairs = zip(read_frames(first), read_frames(second), strict=True)
    error = max(np.mean(np.square(a.astype(np.float32) - b)) for a, b in pairs)
    return 10 * np.log10(255**2 / error) if error else float("inf")


def compare(family, repo, arguments, folder):
    """Print one family's table. True if its variants agree."""
    on_gpu = arguments.device == "cuda"
    if family == "cdavsr":
        checkpoint = standin_restorers.cdavsr_checkpoint(folder)
    else:
        shape = {"prompt_shape": FULL_PROMPT} if on_gpu else {}
        checkpoint = standin_restorers.swiftvr_checkpoint(Path(repo), folder / "swiftvr", **shape)
    prepared = make_clip(folder / "pan.mp4", arguments.size, arguments.frames)
    height, width = arguments.size
    print(f"\n{family}: {arguments.frames} frames of {width}x{height}, x2, best of {arguments.repeats}")
    print("variant    output  seconds     fps  decode  device  encode  compile  VRAM GiB  RAM GiB", flush=True)

    results = []
    for variant in ("official", "optimised"):
        options = OPTIONS[family] | {"variant": variant, "repo": repo, "checkpoint": str(checkpoint), "compile": True}
        best, compiling, frames = in_own_process(measure, family, options, prepared, folder, arguments.repeats, on_gpu)
        results.append((best, frames))
        for delivery, r in best.items():
            parts = "".join(f"{r[f'{part}_seconds']:8.2f}" for part in ("decode", "device", "encode"))
            vram, ram = ("-" if r[key] is None else f"{r[key]:.2f}" for key in ("peak_vram_gib", "peak_ram_gib"))
            speed = f"{r['seconds']:9.2f}{r['frames'] / r['seconds']:8.2f}"
            print(f"{variant:11}{delivery:6}{speed}{parts}{compiling:9.1f}{vram:>10}{ram:>9}", flush=True)

    (official, theirs), (optimised, ours) = results
    aim = AIMS.get((family, arguments.device))
    for delivery in DELIVERIES:
        whole, device = (official[delivery][key] / optimised[delivery][key] for key in ("seconds", "device_seconds"))
        verdict = f"; aim {aim}x {'met' if whole >= aim else 'MISSED'}" if aim else ""
        print(f"speed-up, {delivery}: {whole:.2f}x (device alone {device:.2f}x){verdict}")
    agreement, least = worst_psnr(theirs, ours), LEAST_AGREEMENT_DB[family]
    print(f"agreement of the worst frame: {agreement:.1f} dB{'' if agreement >= least else f', BELOW {least}'}")
    r = optimised["png"]
    gpu = f"{r['gpu']}, driver {r['driver']}, " if on_gpu else ""
    print(f"{gpu}{r['cpu']}, torch {r['torch']}; upstream {official['png']['revision']}; {r['details']}", flush=True)
    return agreement >= least


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--families", nargs="+", choices=list(OPTIONS), default=list(OPTIONS))
    parser.add_argument("--size", type=int, nargs=2, metavar=("HEIGHT", "WIDTH"), help="of the input")
    parser.add_argument("--frames", type=int, help="4k + 1, or SwiftVR's official variant drops some")
    parser.add_argument("--repeats", type=int)
    parser.add_argument("--quick", action="store_true", help="only shows that everything runs")
    arguments = parser.parse_args()
    usual = ([768, 1344], 73, 1) if arguments.device == "cuda" else ([96, 160], 49, 3)
    for name, value in zip(("size", "frames", "repeats"), ([32, 48], 13, 1) if arguments.quick else usual, strict=True):
        setattr(arguments, name, getattr(arguments, name) or value)
    if arguments.frames % 4 != 1:
        parser.error("--frames must be 4k + 1")
    if arguments.device == "cpu":
        os.environ["CUDA_VISIBLE_DEVICES"] = ""
    elif not torch.cuda.is_available():
        sys.exit("There is no CUDA device. Use --device cpu.")

    agreed = []
    for family in arguments.families:
        variable = f"{family.upper()}_REPO"
        if not Path(os.environ.get(variable) or os.devnull).is_dir():
            print(f"\n{family}: SKIPPED. Set {variable} to the upstream checkout.")
            continue
        with tempfile.TemporaryDirectory() as folder:
            agreed.append(compare(family, str(Path(os.environ[variable]).resolve()), arguments, Path(folder)))
    sys.exit(not all(agreed))


if __name__ == "__main__":
    main()
