"""A dataset's outcome in sentences. They restate the summary and compute no score of their own."""

from collections import Counter
from dataclasses import dataclass, field

from vsr_shootout.records.specs import Decision
from vsr_shootout.site.results import Results
from vsr_shootout.site.text import Text


@dataclass(frozen=True)
class Outcome:
    headline: str
    basis: str
    remarks: list[str] = field(default_factory=list)
    disagreement: str | None = None
    leader: str | None = None  # on the primary metric


def outcome(results: Results, t: Text) -> Outcome:
    clips, decision = len(results.clips), results.summary["decision"]
    if len(results.methods) == 1:
        return Outcome(t("verdict.alone", method=results.methods[0]), t("verdict.alone_basis", n=clips))
    leaders = _leaders(results)
    remarks = [
        t(
            "verdict.leads" if metrics > 1 else "verdict.leads_only",
            methods=t.listed(methods),
            wins=wins,
            n=metrics,
            family=t(f"family_in_text.{family}"),
        )
        for family, (methods, wins, metrics) in leaders.items()
    ]
    disagreement = _disagreement({family: methods for family, (methods, _, _) in leaders.items()}, t)
    if decision and decision["metric"] in results.columns and (ranked := results.ranked(decision["metric"])):
        label = results.columns[decision["metric"]]["label"]
        basis = t("verdict.basis", metric=label, margin=f"{decision['margin']:g}", n=clips)
        remarks = _faster_equivalents(results, ranked[0], t) + remarks
        return Outcome(_headline(results, decision, ranked[0], t), basis, remarks, disagreement, ranked[0])
    winners = [set(won) for won in results.summary["winners"].values() if won]
    sweeping = [method for method in results.methods if winners and all(method in won for won in winners)]
    if not winners:
        headline = t("verdict.no_values")
    elif sweeping:
        headline = t("verdict.sweep" if len(sweeping) == 1 else "verdict.sweep_tied", methods=t.listed(sweeping))
    else:
        headline = t("verdict.split")
    return Outcome(headline, t("verdict.undeclared", n=clips), [] if sweeping else remarks, disagreement)


def _headline(results: Results, decision: Decision, leader: str, t: Text) -> str:
    rivals = {method: results.verdicts.get((leader, method), "undecided") for method in results.methods}
    del rivals[leader]
    label = results.columns[decision["metric"]]["label"]
    for verdict in ("undecided", "equivalent"):
        if others := [method for method, found in rivals.items() if found == verdict]:
            tied = verdict == "undecided" and len(results.summary["winners"][decision["metric"]]) > 1
            key = "verdict.tied_undecided" if tied else f"verdict.{verdict}"
            return t(key, method=leader, others=t.listed(others), metric=label)
    return t("verdict.better", method=leader, metric=label)


def _faster_equivalents(results: Results, leader: str, t: Text) -> list[str]:
    costs = results.summary["costs"]
    if leader not in costs or not costs[leader]["fps"]:
        return []
    return [
        t("verdict.faster", method=method, leader=leader, ratio=f"{cost['fps'] / costs[leader]['fps']:.2f}")
        for method, cost in costs.items()
        if results.verdicts.get((leader, method)) == "equivalent"
        and cost["hardware"] == costs[leader]["hardware"]
        and cost["fps"] > costs[leader]["fps"]
    ]


def _leaders(results: Results) -> dict[str, tuple[list[str], int, int]]:
    """By family: the methods that win most of its metrics, how many each wins, and of how many."""
    won: dict[str, list[list[str]]] = {}
    for name, column in results.columns.items():
        if name == column["metric"]["name"] and (winners := results.summary["winners"][name]):
            won.setdefault(column["family"], []).append(winners)
    leaders = {}
    for family, lists in won.items():
        wins = Counter(method for winners in lists for method in winners)
        most = max(wins.values())
        leaders[family] = ([method for method in results.methods if wins[method] == most], most, len(lists))
    return leaders


def _disagreement(leaders: dict[str, list[str]], t: Text) -> str | None:
    pleasing = leaders.get("no_reference", [])
    for family in ("fidelity", "source_consistency"):
        if pleasing and family in leaders and set(pleasing).isdisjoint(leaders[family]):
            return t(f"verdict.{family}_disagrees", faithful=t.listed(leaders[family]), pleasing=t.listed(pleasing))
    return None
