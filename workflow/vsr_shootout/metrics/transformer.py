"""The pre-norm transformer block that CLIP's text tower, MUSIQ, ViT and Swin have in common."""

from collections.abc import Callable
from dataclasses import dataclass

from torch import Tensor
from torch.nn import functional

from vsr_shootout.metrics.layers import Checkpoint, LayerNorm, Linear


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
        bias = None if bias is None else bias.to(query.dtype)
        attended = functional.scaled_dot_product_attention(query[:, :, :keep], key, value, bias)
        tokens = tokens[:, :keep] + self.project(attended.transpose(1, 2).flatten(2))
        return tokens.add_(self.narrow(self.activation(self.widen(self.mlp_norm(tokens)))))
