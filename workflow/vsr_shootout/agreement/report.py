"""The steps that hold a study's metrics against its viewers."""

from pathlib import Path
from typing import TypedDict

from vsr_shootout import atomic
from vsr_shootout.agreement import challenge, submissions
from vsr_shootout.agreement.rows import agreement_rows, write_agreement
from vsr_shootout.agreement.strengths import strengths, write_strengths
from vsr_shootout.agreement.votes import applicable, read_votes
from vsr_shootout.errors import ShootoutError
from vsr_shootout.layout import DatasetLayout, safe_id
from vsr_shootout.records import store
from vsr_shootout.records.agreement import AgreementReport, Opinion
from vsr_shootout.records.specs import DatasetSpec, MetricSpec
from vsr_shootout.records.summary import Column, Summary
from vsr_shootout.wording import counted, listed


class Finals(TypedDict):
    rows: list[challenge.Final]


def report(dataset: DatasetSpec, metrics: list[MetricSpec], votes: list[str]) -> AgreementReport:
    """Write the dataset's agreement tables. The viewers are a rated dataset's own, or else those who cast `votes`."""
    layout = DatasetLayout(Path(dataset["root"]))
    summary: Summary = store.read(layout.summary)
    result: AgreementReport = {"rows": [], "opinions": [], "strengths": [], "challenge": [], "notes": []}
    if dataset["kind"] == "rated":
        files = _add_ratings(result, layout, summary, dataset, metrics)
    else:
        files = _add_votes(result, layout, summary, votes)
    if result["opinions"]:
        directions = {column["name"]: column["higher_is_better"] for column in summary["columns"]}
        result["rows"], notes = agreement_rows(result["opinions"], directions)
        result["notes"] += notes
    files.append(write_agreement(layout.root, result["rows"]))
    result["files"] = [layout.stored(path) for path in files]
    return result


def combine(results: str, datasets: list[DatasetSpec]) -> Finals:
    """Write challenge.csv: for each metric, (public + 2 x private) / 3."""
    public, private = _split_scores(datasets, "public"), _split_scores(datasets, "private")
    rows = [challenge.final(metric, public.get(metric), private.get(metric)) for metric in public | private]
    challenge.write_finals(Path(results), rows)
    return {"rows": rows}


def _split_scores(datasets: list[DatasetSpec], split: str) -> dict[str, float | None]:
    found = [dataset for dataset in datasets if dataset["options"].get("split") == split]
    if len(found) != 1:
        names = listed(dataset["name"] for dataset in found) or "none"
        raise ShootoutError(f"The final score needs one dataset with `split: {split}`, and the study has {names}.")
    record: AgreementReport = store.read(DatasetLayout(Path(found[0]["root"])).agreement)
    return {row["metric"]: row["score"] for row in record.get("challenge", [])}


def _add_votes(result: AgreementReport, layout: DatasetLayout, summary: Summary, paths: list[str]) -> list[Path]:
    votes, set_aside = applicable(read_votes([Path(path) for path in paths]), store.read(layout.manifest))
    result["strengths"], remarks = strengths(votes, [method["name"] for method in summary["methods"]])
    result["notes"] += set_aside + remarks
    result["opinions"] = [
        _opinion(summary, row["clip"], row["clip"], row["method"], row["score"])
        for row in result["strengths"]
        if row["clip"] is not None and row["score"] is not None
    ]
    return [write_strengths(layout.root, result["strengths"])]


def _add_ratings(
    result: AgreementReport, layout: DatasetLayout, summary: Summary, dataset: DatasetSpec, metrics: list[MetricSpec]
) -> list[Path]:
    options, notes = dataset["options"], result["notes"]
    test_scores = Path(options["scores"]) if options.get("scores") else None
    ratings = submissions.viewers_scores(Path(options["path"]), test_scores, options.get("exclude", ()))
    if not ratings:
        notes.append("Every viewers' score is 0, as in a test set. For correlations, name the test scores in `scores`.")
    if summary["left_out"]:
        notes.append(f"Left out of the submissions and the correlations: {listed(summary['left_out'])}.")

    types = {metric["name"]: submissions.metric_type(metric) for metric in metrics}
    folder = layout.root / "submissions"
    atomic.remove(folder)  # a metric may have left the study
    files, scored = [], []
    for column in summary["columns"]:
        name, submission = column["name"], _submission(summary, column)
        files.append(folder / f"{safe_id(name)}.json")
        submissions.write_submission(files[-1], submission)
        if missing := sum(value is None for own in summary["values"][name].values() for value in own.values()):
            notes.append(f"The submission of {name} lacks {counted(missing, 'video')}; issues.csv says why.")
        scored.append(challenge.score_submission(name, types[column["metric"]["name"]], submission, ratings))
        notes += challenge.shortfalls(scored[-1])
    result["challenge"] += scored
    result["opinions"] = [
        _opinion(summary, f"{level}/{group}", group, video, score)
        for (level, group), scores in ratings.items()
        if group not in summary["left_out"]
        for video, score in scores.items()
    ]
    return files + challenge.write_scores(layout.root, scored)


def _submission(summary: Summary, column: Column) -> challenge.Submission:
    submission: dict[str, dict[str, float]] = {}
    for video, by_group in summary["values"][column["name"]].items():
        for group, value in by_group.items():
            if value is not None:
                submission.setdefault(group, {})[video] = value if column["higher_is_better"] else 0.0 - value
    return submission


def _opinion(summary: Summary, group: str, clip: str, method: str, score: float) -> Opinion:
    values = {column: by_method.get(method, {}).get(clip) for column, by_method in summary["values"].items()}
    return {"group": group, "item": method, "score": score, "values": values}
