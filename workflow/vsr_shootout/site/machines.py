"""What the methods ran on: here, and in another results folder with the same clips."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from vsr_shootout.layout import Layout
from vsr_shootout.records import store
from vsr_shootout.records.summary import RuntimeRow
from vsr_shootout.site.results import Results

_CIRCUMSTANCES = ("revision", "torch", "gpu", "driver", "cpu")
_FEW = 4  # a detail with more values belongs to the clip, and stands in runtime.csv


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


def circumstances(results: Results, method: str) -> dict[str, Any]:
    """Versions, hardware and the method's own details: the value that its runs found, or the few that they did."""
    found: dict[str, list[Any]] = {}
    for row in results.summary["runtime"]:
        if row["method"] == method:
            for key, value in [*((key, dict(row)[key]) for key in _CIRCUMSTANCES), *row["details"].items()]:
                if value not in found.setdefault(key, []):
                    found[key].append(value)
    return {key: values if values[1:] else values[0] for key, values in found.items() if len(values) <= _FEW}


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
