"""The built-in metrics."""

import re
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from vsr_shootout.catalog.pyiqa_metrics import pyiqa_metrics
from vsr_shootout.records.specs import Family

# The option by which the engine is told to bring each output down to its reference's size first.
DOWNSCALE = "downscale"
# The arithmetic of a network on a GPU; see `metrics.precision`.
PrecisionName = Literal["as_pyiqa", "float32", "split", "tf32", "float16"]

_UNRESTRICTED = "No restriction beyond this project's licence"
PYIQA_LICENCE = "Non-commercial: pyiqa is PolyForm Noncommercial 1.0.0"
_PYIQA_WEIGHTS = "Non-commercial: its weights come from pyiqa, which is PolyForm Noncommercial 1.0.0"


@dataclass(frozen=True)
class Metric:
    """Most fields are those of `records.specs.MetricSpec`."""

    label: str
    definition: str
    driver: str  # a module of `vsr_shootout.metrics`
    higher_is_better: bool
    family: Family
    licence: str = _UNRESTRICTED
    version: int = 1
    options: dict[str, Any] = field(default_factory=dict)
    is_video: bool = False
    parts: tuple[str, ...] = ()
    weights: tuple[str, ...] = ()
    packages: tuple[str, ...] = ("torch",)
    takes_precision: bool = False

    @property
    def needs_reference(self) -> bool:
        return self.family != "no_reference"


def downscaled(metric: Metric) -> Metric:
    """A full-reference `metric` as a measure of how far an output strays from its source."""
    return replace(
        metric,
        label=f"Downsample {metric.label}",
        definition=f"The output is area-downscaled to the source's size and compared with it. {metric.definition}",
        family="source_consistency",
        options={**metric.options, DOWNSCALE: "area"},
    )


def _network(label: str, definition: str, driver: str, *weights: str, **facts: Any) -> Metric:
    packages = ("torch", "safetensors")
    return Metric(label, definition, driver, weights=weights, packages=packages, takes_precision=True, **facts)


def _distance(label: str, definition: str, driver: str, *weights: str, heads: str, **facts: Any) -> Metric:
    licence = f"Its weights are {heads}, on a BSD-3-Clause backbone trained on ImageNet"
    return _network(
        label, definition, driver, *weights, higher_is_better=False, family="fidelity", licence=licence, **facts
    )


def _lpips(label: str, network: str, net: str, *weights: str) -> Metric:
    definition = f"LPIPS 0.1 on {network} features, at full size."
    return _distance(label, definition, "lpips", *weights, heads="BSD-2-Clause", options={"net": net})


def _blind(label: str, definition: str, driver: str, weights: str, licence: str = _PYIQA_WEIGHTS) -> Metric:
    return _network(label, definition, driver, weights, higher_is_better=True, family="no_reference", licence=licence)


def _vmaf(label: str, model: str) -> Metric:
    definition = f"libvmaf's model {model} on 8-bit BT.601 studio-range Y, at the frames' own size; mean over frames."
    return Metric(
        label,
        definition,
        "vmaf",
        higher_is_better=True,
        family="fidelity",
        licence="libvmaf is BSD-2-Clause-Patent",
        options={"model": model},
        is_video=True,
        packages=(),
    )


_Y = "BT.601 studio-range Y, unrounded"
_PSNR = "PSNR in dB of each frame on {}, peak 255, capped at 100 dB; mean over frames."
_SSIM = "Wang's SSIM on {}: Gaussian 11x11, sigma 1.5, no padding, no clamp."
_LPIPS = _lpips("LPIPS", "AlexNet", "alex", "alexnet", "lpips_alex")

