"""What was left out or found amiss, arranged for the top of a page."""

from dataclasses import dataclass

from vsr_shootout.records.clips import Clip, Issue
from vsr_shootout.site.results import Results


@dataclass(frozen=True)
class Findings:
    fatal: list[Issue]
    others: dict[tuple[str, str], list[Issue]]  # by severity and code, warnings first
    warnings: int
    notes: int
    frames: int  # of the included clips
    frames_lost: int
    shortened_by: list[str]  # the methods whose outputs set a shorter common prefix


def findings(results: Results) -> Findings:
    issues = results.summary["issues"]
    warnings, notes = ([issue for issue in issues if issue["severity"] == level] for level in ("warn", "note"))
    others: dict[tuple[str, str], list[Issue]] = {}
    for issue in warnings + notes:
        others.setdefault((issue["severity"], issue["code"]), []).append(issue)
    shortest = (
        output["name"]
        for clip in results.clips
        for output in clip["outputs"].values()
        if output["frames"] == clip["frames"] < _full_length(clip)
    )
    return Findings(
        fatal=[issue for issue in issues if issue["severity"] == "fatal"],
        others=others,
        warnings=len(warnings),
        notes=len(notes),
        frames=sum(map(_full_length, results.clips)),
        frames_lost=sum(_full_length(clip) - clip["frames"] for clip in results.clips),
        shortened_by=list(dict.fromkeys(shortest)),
    )


def _full_length(clip: Clip) -> int:
    return clip["prepared"]["frames"] if clip["prepared"] else clip["frames"]
