"""Cheap evidence that files have changed, without reading them."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from vsr_shootout.config.base import Need
from vsr_shootout.sources import footage_files

Fingerprint = list[tuple[str, int, int]]


def of_files(files: Iterable[Path]) -> Fingerprint:
    """Name, size and modification time of those that exist."""
    found = []
    for file in files:
        try:
            status = file.stat()
        except OSError:
            continue
        found.append((file.name, status.st_size, status.st_mtime_ns))
    return found


def of_footage(paths: Iterable[Path]) -> Fingerprint:
    return of_files(file for path in paths for file in footage_files(path))


def of_needs(needs: Iterable[Need]) -> Fingerprint:
    return of_files(file for need in needs if need.path for file in _files_under(need.path))


def sizes(paths: Iterable[Path]) -> list[int]:
    """Count and total size of our own products. Their times are left out: a copied results folder stays valid."""
    found = of_files(file for path in paths for file in _files_under(path))
    return [len(found), sum(size for _, size, _ in found)]


def _files_under(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
        return
    for name in sorted(os.listdir(path)):  # noqa: PTH208
        if not name.startswith(".") and name != "__pycache__":
            yield from _files_under(path / name)
