"""Wang's SSIM on RGB or on Y.

With d the difference of two frames, SSIM is (1 - mean(d)² / (mean(x)² + mean(y)² + C1)) times
(1 - var(d) / (var(x) + var(y) + C2)). Unlike the usual form with a covariance, this keeps its digits in float32.
"""

from typing import NamedTuple

import torch
from torch.nn import functional

from vsr_shootout.metrics.channels import Y_BLACK, levels, y_above_black
from vsr_shootout.metrics.contract import Setup, require_side

_WINDOW, _SIGMA = 11, 1.5
_C1, _C2 = (0.01 * 255) ** 2, (0.03 * 255) ** 2


class Reference(NamedTuple):
    centred: torch.Tensor
    level: torch.Tensor  # what was taken off each channel
    mean: torch.Tensor  # of `centred`, in each window
    luminance: torch.Tensor  # its share of the two denominators
    contrast: torch.Tensor


class Ssim:
    precision = "float32"

    def __init__(self, setup: Setup) -> None:
        self.on_y = setup.options["channels"] == "y"
        on_gpu = setup.device.type == "cuda"
        self.batch_pixels = 2**21 if on_gpu else 2**17
        # On a GPU, channels_last would select cuDNN, which may round to TF32; on a CPU it is the fast layout.
        self.layout = torch.contiguous_format if on_gpu else torch.channels_last
        taps = torch.exp(-((torch.arange(_WINDOW, dtype=torch.float64) - _WINDOW // 2) ** 2) / (2 * _SIGMA**2))
        self.taps = (taps / taps.sum()).float().to(setup.device)

    def reference_features(self, reference: torch.Tensor) -> Reference:
        require_side(_WINDOW, *reference.shape[2:])
        centred, level = self._centred(reference)
        mean, mean_square = self._window_means(centred, centred.square())
        return Reference(centred, level, mean, (mean + level).square_().add_(_C1), mean_square - mean.square() + _C2)

    def score(self, output: torch.Tensor, features: Reference) -> torch.Tensor:
        centred, level = self._centred(output)
        error = centred - features.centred
        mean_error, mean_square_error, mean_square = self._window_means(error, error.square(), centred.square_())
        mean = features.mean + mean_error
        contrast = mean_square.addcmul_(mean, mean, value=-1).add_(features.contrast)
        contrast_loss = mean_square_error.addcmul_(mean_error, mean_error, value=-1).div_(contrast)
        luminance = mean.add_(level).square_().add_(features.luminance)
        luminance_loss = mean_error.add_(level - features.level).square_().div_(luminance)
        return luminance_loss.sub_(1).mul_(contrast_loss.sub_(1)).mean((1, 2, 3))

    def _centred(self, frames: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """The channels less their level, so that squares stay small, and that level."""
        channels = levels(frames)
        if self.on_y:
            channels = y_above_black(channels).add_(Y_BLACK)
        channels = channels.contiguous()
        level = channels.mean((2, 3), keepdim=True).round_()
        return channels.sub_(level), level

    def _window_means(self, *maps: torch.Tensor) -> tuple[torch.Tensor, ...]:
        stacked = torch.cat(maps, dim=1).contiguous(memory_format=self.layout)
        count = stacked.shape[1]
        taps = self.taps.repeat(count, 1, 1, 1)
        across = functional.conv2d(stacked, taps, groups=count)
        return functional.conv2d(across, taps.view(count, 1, _WINDOW, 1), groups=count).contiguous().chunk(len(maps), 1)


load = Ssim
