"""The keys and shapes that each weight file must have."""

from collections.abc import Callable

Shapes = dict[str, tuple[int, ...]]


def _layer(name: str, *shape: int) -> Shapes:
    """A convolution, a linear layer or, with one dimension, a normalisation."""
    return {f"{name}.weight": shape, f"{name}.bias": shape[:1]}


def _features(indices: tuple[int, ...], widths: tuple[int, ...], kernels: tuple[int, ...]) -> Shapes:
    shapes: Shapes = {}
    for index, narrow, wide, kernel in zip(indices, (3, *widths[:-1]), widths, kernels, strict=True):
        shapes |= _layer(f"features.{index}", wide, narrow, kernel, kernel)
    return shapes


def _classifier(indices: tuple[int, ...], inputs: int) -> Shapes:
    first, second, third = (f"classifier.{index}" for index in indices)
    return _layer(first, 4096, inputs) | _layer(second, 4096, 4096) | _layer(third, 1000, 4096)


def _lpips(*widths: int) -> Shapes:
    return {f"lin{stage}.model.1.weight": (1, width, 1, 1) for stage, width in enumerate(widths)}


def _conv_and_batch_norm(conv: str, norm: str, wide: int, narrow: int, kernel: int) -> Shapes:
    return {
        f"{conv}.weight": (wide, narrow, kernel, kernel),
        **{f"{norm}.{part}": (wide,) for part in ("weight", "bias", "running_mean", "running_var")},
        f"{norm}.num_batches_tracked": (),
    }


def _clip_rn50() -> Shapes:
    shapes: Shapes = {
        "logit_scale": (),
        "positional_embedding": (77, 512),
        "text_projection": (512, 1024),
        "token_embedding.weight": (49408, 512),
        "visual.attnpool.positional_embedding": (50, 2048),
        **_layer("ln_final", 512),
        **_layer("visual.attnpool.c_proj", 1024, 2048),
    }
    for part in "qkv":
        shapes |= _layer(f"visual.attnpool.{part}_proj", 2048, 2048)
    for block in (f"transformer.resblocks.{index}" for index in range(12)):
        shapes |= {f"{block}.attn.in_proj_weight": (1536, 512), f"{block}.attn.in_proj_bias": (1536,)}
        shapes |= _layer(f"{block}.attn.out_proj", 512, 512) | _layer(f"{block}.ln_1", 512)
        shapes |= _layer(f"{block}.mlp.c_fc", 2048, 512) | _layer(f"{block}.mlp.c_proj", 512, 2048)
        shapes |= _layer(f"{block}.ln_2", 512)
    for step, sizes in enumerate([(32, 3, 3), (32, 32, 3), (64, 32, 3)], 1):
        shapes |= _conv_and_batch_norm(f"visual.conv{step}", f"visual.bn{step}", *sizes)
    inputs = 64
    for stage, (width, depth) in enumerate([(64, 3), (128, 4), (256, 6), (512, 3)], 1):
        shortcut = f"visual.layer{stage}.0.downsample"
        shapes |= _conv_and_batch_norm(f"{shortcut}.0", f"{shortcut}.1", 4 * width, inputs, 1)
        for block in (f"visual.layer{stage}.{index}" for index in range(depth)):
            for step, sizes in enumerate([(width, inputs, 1), (width, width, 3), (4 * width, width, 1)], 1):
                shapes |= _conv_and_batch_norm(f"{block}.conv{step}", f"{block}.bn{step}", *sizes)
            inputs = 4 * width
    return shapes


def _norms_and_mlp(block: str, width: int, hidden: int) -> Shapes:
    norms = _layer(f"{block}.norm1", width) | _layer(f"{block}.norm2", width)
    return norms | _layer(f"{block}.mlp.fc1", hidden, width) | _layer(f"{block}.mlp.fc2", width, hidden)


