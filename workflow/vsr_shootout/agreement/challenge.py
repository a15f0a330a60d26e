"""The score of the AIM 2024 challenge: SROCC per (level, group), means per level, and their weighted mean."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TypedDict

from vsr_shootout.agreement.correlation import srocc
from vsr_shootout.agreement.rows import defined_mean
from vsr_shootout.challenge_layout import LEVEL_WEIGHTS, Ratings
from vsr_shootout.records.agreement import ChallengeScore
from vsr_shootout.tables import write_csv
from vsr_shootout.wording import listed

Submission = Mapping[str, Mapping[str, float]]  # group, video; higher is better


class GroupScore(TypedDict):
    level: str
    group: str
    videos: int
    srocc: float | None


class ScoredSubmission(ChallengeScore):
    groups: list[GroupScore]


class Final(TypedDict):
    metric: str
    public: float | None
    private: float | None
    final: float | None


def score_submission(metric: str, metric_type: str, submission: Submission, ratings: Ratings) -> ScoredSubmission:
    """A group that lacks a video's value is undefined: the rest of it would be another test."""
    groups: list[GroupScore] = []
    for (level, group), scores in ratings.items():
        values = submission.get(group, {})
        complete = scores.keys() <= values.keys()
        rho = srocc(list(scores.values()), [values[video] for video in scores]) if complete else None
        groups.append({"level": level, "group": group, "videos": len(scores), "srocc": rho})
    levels = {level: defined_mean(g["srocc"] for g in groups if g["level"] == level) for level in LEVEL_WEIGHTS}
    return {"metric": metric, "metric_type": metric_type, "levels": levels, "score": weighted(levels), "groups": groups}


def weighted(levels: Mapping[str, float | None]) -> float | None:
    """(0.3 easy + 0.4 medium + 0.5 hard) / 1.2. It takes all three."""
    terms = [weight * mean for level, weight in LEVEL_WEIGHTS.items() if (mean := levels[level]) is not None]
    return sum(terms) / sum(LEVEL_WEIGHTS.values()) if len(terms) == len(LEVEL_WEIGHTS) else None


def final(metric: str, public: float | None, private: float | None) -> Final:
    combined = None if public is None or private is None else (public + 2 * private) / 3
    return {"metric": metric, "public": public, "private": private, "final": combined}


def shortfalls(scored: ScoredSubmission) -> list[str]:
    """Why this is not the challenge's score over the whole set, if it is not."""
    notes = []
    if undefined := _undefined(scored):
        notes.append(
            f"{scored['metric']}: the challenge's level means leave out {listed(undefined)}, where SROCC is undefined "
            "(a value is missing, or all values or scores are equal)."
        )
    if scored["groups"] and (empty := [level for level, mean in scored["levels"].items() if mean is None]):
        notes.append(f"{scored['metric']}: no weighted score, as there is no SROCC for the level {listed(empty)}.")
    return notes


def write_scores(folder: Path, scored: Sequence[ScoredSubmission]) -> list[Path]:
    totals, groups = folder / "challenge_levels.csv", folder / "challenge_groups.csv"
    write_csv(
        totals,
        ["metric", "metric_type", *LEVEL_WEIGHTS, "score", "groups_undefined"],
        ({**one, **one["levels"], "groups_undefined": len(_undefined(one))} for one in scored),
    )
    write_csv(
        groups,
        ["metric", "level", "group", "videos", "srocc"],
        ({"metric": one["metric"], **group} for one in scored for group in one["groups"]),
    )
    return [totals, groups]


def write_finals(folder: Path, rows: Sequence[Final]) -> None:
    write_csv(folder / "challenge.csv", ["metric", "public", "private", "final"], rows)


def _undefined(scored: ScoredSubmission) -> list[str]:
    return [f"{group['level']}/{group['group']}" for group in scored["groups"] if group["srocc"] is None]
