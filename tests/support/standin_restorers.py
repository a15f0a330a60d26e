"""Random-weight checkpoints that respond to their input, in the released formats. They say nothing of quality."""

from pathlib import Path

import torch
from safetensors.torch import save_file

from vsr_shootout import checkouts
from vsr_shootout.restorers.cdavsr.network import Network

TINY_TRANSFORMER = {
    "num_attention_heads": 2,
    "attention_head_dim": 12,
    "in_channels": 48,
    "out_channels": 48,
    "text_dim": 4,
    "freq_dim": 2,
    "ffn_dim": 8,
    "num_layers": 2,
    "self_attn_window_hw": (2, 2),  # small enough for tiny frames to have shifted windows
}


@torch.no_grad()
@torch.random.fork_rng([])
def swiftvr_checkpoint(repo: Path, folder: Path, prompt_shape=(2, 4), **transformer) -> Path:
    """Fill `folder` (164 MB: the autoencoder's size is fixed) and return it, to be a method's `checkpoint`."""
    checkouts.make_importable(repo)
    from swiftvr.models import ReAE, WanTransformer3DModel

    torch.manual_seed(0)
    folder.mkdir(parents=True, exist_ok=True)
    autoencoder = ReAE()
    # As initialised, the signal fades from layer to layer and the output all but ignores the input.
    for name, parameter in autoencoder.named_parameters():
        parameter.mul_(1.9 if name.endswith("weight") else 0)
    autoencoder.decoder[-1].bias.fill_(0.5)
    save_file(autoencoder.state_dict(), folder / "reae.safetensors")
    save_file({"prompt_emb": torch.randn(1, *prompt_shape)}, folder / "prompt_embedding.safetensors")
    WanTransformer3DModel(**TINY_TRANSFORMER | transformer).save_pretrained(folder / "transformer")
    return folder


@torch.no_grad()
@torch.random.fork_rng([])
def cdavsr_checkpoint(folder: Path) -> Path:
    """Write `best.pth` into `folder` and return that file, to be a method's `checkpoint`."""
    torch.manual_seed(0)
    network = Network()
    # Strong enough for the offsets, the gate and the previous frame to show in the output.
    for layer in network.deform_align.conv_offset[::2]:
        layer.weight.mul_(3)
    for layer in (network.deform_align.dcn, network.convs[0], *network.conv_weight_l[::2]):
        layer.weight.mul_(2)
    network.upconv1.weight.mul_(0.5)
    folder.mkdir(parents=True, exist_ok=True)
    torch.save({"params": network.state_dict()}, folder / "best.pth")
    return folder / "best.pth"
