"""DISTS (Ding et al., 2020): how far the means and the structure of VGG16's channels are from the reference's."""

from collections.abc import Iterator
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from vsr_shootout.metrics import backbones
from vsr_shootout.metrics.contract import Setup, unit_range
from vsr_shootout.metrics.layers import Checkpoint, Standardise
from vsr_shootout.metrics.precision import choose_precision

_WIDTHS = (3, 64, 128, 256, 512, 512)  # the frame itself, then the five stages
_STABILISER = 1e-6


class Stage(NamedTuple):
    features: Tensor
    mean: Tensor  # [N, C]
    variance: Tensor
    is_centred: bool = False  # whether `mean` has been taken off `features`


class Dists:
    def __init__(self, setup: Setup) -> None:
        self._arithmetic = choose_precision(setup)
        self.precision = self._arithmetic.description
        self.batch_pixels = 2**16 if setup.device.type == "cpu" else 2**21
        self._standardise = Standardise((0.485, 0.456, 0.406), (0.229, 0.224, 0.225), setup.device)
        taps = torch.tensor([0.25, 0.5, 0.25], device=setup.device)
        self._hann_window = torch.outer(taps, taps).repeat(max(_WIDTHS), 1, 1, 1)
        self._stages = backbones.vgg16(Checkpoint(setup, "vgg16", self._arithmetic), self._l2_pool)
        learned = Checkpoint(setup, "dists")
        weights = torch.stack([learned["alpha"].flatten(), learned["beta"].flatten()])
        self._weights = (weights / weights.sum()).split(_WIDTHS, dim=1)

    def reference_features(self, reference: Tensor) -> list[Stage]:
        with self._arithmetic.applied():
            return list(self._describe(reference))

    def score(self, output: Tensor, features: list[Stage]) -> Tensor:
        with self._arithmetic.applied():
            return torch.stack(list(map(_distance, self._describe(output), features, self._weights))).sum(0)

    def _describe(self, frames: Tensor) -> Iterator[Stage]:
        frames = unit_range(frames)
        # A flat frame's variance would drown in the rounding of its raw moments. The zero padding spares the stages.
        variance, mean = torch.var_mean(frames.contiguous(), dim=(2, 3), correction=0)
        yield Stage(frames - mean[:, :, None, None], mean, variance, is_centred=True)
        for features in backbones.run(self._stages, self._standardise(frames)):
            sums = [
                torch.stack([band.sum(1, dtype=torch.float32), backbones.sum_of_squares(band)])
                for (band,) in backbones.bands(features)
            ]
            mean, mean_square = torch.stack(sums).sum(0) / features.shape[2:].numel()
            yield Stage(features, mean, mean_square - mean.square())

    def _l2_pool(self, features: Tensor) -> Tensor:
        channels = features.shape[1]
        squares = features.float().square()
        return functional.conv2d(squares, self._hann_window[:channels], None, 2, 1, 1, channels).add_(1e-12).sqrt_()


def _distance(output: Stage, reference: Stage, weights: Tensor) -> Tensor:
    """DISTS is 1 minus weighted similarities. This sums each similarity's own gap to 1, in which nothing cancels."""
    sums = [backbones.sum_of_squares(x - y) for x, y in backbones.bands(output.features, reference.features)]
    squared_error = torch.stack(sums).sum(0) / output.features.shape[2:].numel()
    squared_offset = (output.mean - reference.mean).square()
    texture = squared_offset / (output.mean.square() + reference.mean.square() + _STABILISER)
    error_variance = squared_error if output.is_centred else squared_error - squared_offset
    structure = error_variance / (output.variance + reference.variance + _STABILISER)
    return (weights[0] * texture + weights[1] * structure).sum(1)


def load(setup: Setup) -> Dists:
    return Dists(setup)
