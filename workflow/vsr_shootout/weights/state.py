"""Reading a checkpoint without running any code that it may hold."""

import zipfile
from pathlib import Path

import torch
from safetensors.torch import load_file

from vsr_shootout.errors import ShootoutError
from vsr_shootout.weights import torchscript


def load_state(path: Path | str) -> dict[str, torch.Tensor]:
    """The tensors of a safetensors file, a `torch.save` file or a TorchScript archive, by name, on the CPU.

    As in pyiqa, a `params` wrapper and DataParallel's `module.` prefix are dropped. Where the format allows, the file
    is mapped, so that unused tensors are never read.
    """
    try:
        state = _read(Path(path))
    except Exception as error:  # a damaged pickle can raise nearly anything
        raise ShootoutError(
            f"{path} cannot be read as a checkpoint: it is damaged, or holds objects other than tensors, "
            f"which are never loaded ({type(error).__name__})."
        ) from error
    if isinstance(state, dict):
        state = state.get("params", state)
    if not isinstance(state, dict) or not all(isinstance(value, torch.Tensor) for value in state.values()):
        raise ShootoutError(f"{path} is not a plain mapping of names to tensors.")
    return {str(key).removeprefix("module."): tensor.detach() for key, tensor in state.items()}


def _read(path: Path) -> object:
    if path.suffix == ".safetensors":
        return load_file(path)
    is_archive = zipfile.is_zipfile(path)
    if is_archive and torchscript.is_torchscript(path):
        return torchscript.read_tensors(path)
    return torch.load(path, map_location="cpu", weights_only=True, mmap=is_archive)
