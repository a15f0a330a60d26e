"""The pre-norm transformer block that CLIP's text tower, MUSIQ, ViT and Swin have in common."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from vsr_shootout.metrics.layers import Checkpoint, LayerNorm, Linear, cpu_product, prefers_onednn

_CPU_QUERIES = 512  # at a time, so that their logits stay in the cache


@dataclass(frozen=True)
class Block:
    heads: int
    attention_norm: LayerNorm
    qkv: Linear
    project: Linear
    mlp_norm: LayerNorm
    widen: Linear
    narrow: Linear
    activation: Callable[[Tensor], Tensor] = functional.gelu

    @classmethod
    def named(cls, checkpoint: Checkpoint, name: str, heads: int, eps: float, qkv: Linear, project: Linear) -> "Block":
        """A block whose norms and MLP have timm's names."""
        first, second = (checkpoint.layer_norm(f"{name}.norm{index}", eps) for index in (1, 2))
        widen, narrow = (checkpoint.linear(f"{name}.mlp.fc{index}") for index in (1, 2))
        return cls(heads, first, qkv, project, second, widen, narrow)

    def __call__(self, tokens: Tensor, bias: Tensor | None = None, keep: int | None = None) -> Tensor:
        """[B, T, C] float32 tokens. `bias` is added to the attention's logits. Only the first `keep` are computed."""
        query, key, value = (
            self.qkv(self.attention_norm(tokens)).unflatten(2, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        )
        attended = _attend(query[:, :, :keep], key, value, bias)
        tokens = tokens[:, :keep] + self.project(attended.transpose(1, 2).flatten(2))
        return tokens.add_(self.narrow(self.activation(self.widen(self.mlp_norm(tokens)))))


def _attend(query: Tensor, key: Tensor, value: Tensor, bias: Tensor | None) -> Tensor:
    """Attention on [B, heads, T, D]. For long sequences, oneDNN's products can beat torch's fused kernel."""
    if bias is not None or not prefers_onednn(query) or query.shape[2] < _CPU_QUERIES:
        mask = None if bias is None else bias.to(query.dtype)
        return functional.scaled_dot_product_attention(query, key, value, mask)
    heads = (part.contiguous().flatten(0, 1) for part in (query * query.shape[3] ** -0.5, key, value.mT))
    rows = [
        cpu_product(cpu_product(some, keys).softmax(-1), values)
        for queries, keys, values in zip(*heads, strict=True)
        for some in queries.split(_CPU_QUERIES)
    ]
    return torch.cat(rows).view(query.shape)
