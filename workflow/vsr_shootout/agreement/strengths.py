"""From blind votes to a strength for each method, over all clips and on each."""

from collections.abc import Iterator, Sequence
from itertools import compress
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
        votes_by_method = counts.sum(axis=(0, 1)) + counts.sum(axis=(0, 2))
        for method, cast, score, half_width in zip(methods, votes_by_method, fit.scores, fit.half_widths, strict=True):
            rows.append(
                {
                    "clip": name,
                    "method": method,
                    "votes": round(cast),
                    "score": _defined(score),
                    "ci_low": _defined(score - half_width),
                    "ci_high": _defined(score + half_width),
                }
            )
        for remark in _remarks(fit, methods):
            places.setdefault(remark, []).append(name or "all clips together")
    return rows, [f"{remark} On: {listed(where)}." for remark, where in places.items()]


def _defined(value: float) -> float | None:
    return None if np.isnan(value) else float(value)


def _remarks(fit: bradley_terry.Fit, methods: Sequence[str]) -> Iterator[str]:
    if unlinked := listed(compress(methods, np.isnan(fit.scores))):
        yield f"No score for {unlinked}: never compared with the scored methods, even through others."
    if unbeaten := listed(compress(methods, fit.unbeaten)):
        yield (
            f"{unbeaten} never lost to the other methods, so the votes set no limit to that lead; "
            "one tie was added to each one-sided pair."
        )


def write_strengths(folder: Path, rows: Sequence[Strength]) -> Path:
    path = folder / "strengths.csv"
    write_csv(path, ["clip", "method", "votes", "score", "ci_low", "ci_high"], rows)
    return path
