"""Timings of the same methods on the same clips in another results folder."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from vsr_shootout.layout import Layout
from vsr_shootout.records import store
from vsr_shootout.records.summary import RuntimeRow
from vsr_shootout.site.results import Results


@dataclass(frozen=True)
class Timing:
    hardware: str
    fps: float
    peak_vram_gib: float | None


@dataclass(frozen=True)
class SideBySide:
    method: str
    clips: int
    here: Timing
    there: Timing


def other_machines(results: Results, folders: Sequence[str]) -> list[tuple[str, list[SideBySide]]]:
    """Each folder's name, and a row per method that both have timed."""
    found = []
    for folder in map(Path, folders):
        summary = Layout(folder).dataset(results.id).summary
        theirs = store.read(summary)["runtime"] if summary.exists() else []
        found.append((folder.name, list(_side_by_side(results.summary["runtime"], theirs))))
    return found


def _side_by_side(ours: list[RuntimeRow], theirs: list[RuntimeRow]) -> Iterator[SideBySide]:
    """Only the same work counts: a clip of the same name, length and size."""

    def work(row: RuntimeRow) -> tuple[str, str, int, float]:
        return row["method"], row["clip"], row["frames"], row["output_megapixels"]

    there = {work(row): row for row in theirs}
    for method in dict.fromkeys(row["method"] for row in ours):
        if shared := [row for row in ours if row["method"] == method and work(row) in there]:
            yield SideBySide(method, len(shared), _timing(shared), _timing([there[work(row)] for row in shared]))


def _timing(rows: list[RuntimeRow]) -> Timing:
    return Timing(
        hardware="; ".join(sorted({row["gpu"] or row["cpu"] for row in rows})),
        fps=sum(row["frames"] for row in rows) / sum(row["seconds"] for row in rows),
        peak_vram_gib=max((row["peak_vram_gib"] for row in rows if row["peak_vram_gib"] is not None), default=None),
    )
