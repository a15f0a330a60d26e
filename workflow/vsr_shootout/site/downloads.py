"""Copies of a dataset's tables and records, so that the site can be published alone."""

import gzip
import json
from collections.abc import Iterator
from pathlib import Path

from vsr_shootout.site import exports
from vsr_shootout.site.paths import MAX_FILE_BYTES
from vsr_shootout.site.private_paths import PathFilter
from vsr_shootout.site.results import Results
from vsr_shootout.site.text import Text


def downloads(results: Results, private: PathFilter, t: Text, combined: Path | None) -> dict[str, bytes]:
    """Contents by file name. `combined` is the table of the challenge's final scores, if the study has one."""
    layout = results.layout
    files = {path.relative_to(layout.root).as_posix(): _copy(path, private) for path in _tables(results)}
    if combined and results.is_rated:
        files["challenge_final.csv"] = _copy(combined, private)
    if results.methods:
        files |= {"summary.md": exports.markdown(results, t), "summary.tex": exports.latex(results, t)}
    return dict(_within_limit(name, text.encode()) for name, text in sorted(files.items()))


def _within_limit(name: str, data: bytes) -> tuple[str, bytes]:
    return (name, data) if len(data) <= MAX_FILE_BYTES else (f"{name}.gz", gzip.compress(data, mtime=0))


def _tables(results: Results) -> Iterator[Path]:
    """What the dataset's steps say they made: a file that an earlier study left in the folder is not offered."""
    layout = results.layout
    yield from (layout.manifest, layout.issues, layout.summary)
    yield from map(layout.locate, results.summary.get("files", []))
    if results.agreement:
        yield layout.agreement
        yield from map(layout.locate, results.agreement.get("files", []))


def _copy(path: Path, private: PathFilter) -> str:
    if path.suffix == ".json":
        return json.dumps(private(json.loads(path.read_bytes())), indent=1, ensure_ascii=False) + "\n"
    return private(path.read_bytes().decode())
