"""Whether finished results bear out a demand such as "the optimised build is no worse than the official one"."""

from dataclasses import dataclass
from pathlib import Path

from vsr_shootout.errors import ShootoutError
from vsr_shootout.layout import DatasetLayout
from vsr_shootout.records import store
from vsr_shootout.records.summary import Column, Pair, Summary
from vsr_shootout.statistics.pairs import MIN_CLIPS, compare
from vsr_shootout.statistics.verdicts import advantage, judge
from vsr_shootout.user_json import read_json
from vsr_shootout.wording import counted, listed

_RELATIONS = {"no-worse": "no worse than", "better": "better than", "equivalent": "equivalent to"}


@dataclass(frozen=True)
class Demand:
    method_a: str
    relation: str  # a key of _RELATIONS
    method_b: str
    metric: str | None  # None: the study's decision
    margin: float | None  # None: the decision's if it is about this metric, else 0


@dataclass(frozen=True)
class Outcome:
    dataset: str
    holds: bool | None  # None: the metric is not scored on this dataset
    reason: str


def check(results: Path, demand: Demand, datasets: list[str]) -> list[Outcome]:
    """An outcome for each dataset that has both methods, or for each of `datasets`."""
    if demand.method_a == demand.method_b:
        raise ShootoutError(f"Both methods are {demand.method_a}. Name two different ones.")
    summaries = _read_summaries(results)
    if unknown := [name for name in datasets if name not in summaries]:
        raise ShootoutError(f"{results} has no dataset {listed(unknown)}. It has {listed(summaries, 20)}.")
    outcomes = []
    methods: dict[str, None] = {}
    for name in datasets or summaries:
        summary = summaries[name]
        if summary is None:
            outcomes.append(Outcome(name, False, "it has no finished summary. Run the study again."))
            continue
        own = [method["name"] for method in summary["methods"] if summary["kind"] != "rated"]
        methods |= dict.fromkeys(own)
        if demand.method_a in own and demand.method_b in own:
            outcomes.append(Outcome(name, *_check_dataset(summary, demand)))
        elif datasets:
            raise ShootoutError(f"The dataset {name} lacks one of the two methods. It has {listed(own, 20)}.")
    if not outcomes:
        raise ShootoutError(
            f"No dataset in {results} has both {demand.method_a} and {demand.method_b}. "
            f"The methods there: {listed(methods, 20)}."
        )
    if all(outcome.holds is None for outcome in outcomes) or (datasets and any(o.holds is None for o in outcomes)):
        raise ShootoutError(" ".join(f"{o.dataset}: {o.reason}" for o in outcomes if o.holds is None))
    return outcomes


def _read_summaries(results: Path) -> dict[str, Summary | None]:
    """By dataset name. None where a dataset was begun and its summary is missing or failed."""
    if results.is_file():
        paths = [results]
    else:
        layouts = [DatasetLayout(folder) for folder in [results, *sorted(results.glob("*/"))]]
        paths = [layout.summary for layout in layouts if layout.manifest.is_file() or layout.summary.is_file()]
        paths = [path for path in paths if path.parent.name != "site"]
    if not paths:
        raise ShootoutError(f"There is no summary.json in {results}. Give a study's results folder, after its run.")
    summaries: dict[str, Summary | None] = {}
    for path in paths:
        keys = dict(read_json(path).entries()) if path.is_file() else {"error": None}
        if "error" in keys or "skipped" in keys:
            summaries[path.parent.name] = None
        elif "paired" in keys:
            summary = store.read(path)
            summaries[summary["dataset"]["name"]] = summary
        else:
            raise ShootoutError(f"{path} is not a dataset's summary.json.")
    return summaries


def _check_dataset(summary: Summary, demand: Demand) -> tuple[bool | None, str]:
    decision, columns = summary["decision"], {column["name"]: column for column in summary["columns"]}
    metric = demand.metric or (decision["metric"] if decision else None)
    if metric is None or metric not in columns:
        problem = f"{metric} is not scored here" if metric else "the study's `decision` names no metric scored here"
        return None, f"{problem}. Give --metric, one of {listed(columns, 20)}."
    margin = demand.margin
    if margin is None:
        margin = decision["margin"] if decision and decision["metric"] == metric else 0.0

    values = summary["values"][metric]
    pair = compare(columns[metric], values, demand.method_a, demand.method_b)
    if left_out := summary["left_out"] + [clip for clip, value in values[demand.method_a].items() if value is None]:
        return False, f"{counted(len(left_out), 'clip')} left out of {metric}: {listed(left_out)}. See issues.csv."
    return _check_pair(pair, columns[metric], demand.relation, margin)


def _check_pair(pair: Pair, column: Column, relation: str, margin: float) -> tuple[bool, str]:
    interval = advantage(pair, column["higher_is_better"])
    if interval is None:
        return False, f"undecided: {counted(pair['n'], 'clip')}, and a verdict takes {MIN_CLIPS}."
    verdict = judge(pair, column["higher_is_better"], margin)["verdict"]
    # "No worse" is settled by one end of the interval, even where better and equivalent cannot be told apart.
    holds = interval[0] >= -margin if relation == "no-worse" else verdict == relation
    claim = f"{pair['method_a']} is {_RELATIONS[relation]} {pair['method_b']}"
    finding = claim if holds else f"not shown that {claim}; the verdict is {verdict}"
    direction = "higher" if column["higher_is_better"] else "lower"
    return holds, (
        f"{finding} ({column['name']}, {direction} is better: difference {pair['mean_delta']:+.4g}, "
        f"95% interval {pair['ci_low']:+.4g} to {pair['ci_high']:+.4g}, margin {margin:g}, {pair['n']} clips)."
    )
