"""Bradley-Terry strengths: the chance that i is preferred to j is 1 / (1 + exp(score_j - score_i))."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.special import expit, ndtri, stdtrit

_CONFIDENCE = 0.975  # one side of 95%
_MAX_STEPS = 200
_DIGITS = 9  # methods that the votes cannot tell apart get the very same score


@dataclass(frozen=True)
class Fit:
    """Arrays have an entry per method; NaN for a method that no chain of votes links to those scored."""

    scores: np.ndarray  # their mean is 0
    half_widths: np.ndarray  # of 95% intervals
    unbeaten: np.ndarray  # bool: marks a set of methods that never lost to, nor tied with, the rest


def fit(wins: np.ndarray) -> Fit:
    """Maximum likelihood from `wins[clip, i, j]`: how often i was preferred to j, a tie being half a win for each.

    Intervals are Wald's. Over several clips they widen to the clip-clustered ones, where clips disagree.
    """
    linked = _largest_linked(wins.sum(axis=0))
    by_clip = wins[:, linked][:, :, linked]
    by_clip = by_clip[by_clip.any(axis=(1, 2))]
    total = by_clip.sum(axis=0)

    # Where some methods never lose to the rest, the likelihood has no maximum. One tie added to each pair
    # across that divide gives it one.
    _, tiers = connected_components(total > 0, connection="strong")
    across = (tiers[:, None] != tiers) & (total + total.T > 0)
    beaten = tiers[(across & (total > 0)).any(axis=0)]
    total = total + across / 2

    scores = _maximise(total)
    covariance = _covariance(total, scores)
    half_widths = ndtri(_CONFIDENCE) * np.sqrt(np.diag(covariance))
    if (clips := len(by_clip)) > 1:
        pulls = _gradient(by_clip, scores) @ covariance
        clustered = stdtrit(clips - 1, _CONFIDENCE) * np.sqrt(clips * pulls.var(axis=0, ddof=1))
        half_widths = np.maximum(half_widths, clustered)

    result = Fit(np.full(len(linked), np.nan), np.full(len(linked), np.nan), np.zeros(len(linked), dtype=bool))
    result.scores[linked] = scores.round(_DIGITS) + 0.0
    result.half_widths[linked] = half_widths
    result.unbeaten[linked] = across.any() & ~np.isin(tiers, beaten)
    return result


def _largest_linked(wins: np.ndarray) -> np.ndarray:
    """Scores of methods that were never compared, even through others, have no common scale."""
    count, sets = connected_components(wins > 0, connection="weak")
    return sets == max(range(count), key=lambda one: ((sets == one).sum(), wins[sets == one].sum()))


def _maximise(wins: np.ndarray) -> np.ndarray:
    """Newton's method, with no difference moved by more than one logit at a time: such a step cannot overshoot."""
    scores = np.zeros(len(wins))
    for _ in range(_MAX_STEPS):
        step = _covariance(wins, scores) @ _gradient(wins, scores)
        size = np.ptp(step)
        scores += step / max(1.0, size)
        if size < 1e-8:
            return scores - scores.mean()
    raise ArithmeticError("The Bradley-Terry fit did not converge.")


def _gradient(wins: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Of the log-likelihood: each method's wins less those expected."""
    return (wins - (wins + wins.swapaxes(-1, -2)) * expit(scores[:, None] - scores)).sum(axis=-1)


def _covariance(wins: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """The inverse of the Fisher information, for scores whose mean is held at 0."""
    chance = expit(scores[:, None] - scores)
    weights = (wins + wins.T) * chance * chance.T
    mean = 1 / len(wins)
    return np.linalg.inv(np.diag(weights.sum(axis=1)) - weights + mean) - mean
