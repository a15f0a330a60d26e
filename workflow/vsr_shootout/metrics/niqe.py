"""NIQE (Mittal, Soundararajan and Bovik, 2013), with pyiqa's numbers.

NIQE counts the signs of coefficients that are all but zero in flat regions, so rounding moves it by up to a few
percent. Where pyiqa rounds to float32 (the luma, the window, the halving) this does too. All else is float64.
"""

import torch
from scipy.io import loadmat
from torch.nn import functional

from vsr_shootout.metrics.contract import Setup, require_side
from vsr_shootout.metrics.niqe_features import BlockFeatures
from vsr_shootout.metrics.precision import FLOAT32

_BLOCK = 96
_RADIUS, _SIGMA = 3, 7 / 6
_LUMA = (0.299, 0.587, 0.114)
_HALVING = [tap / 256 for tap in (-3, -9, 29, 111, 111, 29, -9, -3)]  # MATLAB's antialiased bicubic
_OFFSETS = torch.arange(-_RADIUS, _RADIUS + 1, dtype=torch.float64)
_BELL = torch.exp(-(_OFFSETS[:, None] ** 2 + _OFFSETS**2) / (2 * _SIGMA**2))
_WINDOW = (_BELL / _BELL.sum()).float()[_RADIUS:, _RADIUS:].tolist()  # by distance from the centre


class Niqe:
    precision = "float64"
    undefined_when = f"no {_BLOCK} px block of them has any detail"

    def __init__(self, setup: Setup) -> None:
        pristine = loadmat(setup.weights["niqe"])
        self.mean = torch.tensor(pristine["mu_prisparam"].ravel(), dtype=torch.float64, device=setup.device)
        self.covariance = torch.tensor(pristine["cov_prisparam"], dtype=torch.float64, device=setup.device)
        self.features = BlockFeatures(setup.device)
        self.on_gpu = setup.device.type == "cuda"
        self.batch_pixels = 2**23 if self.on_gpu else 2**17
        # A GPU would divide by a plain number by multiplying with its reciprocal.
        self.peak = torch.tensor(255.0, device=setup.device)
        # Three columns, so that BLAS takes the kernel that it takes for pyiqa's YIQ.
        self.luma_weights = torch.tensor([_LUMA] * 3, device=setup.device).T

    def reference_features(self, reference: torch.Tensor) -> None:
        return None

    def score(self, output: torch.Tensor, features: None) -> torch.Tensor:
        height, width = output.shape[2:]
        require_side(_BLOCK, height, width)
        luma = self._luma(output[:, :, : height - height % _BLOCK, : width - width % _BLOCK])
        half = _halved(_halved(luma / self.peak, 1), 2).double().mul_(255)
        scales = [self._block_sums(luma.double(), _BLOCK), self._block_sums(half, _BLOCK // 2)]
        return self._distance(self.features.fit(torch.stack(scales, 2)).flatten(2))

    def _luma(self, frames: torch.Tensor) -> torch.Tensor:
        """[N, H, W], rounded. One colour in a thousand is a tie, which falls as the matrix product rounds."""
        with FLOAT32.applied():
            luma = (frames.permute(0, 2, 3, 1) / self.peak) @ self.luma_weights
        return (luma[..., 0] * 255).round_()

    def _block_sums(self, image: torch.Tensor, block: int) -> torch.Tensor:
        padded = functional.pad(image, [_RADIUS] * 4, mode="replicate")
        # One row of blocks stays in a CPU's cache.
        rows = image.shape[1] if self.on_gpu else block
        strips = padded.unfold(1, rows + 2 * _RADIUS, rows).transpose(2, 3).unbind(1)
        return torch.cat([self.features.sums(self._normalised(strip), block) for strip in strips], 1)

    def _normalised(self, padded: torch.Tensor) -> torch.Tensor:
        mean, mean_square = self._blurred(padded), self._blurred(padded.square())
        variance = mean_square.addcmul_(mean, mean, value=-1).abs_()
        deviation = variance.add_(torch.finfo(torch.float64).eps).sqrt_()
        return (padded[:, _RADIUS:-_RADIUS, _RADIUS:-_RADIUS] - mean).div_(deviation.add_(1))

    def _blurred(self, padded: torch.Tensor) -> torch.Tensor:
        """Once rounded the window is no longer separable, but it is still symmetric."""
        height, width = (side - 2 * _RADIUS for side in padded.shape[1:])
        columns = [padded.narrow(2, _RADIUS, width)]
        columns += [padded.narrow(2, _RADIUS - x, width) + padded.narrow(2, _RADIUS + x, width) for x in (1, 2, 3)]
        result = padded.new_zeros(len(padded), height, width)
        for y, weights in enumerate(_WINDOW):
            row = _weighted_sum(columns, weights)
            for top in {_RADIUS - y, _RADIUS + y}:
                result += row.narrow(1, top, height)
        return result

    def _distance(self, blocks: torch.Tensor) -> torch.Tensor:
        """From features [N, blocks, 36], some NaN. The covariance is that of the blocks that have them all."""
        complete = ~blocks.isnan().any(2, keepdim=True)
        count = complete.sum(1, keepdim=True)
        centre = blocks.where(complete, 0).sum(1, keepdim=True) / count
        centred = (blocks - centre).where(complete, 0)
        covariance = centred.mT @ centred / (count - 1).clamp_(min=1)
        gap = self.mean - blocks.nanmean(1)
        # The pristine covariance is positive definite, so there is an inverse; solve_ex does not wait for the device.
        solved = torch.linalg.solve_ex((self.covariance + covariance) / 2, gap[..., None]).result[..., 0]
        return (gap * solved).sum(1).sqrt_().where(count.flatten() > 0, torch.nan)


def _weighted_sum(maps: list[torch.Tensor], weights: list[float]) -> torch.Tensor:
    total = maps[0] * weights[0]
    for other, weight in zip(maps[1:], weights[1:], strict=True):
        total.add_(other, alpha=weight)
    return total


def _halved(image: torch.Tensor, dim: int) -> torch.Tensor:
    """In float32, each product rounded before it is added; the edge is mirrored."""
    size, margin = image.shape[dim], len(_HALVING) // 2 - 1
    before, after = image.narrow(dim, 0, margin), image.narrow(dim, size - margin, margin)
    padded = torch.cat([before.flip(dim), image, after.flip(dim)], dim)
    taps = padded.unfold(dim, len(_HALVING), 2).unbind(-1)
    total = taps[0] * _HALVING[0]
    for tap, weight in zip(taps[1:], _HALVING[1:], strict=True):
        total += tap * weight
    return total


load = Niqe
