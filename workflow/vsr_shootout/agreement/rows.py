"""The agreement table: for each metric, its correlations with the viewers, averaged over groups."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from statistics import fmean

from vsr_shootout import bootstrap
from vsr_shootout.agreement.correlation import kendall, plcc, srocc, varies
from vsr_shootout.records.agreement import Agreement, Opinion
from vsr_shootout.tables import write_csv
from vsr_shootout.wording import counted, listed

AGREEMENT_FILE = "agreement.csv"
_COLUMNS = ["metric", "srocc", "ci_low", "ci_high", "kendall", "plcc", "picks_winner", "groups", "higher_is_better"]


def agreement_rows(
    opinions: Sequence[Opinion], directions: Mapping[str, bool | None]
) -> tuple[list[Agreement], list[str]]:
    """A row for each metric in `directions`, and notes on what could not be counted."""
    groups: dict[str, list[Opinion]] = {}
    for opinion in opinions:
        groups.setdefault(opinion["group"], []).append(opinion)
    rows: list[Agreement] = []
    notes: list[str] = []
    undefined: dict[tuple[str, ...], list[str]] = {}  # metrics by the groups that they lack
    for metric, higher_is_better in directions.items():
        samples = {name: _sample(members, metric) for name, members in groups.items()}
        defined = {name: rho for name, sample in samples.items() if (rho := srocc(*sample)) is not None}
        low, high = bootstrap.mean_interval(defined)
        rows.append(
            {
                "metric": metric,
                "higher_is_better": higher_is_better,
                "groups": len(defined),
                "srocc": defined_mean(defined.values()),
                "ci_low": low,
                "ci_high": high,
                "kendall": defined_mean(kendall(*sample) for sample in samples.values()),
                "plcc": defined_mean(plcc(*sample) for sample in samples.values()),
                "picks_winner": defined_mean(_picks_winner(*sample, higher_is_better) for sample in samples.values()),
            }
        )
        if missing := len(opinions) - sum(len(scores) for scores, _ in samples.values()):
            notes.append(f"{metric} has no value for {counted(missing, 'video')}: its row rests on the others.")
        if lacking := tuple(name for name in groups if name not in defined):
            undefined.setdefault(lacking, []).append(metric)
    notes += [
        f"The correlation of {listed(metrics)} is undefined in {len(lacking)} of {counted(len(groups), 'group')}, "
        f"which the means leave out (fewer than two videos, or all values or scores equal): {listed(lacking)}."
        for lacking, metrics in undefined.items()
    ]
    return rows, notes


def write_agreement(folder: Path, rows: Sequence[Agreement]) -> Path:
    write_csv(folder / AGREEMENT_FILE, _COLUMNS, rows)
    return folder / AGREEMENT_FILE


def defined_mean(values: Iterable[float | None]) -> float | None:
    defined = [value for value in values if value is not None]
    return fmean(defined) if defined else None


def _sample(members: Sequence[Opinion], metric: str) -> tuple[list[float], list[float]]:
    """Scores and values, sorted so that the order of a table's rows does not reach the last digit."""
    pairs = sorted((member["score"], value) for member in members if (value := member["values"][metric]) is not None)
    return [score for score, _ in pairs], [value for _, value in pairs]


def _picks_winner(scores: Sequence[float], values: Sequence[float], higher_is_better: bool | None) -> float | None:
    """The chance that the metric's favourite, drawn by lot if it has several, is one of the viewers'."""
    if higher_is_better is None or not varies(scores):
        return None
    best_score, best_value = max(scores), max(values) if higher_is_better else min(values)
    return fmean(score == best_score for score, value in zip(scores, values, strict=True) if value == best_value)
