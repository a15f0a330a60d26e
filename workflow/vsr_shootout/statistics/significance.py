"""P-values of paired differences."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np

from vsr_shootout import bootstrap

_EXACT_UP_TO = 16  # differences; two bytes of signs
_RANDOM_FLIPS = 9999
# Row b holds the eight signs that the bits of the byte b stand for.
_SIGNS = 1.0 - 2.0 * np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1, bitorder="little")


def sign_flip_p(deltas: Mapping[str, float]) -> float:
    """Two-sided permutation test of the mean: how often random signs give a sum as far from zero as the real ones."""
    values = bootstrap.in_name_order(deltas)
    values = values[values != 0]
    if not values.size:
        return 1.0
    # Looking up the sum of eight clips at a time is eight times less work than multiplying by signs.
    octets = np.pad(values, (0, -values.size % 8)).reshape(-1, 1, 8)
    sums = (octets * _SIGNS).sum(axis=2).take(_flips(values.size)).sum(axis=0)
    rounding = 1e-12 * np.abs(values).sum()
    return float(np.mean(np.abs(sums) >= abs(values.sum()) - rounding))


@lru_cache(maxsize=2)
def _flips(n: int) -> np.ndarray:
    """Sign patterns [octet, pattern], as indices into a table [octet, 256]. The first flips nothing."""
    octets = -(-n // 8)
    if n <= _EXACT_UP_TO:
        patterns = np.stack([np.arange(2**n) >> 8 * octet & 255 for octet in range(octets)])
    else:
        patterns = np.random.default_rng(bootstrap.SEED).integers(0, 256, (octets, 1 + _RANDOM_FLIPS))
        patterns[:, 0] = 0  # counting the observed signs keeps a sampled p-value valid, and above zero
    return patterns + 256 * np.arange(octets)[:, None]


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's step-down adjustment of one family of p-values, in the order given."""
    adjusted = [0.0] * len(p_values)
    floor = 0.0
    for place, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        floor = adjusted[index] = max(floor, min(1.0, (len(p_values) - place) * p_values[index]))
    return adjusted
