"""What a pair's interval says, given a margin within which differences do not matter."""

from vsr_shootout.records.summary import Pair, Verdict
from vsr_shootout.statistics.pairs import MIN_CLIPS


def advantage(pair: Pair, higher_is_better: bool) -> tuple[float, float] | None:
    """The interval of how much better `method_a` is. None where there are too few clips to go by it."""
    low, high = pair["ci_low"], pair["ci_high"]
    if pair["n"] < MIN_CLIPS or low is None or high is None:
        return None
    return (low, high) if higher_is_better else (-high, -low)


def judge(pair: Pair, higher_is_better: bool, margin: float) -> Verdict:
    """A verdict needs the whole interval on one side of the margin, or within it."""
    verdict: Verdict = {"method_a": pair["method_a"], "method_b": pair["method_b"], "verdict": "undecided"}
    if interval := advantage(pair, higher_is_better):
        low, high = interval
        if low > margin:
            verdict["verdict"] = "better"
        elif high < -margin:
            verdict["verdict"] = "worse"
        elif -margin <= low and high <= margin:
            verdict["verdict"] = "equivalent"
    return verdict
