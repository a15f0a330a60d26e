"""The step that turns a dataset's cells into its summary and tables."""

from pathlib import Path

from vsr_shootout.layout import DatasetLayout
from vsr_shootout.records import store
from vsr_shootout.records.clips import Manifest
from vsr_shootout.records.specs import DatasetSpec, Decision, MetricSpec, Named
from vsr_shootout.records.summary import Pair, Summary
from vsr_shootout.statistics import costs, csv_files
from vsr_shootout.statistics.pairs import compare_all
from vsr_shootout.statistics.scores import read_scores
from vsr_shootout.statistics.standings import consensus, standings, winners
from vsr_shootout.statistics.verdicts import judge


def summarise(dataset: DatasetSpec, metrics: list[MetricSpec], decision: Decision | None) -> Summary:
    """Write the dataset's CSV files and return its summary.

    `decision` is dropped where its metric is not among the dataset's. A rated dataset gets values and issues only,
    since its "methods" differ from clip to clip.
    """
    layout = DatasetLayout(Path(dataset["root"]))
    manifest: Manifest = store.read(layout.manifest)
    clips = [clip for clip in manifest["clips"] if clip["included"]]
    scores = read_scores(layout, manifest, metrics)

    rated = manifest["kind"] == "rated"
    methods = [] if rated else manifest["methods"]
    shown = [output for clip in clips for output in clip["outputs"].values()] if rated else methods
    comparable = {name: {} if rated else values for name, values in scores.values.items()}
    tables = {column["name"]: standings(column, comparable[column["name"]]) for column in scores.columns}
    paired: list[Pair] = [pair for column in scores.columns for pair in compare_all(column, comparable[column["name"]])]

    directions = {column["name"]: column["higher_is_better"] for column in scores.columns}
    if rated or (decision and decision["metric"] not in directions):
        decision = None
    runtime = costs.read_runtimes(layout, clips, methods)
    by_method = costs.costs(runtime)
    speedups = costs.speedups(methods, by_method)

    summary: Summary = {
        "dataset": _named(dataset),
        "kind": manifest["kind"],
        "left_out": [clip["name"] for clip in manifest["clips"] if not clip["included"]],
        "clips": [_named(clip) for clip in clips],
        "methods": list({method["name"]: _named(method) for method in shown}.values()),
        "columns": scores.columns,
        "values": scores.values,
        "statistics": tables,
        "winners": {name: winners(table) for name, table in tables.items()},
        "paired": paired,
        "consensus": consensus(scores.columns, tables),
        "decision": decision,
        "verdicts": [
            judge(pair, directions[pair["metric"]], decision["margin"])
            for pair in paired
            if decision and pair["metric"] == decision["metric"]
        ],
        "runtime": runtime,
        "costs": by_method,
        "speedups": speedups,
        "issues": [*manifest["issues"], *scores.issues, *costs.hardware_issues(speedups, by_method)],
    }
    summary["files"] = [layout.stored(path) for path in csv_files.write_all(layout, summary, scores.frames)]
    return summary


def _named(thing: Named) -> Named:
    return {"name": thing["name"], "id": thing["id"]}
