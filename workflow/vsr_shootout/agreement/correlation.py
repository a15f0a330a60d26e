"""Signed correlations within one group. None is undefined: too few values, or all of one side equal."""

from collections.abc import Sequence

import numpy as np

from vsr_shootout.ranking import average_ranks


def varies(values: Sequence[float]) -> bool:
    return len(set(values)) > 1


def plcc(scores: Sequence[float], values: Sequence[float]) -> float | None:
    """Pearson's, of the values as they are: no logistic is fitted first."""
    if not (varies(scores) and varies(values) and np.isfinite(values).all()):
        return None
    x, y = np.subtract(scores, np.mean(scores)), np.subtract(values, np.mean(values))
    return float(np.clip((x * y).sum() / np.sqrt((x * x).sum() * (y * y).sum()), -1, 1))


def srocc(scores: Sequence[float], values: Sequence[float]) -> float | None:
    return plcc(average_ranks(scores).tolist(), average_ranks(values).tolist())


def kendall(scores: Sequence[float], values: Sequence[float]) -> float | None:
    """Tau-b, which allows for ties."""
    from scipy.stats import kendalltau  # takes a second, which scoring a submission need not pay

    return float(kendalltau(scores, values).statistic) if varies(scores) and varies(values) else None
