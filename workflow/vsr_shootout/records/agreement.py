"""`agreement.json`: how well each metric follows the viewers of one dataset."""

from typing import TypedDict

from vsr_shootout.records.clips import Envelope


class Agreement(TypedDict):
    """A row of `agreement.csv`. Correlations are signed means over groups; None is undefined."""

    metric: str
    higher_is_better: bool | None
    groups: int  # in which the correlation is defined
    srocc: float | None
    ci_low: float | None
    ci_high: float | None
    kendall: float | None
    plcc: float | None
    picks_winner: float | None  # share of groups


class Opinion(TypedDict):
    """One video: what viewers and metrics made of it."""

    group: str
    item: str
    score: float
    values: dict[str, float | None]  # by column


class Strength(TypedDict):
    """A Bradley-Terry score on the logit scale."""

    clip: str | None  # None: over all clips
    method: str
    votes: int
    score: float | None
    ci_low: float | None
    ci_high: float | None


class ChallengeScore(TypedDict):
    metric: str
    metric_type: str
    levels: dict[str, float | None]
    score: float | None


class AgreementReport(Envelope):
    rows: list[Agreement]
    opinions: list[Opinion]
    strengths: list[Strength]  # from blind votes
    challenge: list[ChallengeScore]  # for a rated dataset
    notes: list[str]


class Vote(TypedDict):
    """One entry of `votes` in the file that the site's voting page saves: {"format_version": 1, "votes": [...]}."""

    id: str  # random, so that a vote saved twice counts once
    dataset: str
    clip: str
    left: str
    right: str
    left_digest: str  # of the output that was shown, so that a vote on an older output is told apart
    right_digest: str
    choice: str  # "left", "right" or "tie"