METRICS: dict[str, Metric] = {
    "psnr": Metric("PSNR-RGB", _PSNR.format("RGB"), "psnr", True, "fidelity", options={"channels": "rgb"}),
    "psnr_y": Metric("PSNR-Y", _PSNR.format(_Y), "psnr", True, "fidelity", options={"channels": "y"}),
    "ssim": Metric(
        "SSIM-RGB", _SSIM.format("R, G and B, averaged"), "ssim", True, "fidelity", options={"channels": "rgb"}
    ),
    "ssim_y": Metric("SSIM-Y", _SSIM.format(_Y), "ssim", True, "fidelity", options={"channels": "y"}),
    "lpips": _LPIPS,
    "lpips_vgg": _lpips("LPIPS-VGG", "VGG16", "vgg", "vgg16", "lpips_vgg"),
    "dists": _distance(
        "DISTS",
        "DISTS: structure and texture distance on VGG16 features, at full size.",
        "dists",
        "vgg16",
        "dists",
        heads="MIT",
    ),
    "musiq": _blind("MUSIQ", "MUSIQ trained on KonIQ-10k, at full size and two smaller scales.", "musiq", "musiq"),
    "clipiqa": _blind(
        "CLIP-IQA",
        "CLIP-IQA on CLIP RN50 at full size, mean over five pairs of prompts.",
        "clipiqa",
        "clip_rn50",
        "CLIP's weights are MIT",
    ),
    "maniqa": _blind("MANIQA", "MANIQA trained on KonIQ-10k, mean over 20 fixed 224 px crops.", "maniqa", "maniqa"),
    "niqe": Metric(
        "NIQE",
        "NIQE as in pyiqa 0.1.16: rounded full-range Y, 96 px blocks, two scales.",
        "niqe",
        higher_is_better=False,
        family="no_reference",
        licence=_PYIQA_WEIGHTS,
        weights=("niqe",),
        packages=("torch", "scipy"),
    ),
    "dover": Metric(
        "DOVER",
        "The official DOVER on its val-l1080p views, seeded per clip, resized without antialiasing. "
        "The value is its fusion in 0..1; the parts are the raw outputs of its two heads.",
        "dover",
        higher_is_better=True,
        family="no_reference",
        licence="Non-commercial: DOVER is under the S-Lab License 1.0",
        is_video=True,
        parts=("technical", "aesthetic"),
        weights=("dover",),
        packages=("torch", "torchvision", "safetensors", "timm", "einops", "yaml"),
    ),
    "dslpips": downscaled(_LPIPS),
    "vmaf": _vmaf("VMAF", "vmaf_v0.6.1"),
    "vmaf_neg": _vmaf("VMAF-NEG", "vmaf_v0.6.1neg"),
    "flicker": Metric(
        "Flicker",
        "Mean absolute error, in 8-bit RGB levels, of the output's frame-to-frame change against the reference's.",
        "flicker",
        higher_is_better=False,
        family="temporal",
        is_video=True,
        packages=(),
    ),
    "tof": Metric(
        "tOF",
        "TecoGAN's tOF: mean length in pixels of the difference between the output's and the reference's Farneback "
        "flow, without the border and two frames at each end.",
        "tof",
        higher_is_better=False,
        family="temporal",
        is_video=True,
        packages=("cv2",),
    ),
}

# As other tools' tables spell them, without punctuation.
_OTHER_DIRECTIONS = {
    "psnrrgb": True,
    "ssimrgb": True,
    "lpipsalex": False,
    "downsamplelpips": False,
    "doveroverall": True,
    "erqa": True,
    "fastvqa": True,
    "fastervqa": True,
    "cover": True,
    "cvvdp": True,
    "ssimulacra2": True,
    "ewarp": False,
    "tlp": False,
}


def direction(name: str) -> bool | None:
    """Whether higher is better in a column called `name`, whatever its case and punctuation. None if unknown."""
    known = {other: facts.higher_is_better for other, facts in pyiqa_metrics().items()} | _OTHER_DIRECTIONS
    for ours, metric in METRICS.items():
        known |= dict.fromkeys([ours, *(f"{ours}_{part}" for part in metric.parts)], metric.higher_is_better)
    return {_bare(other): higher for other, higher in known.items()}.get(_bare(name))


def _bare(name: str) -> str:
    return re.sub(r"[^a-z0-9]", "", name.lower())
