"""Seeded random weights, for tests and timing only, and plain pyiqa metrics built on given weight files."""

import zlib
from contextlib import ExitStack
from math import prod
from pathlib import Path
from unittest import mock

import numpy as np
import torch
from safetensors.torch import save_file
from scipy.io import savemat

from vsr_shootout.weights.shapes import REQUIRED
from vsr_shootout.weights.state import load_state

# Our name for a metric: pyiqa's name, and the weights that it needs.
PYIQA = {
    "lpips": ("lpips", ("alexnet", "lpips_alex")),
    "lpips_vgg": ("lpips-vgg", ("vgg16", "lpips_vgg")),
    "dists": ("dists", ("vgg16", "dists")),
    "clipiqa": ("clipiqa", ("clip_rn50",)),
    "musiq": ("musiq", ("musiq",)),
    "maniqa": ("maniqa", ("maniqa",)),
    "niqe": ("niqe", ("niqe",)),
}
# Likewise pyiqa's name, and the options that bring it closest to our definition.
CLASSICAL = {
    "psnr": ("psnr", {"eps": 0}),
    "psnr_y": ("psnry", {"eps": 0, "color_space": "ycbcr"}),
    "ssim": ("ssimc", {}),
    "ssim_y": ("ssim", {"color_space": "ycbcr"}),
}


def random_weights(name, folder):
    """A file in `folder` that `obtain` accepts as the weights `name` (any but DOVER's). Always the same values."""
    path = Path(folder) / f"random_{name}.{'mat' if name == 'niqe' else 'safetensors'}"
    path.parent.mkdir(parents=True, exist_ok=True)
    if name == "niqe":
        spread = np.random.default_rng(0).normal(0, 0.05, (36, 72))
        savemat(path, {"mu_prisparam": np.abs(spread[:, 0]) * 10, "cov_prisparam": spread @ spread.T})
    else:
        save_file({key: _random_tensor(name, key, shape) for key, shape in REQUIRED[name]().items()}, path)
    return path


def _random_tensor(name, key, shape):
    """Scaled so that the signal neither dies nor explodes on its way through the network."""
    generator = torch.Generator().manual_seed(zlib.crc32(f"{name}/{key}".encode()))
    if key.endswith(("num_batches_tracked", "relative_position_index")):
        return torch.randint(49, shape, generator=generator)
    noise = torch.rand(shape, generator=generator).sub_(0.5).mul_(12**0.5)  # unit variance
    if key.endswith("attn_mask"):
        return (noise > 1) * (1 - torch.eye(16)) * -100
    if name.startswith(("lpips", "dists")):
        return noise.abs() * 0.1
    if key in ("logit_scale", "head.bias", "fc_score.3.bias"):  # keeps scores well away from 0
        return torch.full(shape, 4.0 if key == "logit_scale" else 1.0)
    if len(shape) == 1:
        centre = 0.3 if key.endswith("bn3.weight") else float(key.endswith(("weight", "running_var")))
        noise = centre + 0.1 * noise
    else:
        gain = 2 if name in ("alexnet", "vgg16") or key.startswith("visual.layer") else 1
        if name == "maniqa" and key.endswith(("attn.proj.weight", "fc2.weight", "c_v.weight", "c_q.weight")):
            gain = 0.1  # else its softmax over channels is so sharp that rounding decides the score
        noise *= (gain / prod(shape[1:])) ** 0.5
    return noise.half().float() if name == "clip_rn50" else noise  # pyiqa rounds CLIP's weights to float16


def plain_pyiqa(metric, weights, device="cpu", **options):
    """pyiqa's own metric for our `metric`, on the files `weights` maps names to. Downloads nothing.

    Only where the weights come from is changed: the networks and their forward passes are pyiqa's.
    """
    import pyiqa

    if metric in CLASSICAL:
        return pyiqa.create_metric(CLASSICAL[metric][0], device=torch.device(device), **CLASSICAL[metric][1])
    metric = metric.removeprefix("ds")  # the caller downscales
    pyiqa_name, needed = PYIQA[metric]
    with ExitStack() as patches:

        def replace(target, stand_in):
            patches.enter_context(mock.patch(target, stand_in))

        if metric in ("lpips", "lpips_vgg", "dists"):
            backbone = _torchvision_backbone(needed[0], weights[needed[0]])
            replace(f"torchvision.models.{needed[0]}", lambda **_: backbone)
        if metric == "maniqa":
            import timm

            create_model = timm.create_model
            replace("timm.create_model", lambda name, pretrained: create_model(name, weight_init="skip"))
        if metric == "clipiqa":
            from pyiqa.archs.clip_model import build_model

            replace("pyiqa.archs.clipiqa_arch.load", lambda *_: build_model(load_state(weights["clip_rn50"])).float())
        elif metric == "niqe":
            options["pretrained_model_path"] = str(weights["niqe"])
        else:
            options["pretrained"] = False
        model = pyiqa.create_metric(pyiqa_name, device=torch.device(device), **options)
    if "pretrained" in options:
        heads_only = len(needed) == 2
        unexpected = model.net.load_state_dict(load_state(weights[needed[-1]]), strict=not heads_only).unexpected_keys
        assert not unexpected, unexpected
    return model


def _torchvision_backbone(name, path):
    import torchvision

    with torch.device("meta"):
        backbone = getattr(torchvision.models, name)()
    state = {key.removeprefix("features."): value for key, value in load_state(path).items() if "features." in key}
    backbone.features.to_empty(device="cpu").load_state_dict(state)
    return backbone
