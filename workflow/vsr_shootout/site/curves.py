"""Per-frame scores, read from the cells. A clip's curves are a file of their own, loaded when they are looked at."""

from typing import TypedDict

from vsr_shootout.records import store
from vsr_shootout.records.clips import Cell, Clip
from vsr_shootout.records.summary import Column
from vsr_shootout.site.results import Results

_MAX_POINTS = 1000


class Curve(TypedDict):
    column: str
    method: str
    frames: list[int]
    values: list[float | None]
    worst_frame: int
    worst_value: float


def clip_curves(results: Results, clip: Clip) -> list[Curve]:
    curves = []
    for name, column in results.columns.items():
        if name == column["metric"]["name"]:  # parts have no values per frame
            for output in clip["outputs"].values():
                cell: Cell = store.read(results.layout.cell(clip["id"], output["id"], column["metric"]["id"]))
                if any(value is not None for value in cell.get("per_frame") or []):
                    curves.append(_curve(column, output["name"], cell))
    return curves


def _curve(column: Column, method: str, cell: Cell) -> Curve:
    """A long clip keeps the worst frame of each stretch, so that thinning hides no dip."""
    sign = 1 if column["higher_is_better"] else -1

    def worst(points: list[tuple[int, float | None]]) -> tuple[int, float | None]:
        return min(points, key=lambda point: float("inf") if point[1] is None else sign * point[1])

    points = list(zip(cell["frames"], cell["per_frame"] or [], strict=True))
    if len(points) > _MAX_POINTS:
        stretch = -(-len(points) // _MAX_POINTS)
        points = [worst(points[start : start + stretch]) for start in range(0, len(points), stretch)]
    frame, value = worst(points)
    assert value is not None
    return {
        "column": column["name"],
        "method": method,
        "frames": [index for index, _ in points],
        "values": [score and float(f"{score:.6g}") for _, score in points],
        "worst_frame": frame,
        "worst_value": value,
    }
