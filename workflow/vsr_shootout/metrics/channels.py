"""The channels on which PSNR and SSIM compare frames."""

import torch

# BT.601 studio range, as in MATLAB's rgb2ycbcr.
Y_WEIGHTS = (65.481 / 255, 128.553 / 255, 24.966 / 255)
Y_BLACK = 16


def levels(frames: torch.Tensor) -> torch.Tensor:
    """A copy of the frames as float32 in 0..255."""
    return frames * 255 if frames.is_floating_point() else frames.float()


def y_above_black(rgb: torch.Tensor) -> torch.Tensor:
    """[N, 1, H, W], unrounded. Not a matrix product, which a GPU may round to TF32."""
    red, green, blue = rgb.split(1, dim=1)
    return (red * Y_WEIGHTS[0]).add_(green, alpha=Y_WEIGHTS[1]).add_(blue, alpha=Y_WEIGHTS[2])
