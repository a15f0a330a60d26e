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
        elif not _fits_manifest(cell, clip, metric):
            message = f"{path} scores other frames than the manifest's, so it is not used. Delete it and run again."
            report(output["name"], _fatal("frames_mismatch", message))
        else:
            cells[output["name"]] = cell
            for note in cell["notes"]:
                report(output["name"], note)
    if len({tuple(cell["frames"]) for cell in cells.values() if cell["value"] is not None}) > 1:
        message = "the methods' cells score different frames, so none is used. Delete them and run again."
        report("", _fatal("frames_mismatch", message))
        return {}
    _compare_recipes(cells, report)
    return cells


def recipe_without_frames(cell: Cell) -> dict[str, Any]:
    return {key: value for key, value in cell["recipe"].items() if key != "frames"}


def _fits_manifest(cell: Cell, clip: Clip, metric: MetricSpec) -> bool:
    frames = cell["frames"]
    if cell["per_frame"] is not None and len(cell["per_frame"]) != len(frames):
        return False
    if not frames:
        return cell["value"] is None
    offered = list(range(clip["frames"])) if metric["every_frame"] else clip["sampled_frames"]
    # A video metric picks among the frames offered: DOVER samples them, and a temporal metric cannot score the first.
    return set(frames) <= set(offered) if metric["is_video"] else frames == offered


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
