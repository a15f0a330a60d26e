"""MANIQA as pyiqa applies it: the weighted mean of patch scores over fixed 224 px crops of a frame."""

from collections import Counter
from math import ceil, isqrt, sqrt

import torch
from torch import Tensor
from torch.nn import functional

from vsr_shootout.metrics.contract import Setup
from vsr_shootout.metrics.layers import Checkpoint, Standardise
from vsr_shootout.metrics.maniqa_network import Network
from vsr_shootout.metrics.precision import choose_precision

_CROP = 224


class Maniqa:
    batch_pixels = 1  # one frame's crops already fill a GPU

    def __init__(self, setup: Setup) -> None:
        self._crop_count = setup.options.get("crops", 20)  # fewer only in tests and benchmarks
        self._arithmetic = choose_precision(setup)
        self.precision = self._arithmetic.description
        self._crops_at_once = 1 if setup.device.type == "cpu" else 20
        self._standardise = Standardise((0.5,) * 3, (0.5,) * 3, setup.device)
        self._network = Network(Checkpoint(setup, "maniqa", self._arithmetic))

    def reference_features(self, reference: Tensor) -> None:
        return None

    def score(self, output: Tensor, features: None) -> Tensor:
        with self._arithmetic.applied():
            return torch.stack([self._score_frame(frame) for frame in output.split(1)])

    def _score_frame(self, frame: Tensor) -> Tensor:
        crops, repeats = distinct_crops(self._standardise(frame), self._crop_count)
        results = [self._network(some) for some in crops.split(self._crops_at_once)]
        scores, weights = map(torch.cat, zip(*results, strict=True))
        if max(repeats) > 1:
            weights = torch.stack([row * repeat for row, repeat in zip(weights, repeats, strict=True)])
        return (scores * weights).sum() / (weights.sum() + 1e-8)


def distinct_crops(frame: Tensor, count: int) -> tuple[Tensor, list[int]]:
    """The first `count` crops of a square grid over one frame, and how often each occurs: small frames repeat some."""
    if (shorter := min(frame.shape[2:])) <= _CROP:
        frame = functional.interpolate(frame, scale_factor=(_CROP + 1) / shorter, mode="bilinear")
    down, across = ((side - _CROP) // isqrt(count) for side in frame.shape[2:])
    cells = (divmod(index, ceil(sqrt(count))) for index in range(count))
    corners = Counter((row * down, column * across) for row, column in cells)
    crops = torch.cat([frame[:, :, top : top + _CROP, left : left + _CROP] for top, left in corners])
    return crops, list(corners.values())


def load(setup: Setup) -> Maniqa:
    return Maniqa(setup)
