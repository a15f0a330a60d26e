"""What the adapters that run on torch share: checkpoints, the way to and from the device, and 8-bit output."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import torch
import torch._dynamo.exc
from safetensors.torch import load_file

from vsr_shootout.errors import ShootoutError
from vsr_shootout.restorers.contract import Item, Job

# Graphs are compiled per frame size. Beyond its default limit of 8, torch falls back to eager with only a log line.
RECOMPILE_LIMITS = {"recompile_limit": 4096, "accumulated_recompile_limit": 4096}


def read_checkpoint(path: Path) -> Any:
    """A .safetensors or pickled checkpoint, on the CPU. No code in it is run."""
    try:
        if path.suffix == ".safetensors":
            return load_file(path)
        return torch.load(path, map_location="cpu", weights_only=True)
    except Exception as error:  # a damaged pickle can raise anything
        raise ShootoutError(
            f"{path} is damaged or unreadable, or holds code as well as tensors, which is never run. "
            "Download it again, or export its state dict as .safetensors."
        ) from error


@contextmanager
def explaining_compile_errors() -> Iterator[None]:
    try:
        yield
    except torch._dynamo.exc.TorchDynamoException as error:
        cause = str(error).strip().partition("\n")[0][:200]
        raise ShootoutError(
            f"torch.compile failed ({cause}). It needs gcc and g++. Install them, or set `compile: false`."
        ) from error


def has_fast_bf16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported()


def staged(array: np.ndarray, device: torch.device) -> torch.Tensor:
    """`array` on the host, pinned if need be, so that `.to(device, non_blocking=True)` does not wait."""
    tensor = torch.from_numpy(array)
    return tensor.pin_memory() if device.type == "cuda" else tensor


def to_frames(pictures: torch.Tensor) -> torch.Tensor:
    """Floats [T, 3, H, W] in 0..1, rounded to uint8 [T, H, W, 3]."""
    return (pictures.float().clamp(0, 1) * 255).round().to(torch.uint8).permute(0, 2, 3, 1).contiguous()


def on_device(
    job: Job, device: torch.device, step: Callable[[Item], torch.Tensor], items: Iterable[Item]
) -> Iterator[np.ndarray]:
    """The frames of `step(item)`, uint8 [T, H, W, 3], for each item, with the device's time added to `job`.

    A GPU is given the next step before we wait for the last one, so that it does not idle in between.
    """
    if device.type != "cuda":
        for item in items:
            with job.timing("device"):
                frames = step(item)
            yield from frames.numpy()
        return

    def finished(start: torch.cuda.Event, end: torch.cuda.Event, frames: torch.Tensor) -> np.ndarray:
        end.synchronize()
        job.spent("device", start.elapsed_time(end) / 1000)
        return frames.numpy()

    running = None
    for item in items:
        start, end = (torch.cuda.Event(enable_timing=True, blocking=True) for _ in range(2))
        start.record()
        frames = step(item).to("cpu", non_blocking=True)
        end.record()
        if running:
            yield from finished(*running)
        running = start, end, frames
    if running:
        yield from finished(*running)


def synchronize(device: torch.device) -> None:
    if device.type == "cuda":
        torch.cuda.current_stream().synchronize()
