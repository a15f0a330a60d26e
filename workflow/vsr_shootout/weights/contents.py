"""Checks of what a weight file holds. pyiqa takes a file with unrelated keys and returns wrong scores."""

import hashlib
from math import prod
from pathlib import Path

from vsr_shootout import liveness
from vsr_shootout.errors import ShootoutError
from vsr_shootout.weights.shapes import OPTIONAL, REQUIRED, Shapes


def sha256(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
            liveness.beat()
    return digest.hexdigest()


def check_shapes(name: str, path: Path) -> None:
    """Raise ShootoutError unless the file's keys and shapes are those of the weights called `name`."""
    if name == "niqe":
        problems = _differences(REQUIRED[name](), {}, _matlab_shapes(path))
    elif name == "dover":
        branches = {key.partition(".")[0] for key in _tensor_shapes(path)}
        needed = {f"{view}_{part}" for view in ("technical", "aesthetic") for part in ("backbone", "head")}
        problems = _differences(dict.fromkeys(needed, ()), {}, dict.fromkeys(branches, ()))
    else:
        problems = _differences(REQUIRED[name](), OPTIONAL.get(name, {}), _tensor_shapes(path))
    if problems:
        raise ShootoutError(f"{path} does not hold the weights '{name}': {'; '.join(problems)}.")


def _differences(required: Shapes, optional: Shapes, found: Shapes) -> list[str]:
    known = required | optional
    groups = {
        "it lacks": sorted(required.keys() - found.keys()),
        "it should not have": sorted(found.keys() - known.keys()),
        "it has the wrong shape for": [
            f"{key} ({list(shape)}, expected {list(known[key])})"
            for key, shape in found.items()
            if known.get(key, shape) != shape
        ],
    }
    return [
        f"{problem} {keys[0]}" + (f" and {len(keys) - 1} more" if len(keys) > 1 else "")
        for problem, keys in groups.items()
        if keys
    ]


def _tensor_shapes(path: Path) -> Shapes:
    from vsr_shootout.weights.state import load_state

    return {key: tuple(tensor.shape) for key, tensor in load_state(path).items()}


def _matlab_shapes(path: Path) -> Shapes:
    from scipy.io import loadmat

    try:
        with path.open("rb") as file:
            arrays = loadmat(file)
    except Exception as error:  # scipy has no one error for a damaged file
        raise ShootoutError(f"{path} cannot be read as a MATLAB file ({error}).") from error
    # MATLAB stores a vector as a row or as a column, and NIQE takes either.
    return {
        key: (1, prod(array.shape)) if 1 in array.shape else array.shape
        for key, array in arrays.items()
        if not key.startswith("__")
    }
