"""From blind votes to a strength for each method, over all clips and on each."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from vsr_shootout.agreement import bradley_terry
from vsr_shootout.agreement.votes import LEFT_SHARE
from vsr_shootout.records.agreement import Strength, Vote
from vsr_shootout.tables import write_csv
from vsr_shootout.wording import listed


def strengths(votes: Sequence[Vote], methods: Sequence[str]) -> tuple[list[Strength], list[str]]:
    """Rows for all clips together and for each clip with votes, and notes on scores to be read with care."""
    if not votes:
        return [], []
    clips = {clip: index for index, clip in enumerate(sorted({vote["clip"] for vote in votes}))}
    wins = np.zeros((len(clips), len(methods), len(methods)))
    for vote in votes:
        clip, left, right = clips[vote["clip"]], methods.index(vote["left"]), methods.index(vote["right"])
        wins[clip, left, right] += LEFT_SHARE[vote["choice"]]
        wins[clip, right, left] += 1 - LEFT_SHARE[vote["choice"]]

    rows: list[Strength] = []
    places: dict[str, list[str]] = {}  # by remark
    for name, counts in [(None, wins), *((clip, wins[[index]]) for clip, index in clips.items())]:
        fit = bradley_terry.fit(counts)
        for index, method in enumerate(methods):
            cast = round(counts[:, index].sum() + counts[:, :, index].sum())
            row: Strength = {
                "clip": name,
                "method": method,
                "votes": cast,
                "score": None,
                "ci_low": None,
                "ci_high": None,
            }
            score, half_width = float(fit.scores[index]), float(fit.half_widths[index])
            if not np.isnan(score):
                row.update({"score": score, "ci_low": score - half_width, "ci_high": score + half_width})
            rows.append(row)
            if remark := _remark(row, fit.unbeaten[index]):
                places.setdefault(remark, []).append(name or "all clips together")
    return rows, [f"{remark} On: {listed(where)}." for remark, where in places.items()]


def _remark(row: Strength, unbeaten: bool) -> str | None:
    if row["score"] is None:
        return f"{row['method']} has no score: it was never compared with the scored methods, even through others."
    if unbeaten:
        return (
            f"{row['method']} never lost to the methods below it, so the votes set no limit to its lead; "
            "one tie was added to each one-sided pair."
        )
    return None


def write_strengths(folder: Path, rows: Sequence[Strength]) -> Path:
    path = folder / "strengths.csv"
    write_csv(path, ["clip", "method", "votes", "score", "ci_low", "ci_high"], rows)
    return path
