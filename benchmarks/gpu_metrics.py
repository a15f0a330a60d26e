"""Check every frame driver against plain pyiqa on a CUDA device, and time both. Downloads nothing.

    python benchmarks/gpu_metrics.py [--metrics lpips dists] [--precisions float32 float16] [--device cpu --quick]

pyiqa convolves in TF32 on a GPU, so it strays from its own CPU scores. Both sides are therefore also held against an
exact score: pyiqa's network in strict float32, pyiqa on the CPU for NIQE, and scikit-image for SSIM (which pyiqa rounds
and clamps). A driver passes if it is within 1e-4 of that, or, PSNR and SSIM aside, within twice pyiqa's own deviation.

Times are per output frame, for six methods, with the frames already on the device. The exit status is 1 on a mismatch.
"""

import argparse
import io
import logging
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import skimage
import torch
from PIL import Image, ImageFilter
from skimage.color import rgb2ycbcr
from skimage.metrics import structural_similarity
from torch.nn import functional

ROOT = Path(__file__).resolve().parents[1]
sys.path[:0] = [str(ROOT / "workflow"), str(ROOT / "tests")]

from support.standin_weights import CLASSICAL, plain_pyiqa, random_weights  # noqa: E402
from vsr_shootout import loading  # noqa: E402
from vsr_shootout.catalog.metrics import DOWNSCALE, METRICS  # noqa: E402
from vsr_shootout.metrics.contract import Setup, unit_range  # noqa: E402
from vsr_shootout.metrics.precision import FLOAT32, PRECISIONS  # noqa: E402
from vsr_shootout.weights.locate import local_file  # noqa: E402
from vsr_shootout.weights.obtain import obtain  # noqa: E402

PHOTOS = Path(skimage.__file__).parent / "data"
TOLERANCE = 1e-4
CHECKED_FRAMES = 2
NETWORKS = ["lpips", "lpips_vgg", "dslpips", "dists", "clipiqa", "musiq", "maniqa"]
HEADER = ["metric", "size", "weights", "precision", "ours to pyiqa", "ours to exact", "pyiqa to exact"]
HEADER += ["pyiqa ms", "ours ms", "speed-up", "our GiB", "result"]


@dataclass
class Clip:
    """uint8 frames [N, 3, H, W] in channels_last memory."""

    reference: torch.Tensor
    source: torch.Tensor  # half the size
    outputs: list[torch.Tensor]


