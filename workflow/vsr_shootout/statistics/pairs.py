"""Paired differences between methods: the same clips on both sides, and clips as the unit."""

from collections.abc import Mapping
from itertools import combinations
from statistics import fmean, median

from vsr_shootout import bootstrap
from vsr_shootout.records.summary import Column, Pair
from vsr_shootout.statistics.significance import holm, sign_flip_p

# With five clips, even five wins out of five happen by chance one time in sixteen.
MIN_CLIPS = 6

ByMethod = Mapping[str, Mapping[str, float | None]]  # one column's values: method, clip


class TestedPair(Pair):
    p_value: float | None  # before Holm's adjustment


def compare_all(column: Column, values: ByMethod) -> list[TestedPair]:
    """Every pair of methods on one column. These pairs are the family of Holm's adjustment."""
    pairs = [compare(column, values, a, b) for a, b in combinations(values, 2)]
    family = [(pair, pair["p_value"]) for pair in pairs if pair["p_value"] is not None]
    for (pair, _), adjusted in zip(family, holm([p for _, p in family]), strict=True):
        pair["p_holm"] = adjusted
    return pairs


def compare(column: Column, values: ByMethod, a: str, b: str) -> TestedPair:
    """Method `a` against `b`, as a family of one."""
    deltas = {
        clip: ours - theirs
        for clip, ours in values[a].items()
        if ours is not None and (theirs := values[b].get(clip)) is not None
    }
    above = sum(delta > 0 for delta in deltas.values())
    below = sum(delta < 0 for delta in deltas.values())
    low, high = bootstrap.mean_interval(deltas)
    excludes_zero = low is not None and high is not None and (low > 0 or high < 0)
    p_value = sign_flip_p(deltas) if deltas else None
    return {
        "metric": column["name"],
        "method_a": a,
        "method_b": b,
        "n": len(deltas),
        "mean_delta": fmean(deltas.values()) if deltas else None,
        "median_delta": median(deltas.values()) if deltas else None,
        "wins": above if column["higher_is_better"] else below,
        "ties": len(deltas) - above - below,
        "losses": below if column["higher_is_better"] else above,
        "ci_low": low,
        "ci_high": high,
        "significant": excludes_zero and len(deltas) >= MIN_CLIPS,
        "p_value": p_value,
        "p_holm": p_value,
    }
