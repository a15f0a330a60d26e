"""The two towers of CLIP RN50 (Radford et al., 2021), for images of any size."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from vsr_shootout.metrics.layers import Checkpoint, Conv, Linear
from vsr_shootout.metrics.transformer import Block

_START, _END = 49406, 49407  # the tokens around a text


def embed_texts(checkpoint: Checkpoint, texts: Sequence[Sequence[int]]) -> Tensor:
    """[len(texts), 1024] embeddings of tokenised texts."""
    # No token attends to a later one, so the padding up to CLIP's 77 tokens can be left out.
    length = max(map(len, texts)) + 2
    ids = torch.tensor([[_START, *text, *[_END] * (length - 1 - len(text))] for text in texts])
    tokens = checkpoint.rows("token_embedding.weight", ids) + checkpoint["positional_embedding"][:length]
    causal = tokens.new_full((length, length), -torch.inf).triu(1)
    for name in (f"transformer.resblocks.{index}" for index in range(12)):
        qkv = checkpoint[f"{name}.attn.in_proj_weight"], checkpoint[f"{name}.attn.in_proj_bias"]
        block = Block(
            heads=8,
            attention_norm=checkpoint.layer_norm(f"{name}.ln_1", 1e-5),
            qkv=Linear(*qkv, checkpoint.precision),
            project=checkpoint.linear(f"{name}.attn.out_proj"),
            mlp_norm=checkpoint.layer_norm(f"{name}.ln_2", 1e-5),
            widen=checkpoint.linear(f"{name}.mlp.c_fc"),
            narrow=checkpoint.linear(f"{name}.mlp.c_proj"),
            activation=lambda hidden: hidden * torch.sigmoid(1.702 * hidden),
        )
        tokens = block(tokens, causal)
    ends = torch.stack([row[len(text) + 1] for row, text in zip(tokens, texts, strict=True)])
    return checkpoint.layer_norm("ln_final", 1e-5)(ends) @ checkpoint["text_projection"]


class ResNet:
    """Standardised images to [N, 2048, H/32, W/32] features."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        self._stem = [
            _with_batch_norm(checkpoint, f"visual.conv{step}", f"visual.bn{step}", stride=2 if step == 1 else 1)
            for step in (1, 2, 3)
        ]
        self._blocks = [
            _Bottleneck(checkpoint, stage, index)
            for stage, depth in enumerate((3, 4, 6, 3), 1)
            for index in range(depth)
        ]

    def __call__(self, features: Tensor) -> Tensor:
        for conv in self._stem:
            features = conv(features).relu_()
        features = functional.avg_pool2d(features, 2)
        for block in self._blocks:
            features = block(features)
        return features


class _Bottleneck:
    def __init__(self, checkpoint: Checkpoint, stage: int, index: int) -> None:
        name = f"visual.layer{stage}.{index}"
        self._narrow, self._mix, self._widen = (
            _with_batch_norm(checkpoint, f"{name}.conv{step}", f"{name}.bn{step}") for step in (1, 2, 3)
        )
        self._halves = index == 0 and stage > 1
        self._shortcut = (
            _with_batch_norm(checkpoint, f"{name}.downsample.0", f"{name}.downsample.1") if index == 0 else None
        )

    def __call__(self, features: Tensor) -> Tensor:
        branch = self._mix(self._narrow(features).relu_()).relu_()
        if self._halves:
            branch, features = functional.avg_pool2d(branch, 2), functional.avg_pool2d(features, 2)
        return self._widen(branch).add_(self._shortcut(features) if self._shortcut else features).relu_()


def _with_batch_norm(checkpoint: Checkpoint, conv: str, norm: str, stride: int = 1) -> Conv:
    """One convolution that does the work of both."""
    weight = checkpoint[f"{conv}.weight"]
    gain = checkpoint[f"{norm}.weight"] / (checkpoint[f"{norm}.running_var"] + 1e-5).sqrt()
    bias = checkpoint[f"{norm}.bias"] - gain * checkpoint[f"{norm}.running_mean"]
    return Conv(weight * gain.view(-1, 1, 1, 1), bias, checkpoint.precision, stride, weight.shape[-1] // 2)


class AttentionPool:
    """The ResNet's features to [N, 1024] embeddings, without the position embedding that would fix their size.

    Only the mean token's query counts. So the key and value projections are applied to that one query and its one
    result, rather than to every token; the keys' bias shifts all logits alike and drops out.
    """

    def __init__(self, checkpoint: Checkpoint) -> None:
        self._query, self._output = (checkpoint.pair(f"visual.attnpool.{part}_proj") for part in "qc")
        self._keys, self._values = (checkpoint[f"visual.attnpool.{part}_proj.weight"].view(32, 64, -1) for part in "kv")
        self._value_bias = checkpoint["visual.attnpool.v_proj.bias"]

    def __call__(self, features: Tensor) -> Tensor:
        tokens = features.permute(0, 2, 3, 1).flatten(1, 2).float()
        mean = tokens.mean(1)
        tokens = torch.cat([mean[:, None], tokens], dim=1)
        query = functional.linear(mean, *self._query).view(-1, 32, 64) / 64**0.5
        attention = (torch.einsum("nhd,hdc->nhc", query, self._keys) @ tokens.mT).softmax(-1)
        attended = torch.einsum("nhc,hdc->nhd", attention @ tokens, self._values).flatten(1) + self._value_bias
        return functional.linear(attended, *self._output)
