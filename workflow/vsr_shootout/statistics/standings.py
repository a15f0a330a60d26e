"""Where each method stands: its mean and rank on a column, the winners, and the consensus."""

from collections.abc import Mapping, Sequence
from statistics import fmean, median

import numpy as np

from vsr_shootout.ranking import average_ranks
from vsr_shootout.records.summary import Column, Consensus, MethodStatistics
from vsr_shootout.statistics.pairs import ByMethod

CONSENSUS_LABEL = "Heuristic ranking — not a calibrated quality score"

Standings = dict[str, MethodStatistics]  # on one column, by method


def standings(column: Column, values: ByMethod) -> Standings:
    table = {
        method: _describe(sorted(value for value in by_clip.values() if value is not None))
        for method, by_clip in values.items()
    }
    sign = -1 if column["higher_is_better"] else 1
    means = {method: sign * row["mean"] for method, row in table.items() if row["mean"] is not None}
    for method, rank in zip(means, average_ranks(list(means.values())), strict=True):
        table[method]["rank"] = float(rank)
    return table


def _describe(values: list[float]) -> MethodStatistics:
    return {
        "n": len(values),
        "mean": fmean(values) if values else None,
        "median": median(values) if values else None,
        "std": float(np.std(values, ddof=1)) if len(values) > 1 else None,
        "rank": None,
    }


def winners(table: Standings) -> list[str]:
    ranks = {method: row["rank"] for method, row in table.items() if row["rank"] is not None}
    return [method for method, rank in ranks.items() if rank == min(ranks.values())]


def consensus(columns: Sequence[Column], tables: Mapping[str, Standings]) -> Consensus:
    """Each metric has one vote: the columns of its parts have none."""
    ranks: dict[str, list[float]] = {}
    for column in columns:
        if column["name"] == column["metric"]["name"]:
            for method, row in tables[column["name"]].items():
                if row["rank"] is not None:
                    ranks.setdefault(method, []).append(row["rank"])
    return {"label": CONSENSUS_LABEL, "average_rank": {method: fmean(own) for method, own in ranks.items()}}
