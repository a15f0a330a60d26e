"""LPIPS v0.1 (Zhang et al., 2018): the weighted distance between unit-length deep features."""

from functools import partial

import torch
from torch import Tensor
from torch.nn import functional

from vsr_shootout.errors import ShootoutError
from vsr_shootout.metrics import backbones
from vsr_shootout.metrics.contract import Setup
from vsr_shootout.metrics.layers import Checkpoint, Standardise, undefined
from vsr_shootout.metrics.precision import choose_precision

_SMALLEST_SIDE = {"alex": 31, "vgg": 16}
# LPIPS states these for images in -1..1.
_SHIFT, _SCALE = (-0.030, -0.088, -0.188), (0.458, 0.448, 0.450)


class Lpips:
    def __init__(self, setup: Setup) -> None:
        net = setup.options.get("net", "alex")
        if net not in _SMALLEST_SIDE:
            raise ShootoutError(f"LPIPS has no net '{net}'. Use 'alex' or 'vgg'.")
        self._arithmetic = choose_precision(setup)
        self.precision = self._arithmetic.description
        self.batch_pixels = 2**17 if setup.device.type == "cpu" else {"alex": 2**23, "vgg": 2**21}[net]
        self._smallest_side = _SMALLEST_SIDE[net]
        self.undefined_when = f"a side of them is under {self._smallest_side} px"
        self._standardise = Standardise([(1 + x) / 2 for x in _SHIFT], [x / 2 for x in _SCALE], setup.device)
        if net == "alex":
            self._stages = backbones.alexnet(Checkpoint(setup, "alexnet", self._arithmetic))
        else:
            pool = partial(functional.max_pool2d, kernel_size=2)
            self._stages = backbones.vgg16(Checkpoint(setup, "vgg16", self._arithmetic), pool)
        heads = Checkpoint(setup, f"lpips_{net}")
        self._heads = [heads[f"lin{stage}.model.1.weight"].flatten() for stage in range(5)]

    def reference_features(self, reference: Tensor) -> list[Tensor] | None:
        """Each stage's features at unit length, or None for frames that are too small."""
        if min(reference.shape[2:]) < self._smallest_side:
            return None
        with self._arithmetic.applied():
            stages = backbones.run(self._stages, self._standardise(reference))
            return [stage / _lengths(stage.permute(0, 2, 3, 1)).permute(0, 3, 1, 2) for stage in stages]

    def score(self, output: Tensor, features: list[Tensor] | None) -> Tensor:
        if features is None:
            return undefined(output)
        with self._arithmetic.applied():
            stages = backbones.run(self._stages, self._standardise(output))
            return torch.stack(list(map(_distance, stages, features, self._heads))).sum(0)


def _lengths(pixels: Tensor) -> Tensor:
    return torch.linalg.vector_norm(pixels, dim=-1, keepdim=True, dtype=torch.float32).add_(1e-10)


def _distance(stage: Tensor, unit_reference: Tensor, head: Tensor) -> Tensor:
    sums = [
        backbones.sum_of_squares(torch.addcdiv(reference, output, _lengths(output), value=-1))
        for output, reference in backbones.bands(stage, unit_reference)
    ]
    return (torch.stack(sums).sum(0) * head).sum(1) / stage.shape[2:].numel()


def load(setup: Setup) -> Lpips:
    return Lpips(setup)
