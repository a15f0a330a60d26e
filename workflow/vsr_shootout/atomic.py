"""Files and folders that appear whole or not at all."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Yield a hidden path beside `target`, with the same suffix, at which to make a file, a folder or a link.

    If the block succeeds, what it made is flushed to disk and renamed to `target`. Otherwise it is removed.
    The hidden name is fixed, so the next attempt clears what a killed one left.
    """
    partial = target.with_name(f".partial.{target.name}")
    target.parent.mkdir(parents=True, exist_ok=True)
    remove(partial)
    try:
        yield partial
        if not partial.is_symlink():
            for path in [*partial.rglob("*"), partial] if partial.is_dir() else [partial]:
                _flush(path)
        if partial.is_dir() or target.is_dir():
            remove(target)
        partial.replace(target)
        _flush(target.parent)
    finally:
        remove(partial)


@contextmanager
def replacing_any(stem: Path, suffix: str, suffixes: Iterable[str]) -> Iterator[Path]:
    """As `replacing`, for `stem` plus `suffix`. What stood there with another of `suffixes`, or none, goes too."""
    with replacing(Path(f"{stem}{suffix}")) as partial:
        yield partial
    for other in {"", *suffixes} - {suffix}:
        remove(Path(f"{stem}{other}"))


def write_text(target: Path, text: str) -> None:
    with replacing(target) as partial:
        partial.write_text(text, encoding="utf-8", newline="")


def remove(path: Path) -> None:
    """Remove a file, a folder or a link, if it is there. A link is never followed."""
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def _flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
