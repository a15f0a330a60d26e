"""Layers for inference, made straight from a checkpoint's tensors: nothing is initialised only to be overwritten."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from vsr_shootout.metrics.contract import Setup, unit_range
from vsr_shootout.weights.state import load_state


class Checkpoint:
    """One weight file, whose tensors go to the device as they are asked for."""

    def __init__(self, setup: Setup, name: str, dtype: torch.dtype = torch.float32) -> None:
        self._state = load_state(setup.weights[name])
        self.device = setup.device
        self.dtype = dtype  # of convolutions and linear layers

    def __getitem__(self, key: str) -> Tensor:
        return self._state[key].to(self.device, torch.float32)

    def pair(self, name: str) -> tuple[Tensor, Tensor]:
        return self[f"{name}.weight"], self[f"{name}.bias"]

    def conv(self, name: str, stride: int = 1, padding: int = 0) -> "Conv":
        return Conv(*self.pair(name), self.dtype, stride, padding)

    def linear(self, name: str) -> "Linear":
        return Linear(*self.pair(name), self.dtype)

    def layer_norm(self, name: str, eps: float) -> "LayerNorm":
        return LayerNorm(*self.pair(name), eps)


class Conv:
    """A convolution of channels_last images."""

    def __init__(
        self, weight: Tensor, bias: Tensor | None, dtype: torch.dtype, stride: int = 1, padding: int = 0
    ) -> None:
        self.weight = weight.to(dtype, memory_format=torch.channels_last)
        self.bias = None if bias is None else bias.to(dtype)
        self.stride, self.padding = stride, padding
        # Dilating a 1x1 kernel changes nothing, except that torch then hands it to oneDNN even on a single thread.
        self._dilation = 2 if weight.shape[2:] == (1, 1) and weight.is_cpu else 1

    def __call__(self, images: Tensor) -> Tensor:
        images = images.to(self.weight.dtype)
        return functional.conv2d(images, self.weight, self.bias, self.stride, self.padding, self._dilation)


class Linear:
    """On a CPU this runs as a 1x1 convolution: oneDNN is up to three times as fast as torch's matrix product."""

    def __init__(self, weight: Tensor, bias: Tensor | None, dtype: torch.dtype) -> None:
        self._conv = Conv(weight.reshape(len(weight), -1, 1, 1), bias, dtype)

    def __call__(self, tokens: Tensor) -> Tensor:
        weight = self._conv.weight
        if not tokens.is_cpu:
            return functional.linear(tokens.to(weight.dtype), weight.flatten(1), self._conv.bias)
        row = tokens.reshape(1, 1, -1, tokens.shape[-1]).contiguous().permute(0, 3, 1, 2)
        return self._conv(row).permute(0, 2, 3, 1).reshape(*tokens.shape[:-1], -1)


@dataclass(frozen=True)
class LayerNorm:
    weight: Tensor
    bias: Tensor
    eps: float

    def __call__(self, tokens: Tensor) -> Tensor:
        return functional.layer_norm(tokens, self.weight.shape, self.weight, self.bias, self.eps)


class Standardise:
    """Frames to float32 (frame in 0..1 - mean) / std, by channel."""

    def __init__(self, mean: Sequence[float], std: Sequence[float], device: torch.device) -> None:
        self._mean, self._std = (torch.tensor(values, device=device).view(1, 3, 1, 1) for values in (mean, std))

    def __call__(self, frames: Tensor) -> Tensor:
        return (unit_range(frames) - self._mean).div_(self._std).contiguous(memory_format=torch.channels_last)


def undefined(frames: Tensor) -> Tensor:
    """The scores of frames that a network cannot take."""
    return torch.full((len(frames),), torch.nan, device=frames.device)