def _musiq() -> Shapes:
    shapes: Shapes = {
        "conv_root.weight": (64, 3, 7, 7),
        "transformer_encoder.cls": (1, 1, 384),
        "transformer_encoder.posembed_input.position_emb": (1, 100, 384),
        "transformer_encoder.scaleembed_input.scale_emb": (3, 384),
        **_layer("gn_root", 64),
        **_layer("embedding", 384, 16384),
        **_layer("transformer_encoder.encoder_norm", 384),
        **_layer("head", 1, 384),
    }
    for step, width, kernel in [("1", 64, 1), ("2", 64, 3), ("3", 256, 1), ("_proj", 256, 1)]:
        shapes |= {f"block1.conv{step}.weight": (width, 64, kernel, kernel)} | _layer(f"block1.gn{step}", width)
    for block in (f"transformer_encoder.transformer.encoderblock_{index}" for index in range(14)):
        shapes |= _norms_and_mlp(block, 384, 1152)
        for part in ("query", "key", "value", "out"):
            shapes |= _layer(f"{block}.attention.{part}", 384, 384)
    return shapes


def _vit_block(block: str, width: int, hidden: int) -> Shapes:
    attention = _layer(f"{block}.attn.qkv", 3 * width, width) | _layer(f"{block}.attn.proj", width, width)
    return attention | _norms_and_mlp(block, width, hidden)


def _maniqa() -> Shapes:
    shapes: Shapes = {"vit.cls_token": (1, 1, 768), "vit.pos_embed": (1, 785, 768)}
    shapes |= _layer("vit.patch_embed.proj", 768, 3, 8, 8) | _layer("vit.norm", 768) | _layer("vit.head", 1000, 768)
    for index in range(12):
        shapes |= _vit_block(f"vit.blocks.{index}", 768, 3072)
    for stage, inputs, width in [(1, 3072, 768), (2, 768, 384)]:
        shapes |= _layer(f"conv{stage}", width, inputs, 1, 1)
        shapes |= _layer(f"swintransformer{stage}.downsample", width, width, 3, 3)
        for index in range(2):
            for part in "qkv":
                shapes |= _layer(f"tablock{stage}.{index}.c_{part}", 784, 784)
            layer = f"swintransformer{stage}.layers.{index}"
            shapes |= _layer(f"{layer}.conv", width, width, 3, 3) | {f"{layer}.blocks.1.attn_mask": (49, 16, 16)}
            for block in (f"{layer}.blocks.0", f"{layer}.blocks.1"):
                shapes |= _vit_block(block, width, 768)
                shapes[f"{block}.attn.relative_position_bias_table"] = (49, 4)
                shapes[f"{block}.attn.relative_position_index"] = (16, 16)
    for head in ("fc_score", "fc_weight"):
        shapes |= _layer(f"{head}.0", 384, 384) | _layer(f"{head}.3", 1, 384)
    return shapes


# DOVER is absent: its network is defined by the user's checkout, whose strict load checks the file.
REQUIRED: dict[str, Callable[[], Shapes]] = {
    "alexnet": lambda: _features((0, 3, 6, 8, 10), (64, 192, 384, 256, 256), (11, 5, 3, 3, 3)),
    "vgg16": lambda: _features(
        (0, 2, 5, 7, 10, 12, 14, 17, 19, 21, 24, 26, 28), (64, 64, 128, 128, *[256] * 3, *[512] * 6), (3,) * 13
    ),
    "lpips_alex": lambda: _lpips(64, 192, 384, 256, 256),
    "lpips_vgg": lambda: _lpips(64, 128, 256, 512, 512),
    "dists": lambda: {"alpha": (1, 1475, 1, 1), "beta": (1, 1475, 1, 1)},
    "clip_rn50": _clip_rn50,
    "musiq": _musiq,
    "maniqa": _maniqa,
    "niqe": lambda: {"mu_prisparam": (1, 36), "cov_prisparam": (36, 36)},
}

# What the published files hold besides, and no metric reads.
OPTIONAL: dict[str, Shapes] = {
    "alexnet": _classifier((1, 4, 6), 9216),
    "vgg16": {
        **_classifier((0, 3, 6), 25088),
        **_layer("pre_logits.fc1", 4096, 512, 7, 7),
        **_layer("pre_logits.fc2", 4096, 4096, 1, 1),
        **_layer("head.fc", 1000, 4096),
    },
    "clip_rn50": {"input_resolution": (), "context_length": (), "vocab_size": ()},
}
