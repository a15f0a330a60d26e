"""Layers for inference, made straight from a checkpoint's tensors: nothing is initialised only to be overwritten."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from vsr_shootout.metrics import winograd
from vsr_shootout.metrics.contract import Setup, unit_range
from vsr_shootout.metrics.precision import FLOAT32, Precision
from vsr_shootout.weights.state import load_state

_HAS_AVX512 = torch.backends.cpu.get_cpu_capability() == "AVX512"


class Checkpoint:
    """One weight file, whose tensors go to the device as they are asked for."""

    def __init__(self, setup: Setup, name: str, precision: Precision = FLOAT32) -> None:
        self._state = load_state(setup.weights[name])
        self._device = setup.device
        self.precision = precision

    def __getitem__(self, key: str) -> Tensor:
        return self._state[key].to(self._device, torch.float32)

    def rows(self, key: str, indices: Tensor) -> Tensor:
        """Some rows of a large table, without reading the rest."""
        return self._state[key][indices].to(self._device, torch.float32)

    def pair(self, name: str) -> tuple[Tensor, Tensor]:
        return self[f"{name}.weight"], self[f"{name}.bias"]

    def conv(self, name: str, stride: int = 1, padding: int = 0) -> "Conv":
        return Conv(*self.pair(name), self.precision, stride, padding)

    def linear(self, name: str) -> "Linear":
        return Linear(*self.pair(name), self.precision)

    def layer_norm(self, name: str, eps: float) -> "LayerNorm":
        return LayerNorm(*self.pair(name), eps)


class Conv:
    """A convolution of channels_last images."""

    def __init__(
        self, weight: Tensor, bias: Tensor | None, precision: Precision, stride: int = 1, padding: int = 0
    ) -> None:
        self._weight = weight.to(precision.dtype, memory_format=torch.channels_last)
        self._bias = None if bias is None else bias.to(precision.dtype)
        self._stride, self._padding = stride, padding
        # Dilating a 1x1 kernel changes nothing, except that torch then hands it to oneDNN even on a single thread.
        self._dilation = 2 if weight.shape[2:] == (1, 1) and weight.is_cpu else 1
        suits_winograd = (*weight.shape[2:], stride, padding) == (3, 3, 1, 1) and weight.is_cpu
        is_wide = weight.shape[1] >= winograd.LEAST_CHANNELS
        self._winograd = winograd.Winograd(self._weight, self._bias) if suits_winograd and is_wide else None

    def __call__(self, images: Tensor) -> Tensor:
        images = images.to(self._weight.dtype)
        if self._winograd and images.shape[2:].numel() >= winograd.LEAST_PIXELS:
            return self._winograd(images)
        return functional.conv2d(images, self._weight, self._bias, self._stride, self._padding, self._dilation)


class Linear:
    def __init__(self, weight: Tensor, bias: Tensor, precision: Precision) -> None:
        weight = weight.flatten(1).to(precision.dtype)
        self._split = precision.split_products
        self._weight = split(weight, low_at=2) if self._split else weight
        self._bias = bias.to(precision.dtype)

    def __call__(self, tokens: Tensor) -> Tensor:
        rows = tokens.flatten(0, -2)
        if self._split:
            rows = torch.mm(split(rows, low_at=1), self._weight.T, out_dtype=torch.float32).add_(self._bias)
        elif prefers_onednn(rows):
            rows = cpu_product(rows, self._weight, self._bias)
        else:
            rows = functional.linear(rows.to(self._weight.dtype), self._weight, self._bias)
        return rows.unflatten(0, tokens.shape[:-1])


def row_products(left: Tensor, right: Tensor, precision: Precision) -> Tensor:
    """[B, M, K] and [B, N, K] to the [B, M, N] dot products of their rows."""
    if precision.split_products:
        return torch.bmm(split(left, low_at=1), split(right, low_at=2).mT, out_dtype=torch.float32)
    if prefers_onednn(left):
        products = list(map(cpu_product, left, right))
        return products[0][None] if len(products) == 1 else torch.stack(products)
    return left.to(precision.dtype) @ right.to(precision.dtype).mT


def split(rows: Tensor, low_at: int) -> Tensor:
    """Each float32 row as three bfloat16 ones end to end: its high part twice and, at `low_at`, the remainder.

    The product of rows split at 1 and at 2 is high*high + low*high + high*low. That keeps 16 bits and the range of
    float32, and runs on tensor cores.
    """
    parts = rows.new_empty((*rows.shape[:-1], 3, rows.shape[-1]), dtype=torch.bfloat16)
    high = parts[..., 0, :].copy_(rows)
    parts[..., 3 - low_at, :] = high
    torch.sub(rows, high, out=parts[..., low_at, :])
    return parts.flatten(-2)


def prefers_onednn(operand: Tensor) -> bool:
    """With AVX-512, oneDNN is up to three times as fast as torch's matrix product. With AVX2 it is as much slower."""
    return operand.is_cpu and _HAS_AVX512


def cpu_product(left: Tensor, right: Tensor, bias: Tensor | None = None) -> Tensor:
    """`left @ right.T` by oneDNN, as a 1x1 convolution."""
    image = left.contiguous()[None, None].permute(0, 3, 1, 2)
    kernels = right.contiguous()[:, None, None].permute(0, 3, 1, 2)
    return Conv(kernels, bias, FLOAT32)(image)[0, :, 0].T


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
