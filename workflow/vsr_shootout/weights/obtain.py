"""The workflow's step for one weight file: find or fetch it, check it and say which it is."""

import hashlib
from contextlib import suppress
from pathlib import Path
from typing import TypedDict

from vsr_shootout.catalog.weights import WEIGHTS
from vsr_shootout.errors import ShootoutError
from vsr_shootout.weights import contents, locate


class Obtained(TypedDict):
    path: str
    sha256: str
    source: str  # "study", "TORCH_HOME", or the address of the catalog's source


def obtain(name: str, path: str | Path | None = None) -> Obtained:
    """The checked file for the weights called `name`: `path` if given, else TORCH_HOME's copy, else the source's.

    The first file found is the only one tried. If it is wrong, or none can be had, ShootoutError says what to do.
    """
    if name not in WEIGHTS:
        raise ShootoutError(f"There are no weights called '{name}'. The names are: {', '.join(WEIGHTS)}.")
    try:
        if path is not None:
            return _record(name, _named_file(path), "study", None)
        if cached := locate.torch_home_file(name):
            return _record(name, cached, "TORCH_HOME", None)
        file = locate.source_file(name) or _download(name)
        return _record(name, file, WEIGHTS[name].source.address, WEIGHTS[name].sha256)
    except (ShootoutError, OSError) as error:
        raise ShootoutError(f"{error} {locate.instructions(name)}") from error


def _named_file(path: str | Path) -> Path:
    file = Path(path).expanduser().absolute()
    if not file.is_file():
        raise ShootoutError(f"{file}, which the study names, is not a file.")
    return file


def _download(name: str) -> Path:
    from vsr_shootout.weights.download import download  # its imports would slow down a warm start

    return download(name)


def _record(name: str, file: Path, source: str, required_hash: str | None) -> Obtained:
    stamp = _stamp(name, file)
    remembered = _recall(stamp)
    digest = remembered or contents.sha256(file)
    published = WEIGHTS[name].sha256
    try:
        if required_hash and not digest.startswith(required_hash):
            raise ShootoutError(f"{file} has the SHA-256 {digest}, which should begin with {required_hash}.")
        # The published file is known to be right, and not opening it spares importing torch.
        if not remembered and not (published and digest.startswith(published)):
            contents.check_shapes(name, file)
    except ShootoutError as error:
        raise ShootoutError(f"{error} Remove or replace that file.") from error
    if not remembered:
        with suppress(OSError):  # a read-only cache only costs time
            stamp.parent.mkdir(parents=True, exist_ok=True)
            stamp.write_text(digest, encoding="ascii")
    return {"path": str(file), "sha256": digest, "source": source}


def _stamp(name: str, file: Path) -> Path:
    """Where the hash is kept once this state of the file has passed. Any write to it changes its ctime."""
    status = file.stat()
    identity = (name, str(file.resolve()), status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    return locate.cache_folder() / "checked" / hashlib.sha256(ascii(identity).encode()).hexdigest()


def _recall(stamp: Path) -> str | None:
    with suppress(OSError):
        digest = stamp.read_text(encoding="ascii")
        if len(digest) == 64:  # not cut short by a crash, nor being written
            return digest
    return None
