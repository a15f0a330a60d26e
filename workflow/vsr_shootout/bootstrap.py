"""The one recipe for intervals: 95% percentile bootstrap, 2000 resamples, a fixed seed.

Resamples are those of `scipy.stats.bootstrap(..., rng=numpy.random.default_rng(SEED))`, which is slow to import.
"""

from collections.abc import Mapping
from functools import lru_cache

import numpy as np

SEED = 20260821
RESAMPLES = 2000
_TAIL = 0.025

Interval = tuple[float, float] | tuple[None, None]


def in_name_order(values: Mapping[str, float]) -> np.ndarray:
    """The order in which values are resampled, so that the order in which they came decides nothing."""
    return np.array([values[name] for name in sorted(values)], dtype=float)


@lru_cache(maxsize=2)
def resamples(n: int) -> np.ndarray:
    """Indices [RESAMPLES, n] into n values. They depend on n alone, never on what was drawn before."""
    return np.random.default_rng(SEED).integers(0, n, (RESAMPLES, n))


def percentile_interval(estimates: np.ndarray) -> tuple[float, float]:
    """The central 95% of `estimates`. Both ends are computed alike, so negating them mirrors it to the last bit."""
    return float(np.quantile(estimates, _TAIL)) + 0.0, 0.0 - float(np.quantile(-estimates, _TAIL))


def mean_interval(values: Mapping[str, float]) -> Interval:
    """The interval of the mean of `values`, given by name. One value has none."""
    if len(values) < 2:
        return None, None
    return percentile_interval(in_name_order(values).take(resamples(len(values))).mean(axis=1))
