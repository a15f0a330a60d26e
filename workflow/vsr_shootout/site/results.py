"""One dataset's records, as the pages look things up in them."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from vsr_shootout.layout import DatasetLayout
from vsr_shootout.records import store
from vsr_shootout.records.agreement import AgreementReport
from vsr_shootout.records.clips import Clip, Manifest
from vsr_shootout.records.specs import DatasetSpec
from vsr_shootout.records.summary import Column, Pair, Summary
from vsr_shootout.site.numbers import decimals_for


@dataclass(frozen=True)
class Results:
    id: str
    name: str
    layout: DatasetLayout
    manifest: Manifest
    summary: Summary
    agreement: AgreementReport | None

    @classmethod
    def read(cls, dataset: DatasetSpec, with_agreement: bool) -> "Results":
        layout = DatasetLayout(Path(dataset["root"]))
        agreement = store.read(layout.agreement) if with_agreement else None
        manifest, summary = store.read(layout.manifest), store.read(layout.summary)
        return cls(dataset["id"], dataset["name"], layout, manifest, summary, agreement)

    @property
    def is_rated(self) -> bool:
        """Its "methods" are videos, other ones in each clip, so no table of methods or pairs means anything."""
        return self.manifest["kind"] == "rated"

    @cached_property
    def clips(self) -> list[Clip]:
        """Those in the tables."""
        by_id = {clip["id"]: clip for clip in self.manifest["clips"]}
        return [by_id[clip["id"]] for clip in self.summary["clips"]]

    @cached_property
    def methods(self) -> list[str]:
        return [] if self.is_rated else [method["name"] for method in self.summary["methods"]]

    @cached_property
    def columns(self) -> dict[str, Column]:
        """By name, with each family's together."""
        families = list(dict.fromkeys(column["family"] for column in self.summary["columns"]))
        ordered = sorted(self.summary["columns"], key=lambda column: families.index(column["family"]))
        return {column["name"]: column for column in ordered}

    @cached_property
    def decimals(self) -> dict[str, int]:
        return {
            column: decimals_for(value for by_clip in by_method.values() for value in by_clip.values())
            for column, by_method in self.summary["values"].items()
        }

    def mean(self, column: str, method: str) -> float | None:
        return self.summary["statistics"][column][method]["mean"]

    def ranked(self, column: str) -> list[str]:
        """The methods that have a mean, best first."""
        rows = self.summary["statistics"][column]
        ranks = {method: rank for method in self.methods if (rank := rows[method]["rank"]) is not None}
        return sorted(ranks, key=ranks.__getitem__)

    @cached_property
    def pairs(self) -> dict[tuple[str, str, str], Pair]:
        """By column, method a and method b, both ways round."""
        both = [*self.summary["paired"], *map(_swapped, self.summary["paired"])]
        return {(pair["metric"], pair["method_a"], pair["method_b"]): pair for pair in both}

    @cached_property
    def verdicts(self) -> dict[tuple[str, str], str]:
        """Of method a against method b, both ways round."""
        opposite = {"better": "worse", "worse": "better"}
        found: dict[tuple[str, str], str] = {}
        for row in self.summary["verdicts"]:
            found[row["method_a"], row["method_b"]] = row["verdict"]
            found[row["method_b"], row["method_a"]] = opposite.get(row["verdict"], row["verdict"])
        return found


def heading(column: Column) -> str:
    return f"{column['label']} {'↑' if column['higher_is_better'] else '↓'}"


def negated(value: float | None) -> float | None:
    return value and -value


def _swapped(pair: Pair) -> Pair:
    return {
        **pair,
        "method_a": pair["method_b"],
        "method_b": pair["method_a"],
        "mean_delta": negated(pair["mean_delta"]),
        "median_delta": negated(pair["median_delta"]),
        "wins": pair["losses"],
        "losses": pair["wins"],
        "ci_low": negated(pair["ci_high"]),
        "ci_high": negated(pair["ci_low"]),
    }
