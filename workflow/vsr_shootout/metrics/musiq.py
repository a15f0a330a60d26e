"""MUSIQ (Ke et al., 2021): a transformer over the 32 px patches of a frame at three sizes."""

import torch
from torch import Tensor
from torch.nn import functional

from vsr_shootout.metrics.contract import Setup
from vsr_shootout.metrics.layers import Checkpoint, Conv, Linear, Standardise, undefined
from vsr_shootout.metrics.precision import choose_precision
from vsr_shootout.metrics.transformer import Block

_PATCH = 32
_LONGER_SIDES = (224, 384)  # of the two reduced copies; the third is the frame itself
_GRID = 10  # positions are hashed to a grid of this side
_GROUPS = 32  # of every group norm
_ENCODER = "transformer_encoder"


class Musiq:
    undefined_when = "they are so narrow that nothing is left of their smallest copy"

    def __init__(self, setup: Setup) -> None:
        self._arithmetic = choose_precision(setup)
        self.precision = self._arithmetic.description
        on_cpu = setup.device.type == "cpu"
        self.batch_pixels = 2**18 if on_cpu else 2**23
        self._patches_at_once = 32 if on_cpu else 2**14
        self._standardise = Standardise((0.5,) * 3, (0.5,) * 3, setup.device)
        checkpoint = Checkpoint(setup, "musiq", self._arithmetic)
        self._stem = _Stem(checkpoint)
        self._embed = checkpoint.linear("embedding")
        self._positions = checkpoint[f"{_ENCODER}.posembed_input.position_emb"].view(_GRID, _GRID, -1)
        self._scales = checkpoint[f"{_ENCODER}.scaleembed_input.scale_emb"]
        self._summary_token = checkpoint[f"{_ENCODER}.cls"]
        self._blocks = [_block(checkpoint, f"{_ENCODER}.transformer.encoderblock_{index}") for index in range(14)]
        self._norm = checkpoint.layer_norm(f"{_ENCODER}.encoder_norm", 1e-6)
        self._head = checkpoint.pair("head")

    def reference_features(self, reference: Tensor) -> None:
        return None

    def score(self, output: Tensor, features: None) -> Tensor:
        frame_size = output.shape[2:]
        sizes = [[round(side * (longer / max(frame_size))) for side in frame_size] for longer in _LONGER_SIDES]
        if min(sizes[0]) == 0:
            return undefined(output)
        with self._arithmetic.applied():
            frames = self._standardise(output)
            copies = [*(functional.interpolate(frames, size, mode="bicubic") for size in sizes), frames]
            tokens = torch.cat([self._summary_token.expand(len(frames), -1, -1), self._tokens(copies)], dim=1)
            for block in self._blocks[:-1]:
                tokens = block(tokens)
            summary = self._norm(self._blocks[-1](tokens, keep=1)[:, 0])
        weight, bias = self._head
        return (summary * weight).sum(1) + bias

    def _tokens(self, copies: list[Tensor]) -> Tensor:
        """One for each patch. The padding tokens of the original are masked there, so they are left out."""
        grids = [_patches(copy) for copy in copies]
        patches = torch.cat([grid.flatten(1, 2) for grid in grids], dim=1)
        pieces = patches.flatten(0, 1).permute(0, 3, 1, 2).split(self._patches_at_once)
        encoded = [self._stem(piece).permute(0, 2, 3, 1).flatten(1) for piece in pieces]
        embedded = self._embed(encoded[0] if len(encoded) == 1 else torch.cat(encoded))
        places = [self._places(*grid.shape[1:3]) + scale for grid, scale in zip(grids, self._scales, strict=True)]
        return embedded.unflatten(0, patches.shape[:2]) + torch.cat(places)

    def _places(self, rows: int, columns: int) -> Tensor:
        table = self._positions.permute(2, 0, 1)[None]
        return functional.interpolate(table, (rows, columns), mode="nearest")[0].flatten(1).T


def _patches(images: Tensor) -> Tensor:
    """[N, rows, columns, 32, 32, 3], after padding with zeros evenly on all sides."""
    down, across = (-side % _PATCH for side in images.shape[2:])
    padded = functional.pad(images, (across // 2, (across + 1) // 2, down // 2, (down + 1) // 2))
    return padded.unfold(2, _PATCH, _PATCH).unfold(3, _PATCH, _PATCH).permute(0, 2, 3, 4, 5, 1)


class _Stem:
    """The start of a ResNet, which sees each patch on its own."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        self._root = _NormedConv(checkpoint, "conv_root", "gn_root", eps=1e-6, stride=2)
        self._narrow, self._mix, self._widen, self._shortcut = (
            _NormedConv(checkpoint, f"block1.conv{step}", f"block1.gn{step}", eps=1e-4, padding=int(step == "2"))
            for step in ("1", "2", "3", "_proj")
        )

    def __call__(self, patches: Tensor) -> Tensor:
        # TensorFlow's "same" padding, which is larger after than before.
        root = self._root(functional.pad(patches, (2, 3, 2, 3)))
        root = functional.max_pool2d(root, 3, 2, ceil_mode=True).relu_()
        branch = self._widen(self._mix(self._narrow(root).relu_()).relu_())
        return branch.add_(self._shortcut(root)).relu_()


class _NormedConv:
    """A convolution with standardised weights, then a group norm."""

    def __init__(
        self, checkpoint: Checkpoint, conv: str, norm: str, eps: float, stride: int = 1, padding: int = 0
    ) -> None:
        weight = checkpoint[f"{conv}.weight"]
        spread, mean = torch.std_mean(weight, dim=(1, 2, 3), keepdim=True)
        self._conv = Conv((weight - mean) / (spread + 1e-5), None, checkpoint.precision, stride, padding)
        self._gain, self._bias = (tensor.to(checkpoint.precision.dtype) for tensor in checkpoint.pair(norm))
        self._eps = eps

    def __call__(self, features: Tensor) -> Tensor:
        features = self._conv(features)
        if not features.is_cpu or features.shape[1] > 2 * _GROUPS:
            return functional.group_norm(features, _GROUPS, self._gain, self._bias, self._eps)
        # torch's channels_last kernel is several times slower than this on groups of two channels.
        pixels = features.permute(0, 2, 3, 1)
        pixels -= _group_means(pixels)
        scale = (_group_means(pixels.square()) + self._eps).rsqrt_() * self._gain
        return torch.addcmul(self._bias, pixels, scale, out=pixels).permute(0, 3, 1, 2)


def _group_means(pixels: Tensor) -> Tensor:
    """[N, H, W, C] to [N, 1, 1, C]: for each channel, the mean of its group."""
    groups = pixels.mean((1, 2), keepdim=True).unflatten(3, (_GROUPS, -1))
    return groups.mean(4, keepdim=True).expand_as(groups).flatten(3)


def _block(checkpoint: Checkpoint, name: str) -> Block:
    parts = [checkpoint.pair(f"{name}.attention.{part}") for part in ("query", "key", "value")]
    weight, bias = map(torch.cat, zip(*parts, strict=True))
    qkv = Linear(weight, bias, checkpoint.precision)
    return Block.named(checkpoint, name, 6, 1e-6, qkv, checkpoint.linear(f"{name}.attention.out"))


def load(setup: Setup) -> Musiq:
    return Musiq(setup)
