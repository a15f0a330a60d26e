"""Changes to upstream's loaded networks that save memory or time and leave their arithmetic alone."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch

import torch
import torch._dynamo
from safetensors.torch import load_file
from swiftvr import SwiftVRPipeline
from swiftvr.models import ReAE, WanTransformer3DModel, transformer
from swiftvr.streaming import tae
from torch import Tensor, nn

from vsr_shootout.restorers import tensors

_compiled_autoencoder = torch.compile(tae.apply_parallel_with_boundary, fullgraph=True, dynamic=False)


def lean_pipeline(checkpoint: str, device: torch.device, dtype: torch.dtype) -> Any:
    """As `from_pretrained(...).to(...)`, without the fp32 copy on the host and the weights that are never used."""
    pipeline = SwiftVRPipeline(
        ReAE(str(Path(checkpoint, "reae.safetensors"))),
        WanTransformer3DModel.from_pretrained(
            checkpoint, subfolder="transformer", torch_dtype=dtype, use_safetensors=True
        ),
        load_file(Path(checkpoint, "prompt_embedding.safetensors"))["prompt_emb"][0],
    ).to(device, dtype, attention_backend="sdpa", torch_compile=False)
    pipeline.transformer.requires_grad_(False)
    *_, prompt = pipeline.dit_stream._get_cached_condition(1, pipeline.prompt_emb, device, dtype)
    for block in pipeline.transformer.blocks:
        # Upstream fuses these into `to_qkv` and `to_kv`, and keeps the originals.
        del block.attn1.to_q, block.attn1.to_k, block.attn1.to_v, block.attn2.to_k, block.attn2.to_v
        # The prompt never changes, so neither do its keys and values.
        block.attn2.to_kv = _Constant(block.attn2.to_kv(prompt))
    # The blocks update their input in place, so all of them would inherit its transposed layout.
    pipeline.transformer.patch_embedding.register_forward_hook(_channels_last)
    return pipeline


def compile_networks(pipeline: Any) -> None:
    """A frame size then costs four graphs that all transformer blocks share, and four for the autoencoder."""
    model = pipeline.transformer
    for index, block in enumerate(model.blocks):
        # Otherwise the shift is read off the layer's number, and each layer needs a graph of its own.
        block.attn1._do_shift = index % 2 == 1
    transformer.compile_transformer_blocks(model)
    model.patch_embedding.register_forward_hook(lambda _, __, tokens: _index_windows(model, tokens))
    for layer in pipeline.reae.modules():
        if isinstance(layer, nn.Conv2d):
            layer.to(memory_format=torch.channels_last)
    pipeline.compiled = True


@contextmanager
def applied(pipeline: Any) -> Iterator[None]:
    """The part of `compile_networks` that is global, and so must not outlast a step."""
    with ExitStack() as stack:
        if getattr(pipeline, "compiled", False):
            stack.enter_context(torch._dynamo.config.patch(tensors.RECOMPILE_LIMITS))
            stack.enter_context(patch.object(transformer, "_release_input_storage", _keep_storage))
            stack.enter_context(patch.object(tae, "apply_parallel_with_boundary", _compiled_autoencoder))
        yield


class _Constant(nn.Module):
    def __init__(self, value: Tensor) -> None:
        super().__init__()
        self.register_buffer("value", value)

    def forward(self, _: Tensor) -> Any:
        return self.value


def _channels_last(_: nn.Module, __: Any, tokens: Tensor) -> Tensor:
    return tokens.contiguous(memory_format=torch.channels_last_3d)


def _index_windows(model: Any, tokens: Tensor) -> None:
    """Fill upstream's cache of window indices ahead of the blocks: building them inside one breaks its graph."""
    frames, height, width = tokens.shape[2:]
    window = map(min, model._self_attn_window_hw, (height, width))
    sizes = (frames, height, width, *window)
    for shifted in (False, True):
        transformer._WindowRuntimeMetaCache.get(*sizes, shifted, not shifted, tokens.device)


def _keep_storage(_: Tensor) -> None:
    """A compiled graph frees its own tensors."""
