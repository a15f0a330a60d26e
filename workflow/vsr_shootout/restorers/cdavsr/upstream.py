"""Upstream's network class, imported from the user's checkout without BasicSR or mmcv."""

import sys
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import torch
from torch import nn
from torchvision.ops import DeformConv2d

from vsr_shootout import checkouts, loading
from vsr_shootout.restorers.cdavsr.network import ResidualBlock


def _deformable(deform_groups: int, **arguments: Any) -> DeformConv2d:
    """torchvision's operator computes what mmcv's does, and reads the number of groups off the offsets."""
    return DeformConv2d(**arguments)


def _layers(block: Callable[..., nn.Module], count: int, **arguments: Any) -> nn.Sequential:
    return nn.Sequential(*(block(**arguments) for _ in range(count)))


_STAND_INS: dict[str, Any] = {
    "basicsr.utils.registry": SimpleNamespace(ARCH_REGISTRY=SimpleNamespace(register=lambda: lambda cls: cls)),
    "basicsr.archs.arch_util": SimpleNamespace(ResidualBlockNoBN=ResidualBlock, make_layer=_layers, flow_warp=None),
    "mmcv.ops": SimpleNamespace(ModulatedDeformConv2d=_deformable),
}


def network(repo: Path) -> torch.nn.Module:
    checkouts.keep_clean()
    sys.modules.update(_STAND_INS)
    try:
        return loading.load(f"{repo / 'basicsr/archs/cdavsr_arch.py'}:CDAVSR")()
    finally:
        for name in _STAND_INS:
            del sys.modules[name]
