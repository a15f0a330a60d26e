"""MANIQA's network (Yang et al., 2022): a ViT-B/8, then twice attention over channels and a Swin transformer."""

import torch
from torch import Tensor

from vsr_shootout.metrics.layers import Checkpoint, Linear, row_products
from vsr_shootout.metrics.precision import FLOAT32
from vsr_shootout.metrics.transformer import Block

_SIDE = 28  # patches along a crop
_WINDOW = 4
_TAPPED_BLOCKS = range(6, 10)  # of the ViT; the two after them are never needed
_SWIN_SCALE = 0.8


class Network:
    """Standardised 224 px crops to a score and a weight for each of their patches, both [N, 784]."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        self._embed = checkpoint.conv("vit.patch_embed.proj", stride=8)
        self._class_token, self._positions = checkpoint["vit.cls_token"], checkpoint["vit.pos_embed"]
        self._vit = [_block(checkpoint, f"vit.blocks.{index}", 12, 1e-6) for index in range(_TAPPED_BLOCKS.stop)]
        self._stages = [_Stage(checkpoint, number) for number in (1, 2)]
        self._heads = [
            (checkpoint.linear(f"{head}.0"), *checkpoint.pair(f"{head}.3")) for head in ("fc_score", "fc_weight")
        ]

    def __call__(self, crops: Tensor) -> tuple[Tensor, Tensor]:
        tokens = torch.cat([self._class_token.expand(len(crops), -1, -1), _as_tokens(self._embed(crops))], dim=1)
        tokens += self._positions
        tapped = []
        for index, block in enumerate(self._vit):
            tokens = block(tokens)
            if index in _TAPPED_BLOCKS:
                tapped.append(tokens[:, 1:])
        tokens = torch.cat(tapped, dim=2)
        for stage in self._stages:
            tokens = stage(tokens)
        score, weight = ((hidden(tokens).relu_() * last).sum(2) + bias for hidden, last, bias in self._heads)
        return score.relu_(), weight.sigmoid_()


class _Stage:
    def __init__(self, checkpoint: Checkpoint, number: int) -> None:
        self._channel_attention = [_ChannelAttention(checkpoint, f"tablock{number}.{index}") for index in (0, 1)]
        self._narrow = checkpoint.linear(f"conv{number}")
        self._swin = [_SwinLayer(checkpoint, f"swintransformer{number}.layers.{index}") for index in (0, 1)]

    def __call__(self, tokens: Tensor) -> Tensor:
        channels = tokens.mT.contiguous()
        for attention in self._channel_attention:
            channels = attention(channels)
        tokens = self._narrow(channels.mT).float()
        for layer in self._swin:
            tokens = tokens.add(layer(tokens), alpha=_SWIN_SCALE)
        return tokens


class _ChannelAttention:
    """Attention in which each channel, with its 784 values, is a token."""

    def __init__(self, checkpoint: Checkpoint, name: str) -> None:
        self._precision = checkpoint.precision
        # The keys' projection is folded into the queries'. Their bias shifts all logits alike and drops out.
        keys = checkpoint[f"{name}.c_k.weight"].T / _SIDE
        weight, bias = checkpoint.pair(f"{name}.c_q")
        with FLOAT32.applied():
            self._query = Linear(keys @ weight, keys @ bias, self._precision)
        self._value = checkpoint.linear(f"{name}.c_v")

    def __call__(self, channels: Tensor) -> Tensor:
        attention = row_products(self._query(channels), channels, self._precision).softmax(-1)
        attended = row_products(attention, self._value(channels).mT, self._precision)
        # The network was trained with this result transposed and then read back in the old shape.
        return channels + attended.mT.reshape(channels.shape)


class _SwinLayer:
    """Attention within windows, again within shifted windows, and a convolution."""

    def __init__(self, checkpoint: Checkpoint, name: str) -> None:
        self._steps = []
        for index, shift in enumerate((0, _WINDOW // 2)):
            block = f"{name}.blocks.{index}"
            offsets = checkpoint[f"{block}.attn.relative_position_index"].long()
            bias = checkpoint[f"{block}.attn.relative_position_bias_table"][offsets].permute(2, 0, 1)
            mask = checkpoint[f"{block}.attn_mask"] if shift else bias.new_zeros((_SIDE // _WINDOW) ** 2, 1, 1)
            order = _window_order(shift).to(bias.device)
            self._steps.append((_block(checkpoint, block, 4, 1e-5), bias + mask[:, None], order, order.argsort()))
        self._conv = checkpoint.conv(f"{name}.conv", padding=1)

    def __call__(self, tokens: Tensor) -> Tensor:
        for block, bias, order, restore in self._steps:
            windows = tokens.index_select(1, order).view(-1, _WINDOW**2, tokens.shape[2])
            tokens = block(windows, bias.repeat(len(tokens), 1, 1, 1)).view(tokens.shape).index_select(1, restore)
        return _as_tokens(self._conv(tokens.unflatten(1, (_SIDE, _SIDE)).permute(0, 3, 1, 2)).relu_())


def _window_order(shift: int) -> Tensor:
    """The patches' indices, window after window."""
    grid = torch.arange(_SIDE**2).view(_SIDE, _SIDE).roll((-shift, -shift), (0, 1))
    return grid.unfold(0, _WINDOW, _WINDOW).unfold(1, _WINDOW, _WINDOW).flatten()


def _as_tokens(images: Tensor) -> Tensor:
    return images.permute(0, 2, 3, 1).flatten(1, 2)


def _block(checkpoint: Checkpoint, name: str, heads: int, eps: float) -> Block:
    qkv, project = checkpoint.linear(f"{name}.attn.qkv"), checkpoint.linear(f"{name}.attn.proj")
    return Block.named(checkpoint, name, heads, eps, qkv, project)