def make_clip(width, height, frames, device):
    """A pan over four of scikit-image's photographs, and what six simple upscalers make of it."""
    canvas = Image.new("RGB", (width + 2 * frames, height))
    for index, name in enumerate(["astronaut.png", "coffee.png", "motorcycle_left.png", "chelsea.png"]):
        photo = Image.open(PHOTOS / name).resize((canvas.width // 2, height // 2), Image.LANCZOS)
        canvas.paste(photo, (index % 2 * photo.width, index // 2 * photo.height))
    small, jpeg = canvas.reduce(2), io.BytesIO()
    small.save(jpeg, "JPEG", quality=85)
    nearest, bilinear, bicubic = (
        Image.open(jpeg).resize(canvas.size, how) for how in (Image.NEAREST, Image.BILINEAR, Image.BICUBIC)
    )
    noise = np.random.default_rng(0).normal(size=(height, canvas.width, 3))
    noisy = [(np.asarray(canvas) + level * noise).round().clip(0, 255).astype(np.uint8) for level in (2, 8)]

    def pan(image, step=2):
        pixels = torch.from_numpy(np.array(image)).to(device)
        return torch.stack([pixels.narrow(1, step * n, width * step // 2) for n in range(frames)]).permute(0, 3, 1, 2)

    outputs = [nearest, bilinear, bicubic, bicubic.filter(ImageFilter.UnsharpMask()), *noisy]
    return Clip(pan(canvas), pan(small, step=1), [pan(output) for output in outputs])


class Contest:
    """One metric, as our drivers and as pyiqa compute it, on the same weights."""

    def __init__(self, name, device, scratch, quick):
        self.name, self.facts, self.device = name, METRICS[name], device
        found = {key: local_file(key) for key in self.facts.weights}
        self.weights = {
            key: Path(obtain(key)["path"]) if path else random_weights(key, scratch) for key, path in found.items()
        }
        self.origin = "none" if not found else "real" if all(found.values()) else "RANDOM"
        few_crops = quick and name == "maniqa"
        self.options = self.facts.options | ({"crops": 1} if few_crops else {})
        self.plain = plain_pyiqa(name, self.weights, device, **({"test_sample": 1} if few_crops else {}))

    def driver(self, precision):
        options = self.options | ({"precision": precision} if precision else {})
        load = loading.load(f"vsr_shootout.metrics.{self.facts.driver}:load")
        return load(Setup(self.device, self.weights, options))

    def reference(self, clip):
        return clip.source if DOWNSCALE in self.options else clip.reference

    def fitted(self, output, clip):
        if DOWNSCALE not in self.options:
            return output
        return functional.interpolate(unit_range(output), clip.source.shape[2:], mode="area")

    @torch.inference_mode()
    def ours(self, driver, clip, frames):
        """[frames, methods] scores, taken as the engine takes them."""
        scores = []
        batch = frames_per_call(driver, clip)
        for span in (slice(start, min(start + batch, frames)) for start in range(0, frames, batch)):
            features = driver.reference_features(self.reference(clip)[span]) if self.facts.needs_reference else None
            scores.append(torch.stack([driver.score(self.fitted(out[span], clip), features) for out in clip.outputs]))
        return torch.cat(scores, dim=1).T.double().cpu()

    @torch.no_grad()
    def frame_by_frame(self, score, clip, frames):
        """The same from a function of float frames, called as a plain script calls pyiqa."""
        peak = torch.tensor(255.0, device=self.device)  # a GPU divides by a plain number less exactly
        scores = []
        for n in range(frames):
            reference = [self.reference(clip)[n : n + 1].contiguous() / peak] if self.facts.needs_reference else []
            outputs = (self.fitted(output[n : n + 1].contiguous() / peak, clip) for output in clip.outputs)
            scores.append([float(score(output, *reference)) for output in outputs])
        return torch.tensor(scores, dtype=torch.float64)

    def exact(self, clip, frames):
        if self.facts.driver == "ssim":
            return self.frame_by_frame(self.scikit_ssim, clip, 1)  # it is slow
        if self.name == "niqe":
            on_cpu = plain_pyiqa("niqe", self.weights)
            return self.frame_by_frame(lambda frame: on_cpu(frame.cpu()), clip, 1)
        with FLOAT32.applied():
            return self.frame_by_frame(self.plain.net, clip, frames)

    def scikit_ssim(self, *pair):
        images = [frame[0].permute(1, 2, 0).double().cpu().numpy() for frame in pair]
        images = [rgb2ycbcr(image)[..., :1] if self.name == "ssim_y" else image * 255 for image in images]
        return structural_similarity(
            *images, data_range=255, channel_axis=2, gaussian_weights=True, use_sample_covariance=False
        )


def frames_per_call(driver, clip):
    return max(1, driver.batch_pixels // clip.reference.shape[2:].numel())


def timed(run, repeats):
    """The scores and the best milliseconds for each. `run` returns CPU tensors, so the device has finished."""
    seconds = []
    while len(seconds) < repeats and sum(seconds[1:]) < 0.5:
        start = time.perf_counter()
        scores = run()
        seconds.append(time.perf_counter() - start)
    return scores, 1000 * min(seconds) / scores.numel()


def deviation(scores, expected):
    """The largest relative difference over the frames that both have; NaN if a score is."""
    frames = min(len(scores), len(expected))
    return float((scores[:frames] / expected[:frames] - 1).abs().max())


def compare(contest, clips, precisions, repeats):
    """A row of the table for each size and precision."""
    on_gpu = contest.device.type == "cuda"
    drivers = [contest.driver(precision) for precision in (precisions if contest.name in NETWORKS else [None])]
    for clip in clips:
        checked = min(CHECKED_FRAMES, len(clip.reference))
        plain, plain_ms = timed(lambda: contest.frame_by_frame(contest.plain, clip, checked), repeats)  # noqa: B023
        exact = contest.exact(clip, checked)
        noise = deviation(plain, exact)
        allowed = TOLERANCE if contest.name in CLASSICAL else max(TOLERANCE, 2 * noise)
        for driver in drivers:
            frames = min(max(frames_per_call(driver, clip), checked), len(clip.reference))
            if on_gpu:
                torch.cuda.reset_peak_memory_stats()
            held = torch.cuda.memory_allocated() if on_gpu else 0
            ours, our_ms = timed(lambda: contest.ours(driver, clip, frames), repeats)  # noqa: B023
            error = deviation(ours, exact)
            yield [
                contest.name,
                f"{clip.reference.shape[3]}x{clip.reference.shape[2]}",
                contest.origin,
                driver.precision,
                *(f"{figure:.1e}" for figure in (deviation(ours, plain), error, noise)),
                f"{plain_ms:.2f}",
                f"{our_ms:.2f}",
                f"{plain_ms / our_ms:.1f}x",
                f"{(torch.cuda.max_memory_allocated() - held) / 2**30:.1f}" if on_gpu else "",
                "ok" if error <= allowed else "MISMATCH",
            ]


def main():
    names = [*CLASSICAL, "niqe", *NETWORKS]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--metrics", nargs="+", choices=names, default=names)
    parser.add_argument("--precisions", nargs="+", choices=list(PRECISIONS), default=[None], help="not the defaults")
    parser.add_argument("--device", type=torch.device, default="cuda")
    parser.add_argument("--quick", action="store_true", help="one small frame, and one crop for MANIQA")
    arguments = parser.parse_args()
    device = arguments.device
    if device.type == "cuda" and not torch.cuda.is_available():
        sys.exit("torch sees no CUDA device. To try the script without one, pass --device cpu --quick.")
    logging.disable(logging.INFO)

    shapes = [(288, 192, 1)] if arguments.quick else [(1248, 704, 8), (1920, 1056, 8)]
    clips = [make_clip(*shape, device) for shape in shapes]
    print(f"{torch.cuda.get_device_name(device) if device.type == 'cuda' else 'CPU'}, torch {torch.__version__}\n")
    print(f"| {' | '.join(HEADER)} |\n{'|---' * len(HEADER)}|")
    mismatches = set()
    for name in arguments.metrics:
        with tempfile.TemporaryDirectory() as scratch:
            contest = Contest(name, device, scratch, arguments.quick)
            for row in compare(contest, clips, arguments.precisions, 1 if arguments.quick else 4):
                print(f"| {' | '.join(row)} |", flush=True)
                if row[-1] != "ok":
                    mismatches.add(name)
    print("\nRANDOM: the weights are not on this machine, so both sides ran on seeded random ones.")
    if mismatches:
        sys.exit(f"Mismatch in {', '.join(sorted(mismatches))}.")


if __name__ == "__main__":
    main()
