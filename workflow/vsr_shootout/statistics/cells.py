"""Reading a clip's cells of one metric, and refusing those that must not become numbers."""

from collections.abc import Callable
from typing import Any

from vsr_shootout.layout import DatasetLayout
from vsr_shootout.records import store
from vsr_shootout.records.clips import Cell, Clip, Finding
from vsr_shootout.records.specs import MetricSpec

Report = Callable[[str, Finding], None]  # takes the method's name, or "" for a finding about the clip


def read_cells(layout: DatasetLayout, clip: Clip, metric: MetricSpec, report: Report) -> dict[str, Cell]:
    """The sound cells, by method name. Each other one is reported as fatal."""
    cells: dict[str, Cell] = {}
    expected = _manifest_frames(clip, metric)
    for output in clip["outputs"].values():
        path = layout.cell(clip["id"], output["id"], metric["id"])
        try:
            cell: Cell = store.read(path)
        except FileNotFoundError:
            report(output["name"], _fatal("scoring_failed", f"{path} is missing. Run the study again."))
            continue
        if "error" in cell:
            failure = cell["error"]
            report(output["name"], _fatal("scoring_failed", f"{failure['message']} (log: {failure['log']})"))
        elif cell["frames"] != expected or len(cell["per_frame"] or expected) != len(expected):
            message = (
                f"{path} does not hold scores for the manifest's {len(expected)} frames, so its value is not used. "
                "Delete it and run the study again."
            )
            report(output["name"], _fatal("frames_mismatch", message))
        else:
            cells[output["name"]] = cell
            for note in cell["notes"]:
                report(output["name"], note)
    _compare_recipes(cells, report)
    return cells


def recipe_without_frames(cell: Cell) -> dict[str, Any]:
    return {key: value for key, value in cell["recipe"].items() if key != "frames"}


def _manifest_frames(clip: Clip, metric: MetricSpec) -> list[int]:
    return list(range(clip["frames"])) if metric["is_video"] or metric["every_frame"] else clip["sampled_frames"]


def _compare_recipes(cells: dict[str, Cell], report: Report) -> None:
    """A method added later may have been scored on another device, or by newer libraries."""
    recipes = [recipe_without_frames(cell) for cell in cells.values()]
    differing = {key for recipe in recipes[1:] for key in recipe | recipes[0] if recipe.get(key) != recipes[0].get(key)}
    if differing:
        message = (
            f"the methods were scored under recipes that differ in {', '.join(sorted(differing))}. "
            "Score this metric again to compare like with like."
        )
        report("", {"severity": "warn", "code": "mixed_recipes", "message": message})


def _fatal(code: str, message: str) -> Finding:
    return {"severity": "fatal", "code": code, "message": message}
