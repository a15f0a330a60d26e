"""The values that the tables rest on: for every method the same clips, and within a clip the same frames."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from statistics import fmean

from vsr_shootout.layout import DatasetLayout
from vsr_shootout.records.clips import Cell, Clip, Finding, Issue, Manifest
from vsr_shootout.records.specs import MetricSpec
from vsr_shootout.records.summary import Column
from vsr_shootout.statistics.cells import Report, read_cells, recipe_without_frames


@dataclass
class Scores:
    columns: list[Column] = field(default_factory=list)
    values: dict[str, dict[str, dict[str, float | None]]] = field(default_factory=dict)  # column, method, clip
    frames: dict[tuple[str, str, str], int] = field(default_factory=dict)  # how many stand behind each value
    issues: list[Issue] = field(default_factory=list)


def read_scores(layout: DatasetLayout, manifest: Manifest, metrics: Sequence[MetricSpec]) -> Scores:
    scores = Scores()
    # A rated dataset's videos are not compared in pairs, and a submission wants each one's own value.
    paired = manifest["kind"] != "rated"
    clips = [clip for clip in manifest["clips"] if clip["included"]]
    for metric in metrics:
        columns = _columns(metric)
        scores.columns += columns.values()
        for column in columns.values():
            scores.values[column["name"]] = {method["name"]: {} for method in manifest["methods"] if paired}
        for clip in clips:
            report = partial(_report, scores, metric, clip)
            cells = read_cells(layout, clip, metric, report)
            if paired:
                cells = _on_common_frames(cells, report)
            for part, column in columns.items():
                if cells and not column["recipe"]:
                    column["recipe"] = recipe_without_frames(next(iter(cells.values())))
                values = _values(clip, cells, part)
                if paired:
                    values = _for_all_or_none(values, column, report)
                for method, value in values.items():
                    scores.values[column["name"]].setdefault(method, {})[clip["name"]] = value
                    scores.frames[column["name"], method, clip["name"]] = 0 if value is None else _count(cells[method])
    return scores


def _columns(metric: MetricSpec) -> dict[str | None, Column]:
    """By part; None is the metric's own value."""
    return {
        part: {
            "name": f"{metric['name']}_{part}" if part else metric["name"],
            "metric": {"name": metric["name"], "id": metric["id"]},
            "label": f"{metric['label']} {part}" if part else metric["label"],
            "higher_is_better": metric["higher_is_better"],
            "family": metric["family"],
            "licence": metric["licence"],
            "recipe": {},
        }
        for part in [None, *metric["parts"]]
    }


def _report(scores: Scores, metric: MetricSpec, clip: Clip, method: str, finding: Finding) -> None:
    name, message = metric["name"], finding["message"]
    scores.issues.append(
        {
            "clip": clip["name"],
            "method": method,
            "severity": finding["severity"],
            "code": finding["code"],
            "message": message if message.startswith(f"{name} ") else f"{name}: {message}",
        }
    )


def _on_common_frames(cells: dict[str, Cell], report: Report) -> dict[str, Cell]:
    """`cells` with each frame that is undefined for one method left out for all."""
    curves = {method: cell["per_frame"] for method, cell in cells.items() if cell["per_frame"]}
    gaps = {method: {at for at, score in enumerate(curve) if score is None} for method, curve in curves.items()}
    undefined: set[int] = set().union(*gaps.values())
    if all(own == undefined for own in gaps.values()):
        return cells
    common = dict(cells)
    for method, curve in curves.items():
        kept = [None if at in undefined else score for at, score in enumerate(curve)]
        defined = [score for score in kept if score is not None]
        common[method] = {**cells[method], "per_frame": kept, "value": fmean(defined) if defined else None}
    everyone = set.intersection(*gaps.values())
    causes = ", ".join(method for method, own in gaps.items() if own != everyone)
    message = (
        f"{len(undefined)} of {len(curve)} frames are undefined for {causes}, and are left out for every method "
        f"(n = {len(curve) - len(undefined)})."
    )
    report("", {"severity": "warn", "code": "frames_left_out", "message": message})
    return common


def _values(clip: Clip, cells: dict[str, Cell], part: str | None) -> dict[str, float | None]:
    found = {method: cell["parts"].get(part) if part else cell["value"] for method, cell in cells.items()}
    return {output["name"]: found.get(output["name"]) for output in clip["outputs"].values()}


def _for_all_or_none(values: dict[str, float | None], column: Column, report: Report) -> dict[str, float | None]:
    missing = [method for method, value in values.items() if value is None]
    if not missing:
        return values
    message = f"no value for {', '.join(missing)}, so this clip is left out of {column['name']} for every method."
    report("", {"severity": "warn", "code": "value_missing", "message": message})
    return dict.fromkeys(values)


def _count(cell: Cell) -> int:
    return len(cell["frames"]) - (cell["per_frame"] or []).count(None)
