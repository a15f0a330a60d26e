"""What a worker may use: the pool gives it one device and a set of cores."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import torch


def cores() -> list[int]:
    """Ids of the CPU cores that this process may run on."""
    if hasattr(os, "sched_getaffinity"):
        return sorted(os.sched_getaffinity(0))
    return list(range(os.cpu_count() or 1))


def torch_device() -> torch.device:
    """The lane's GPU, which is the only one visible, or else the CPU."""
    import torch

    return torch.device("cuda" if torch.cuda.is_available() else "cpu")
