"""Commands that work on numbers alone. They import what they need when called, so that `--help` is quick."""

from collections.abc import Iterable, Sequence
from enum import Enum
from pathlib import Path
from typing import Annotated

import typer

from vsr_shootout.errors import ShootoutError


class Relation(str, Enum):
    NO_WORSE = "no-worse"
    BETTER = "better"
    EQUIVALENT = "equivalent"


def _columns(help_text: str) -> typer.models.OptionInfo:
    return typer.Option(metavar="COLUMN", help=f"{help_text} May be repeated.")


def agreement(
    table: Annotated[Path, typer.Argument(help="A CSV file with a row per video.")],
    score: Annotated[str, typer.Option(metavar="COLUMN", help="The viewers' scores; higher is better.")],
    output: Annotated[Path, typer.Option(metavar="DIR", help="Where to write agreement.csv.")],
    group: Annotated[list[str] | None, _columns("Correlate among rows that share this. Default: all rows.")] = None,
    metric: Annotated[list[str] | None, _columns("A metric. Default: every other column of numbers.")] = None,
    higher: Annotated[list[str] | None, _columns("A metric for which higher is better.")] = None,
    lower: Annotated[list[str] | None, _columns("A metric for which lower is better.")] = None,
    decimal_comma: Annotated[
        bool | None, typer.Option("--decimal-comma/--decimal-point", help="Default: as the numbers show.")
    ] = None,
    encoding: Annotated[str, typer.Option(help="The table's text encoding.")] = "utf-8-sig",
) -> None:
    """Say how well each metric in a table follows the viewers' scores."""
    from vsr_shootout.agreement.opinion_table import read_opinions
    from vsr_shootout.agreement.rows import AGREEMENT_FILE, agreement_rows, write_agreement
    from vsr_shootout.agreement.sheet import read_sheet
    from vsr_shootout.catalog.metrics import direction
    from vsr_shootout.wording import listed

    table, output = table.expanduser(), _folder(output)
    if table.resolve() == (output / AGREEMENT_FILE).resolve():
        raise ShootoutError(f"The result would replace {table}. Give another --output.")
    sheet = read_sheet(table, score, encoding)
    ups, downs = ({sheet.column(name) for name in names or []} for names in (higher, lower))
    if ups & downs:
        raise ShootoutError(f"{listed(sorted(ups & downs))} is given with both --higher and --lower. Keep one.")
    found = read_opinions(sheet, score, group or [], metric or [], decimal_comma)
    directions = {name: name in ups if name in ups | downs else direction(name) for name in found.metrics}
    rows, notes = agreement_rows(found.opinions, directions)
    if unknown := [name for name, higher_is_better in directions.items() if higher_is_better is None]:
        notes.append(f"To see how often {listed(unknown)} picks the winner, give --higher or --lower.")
    path = write_agreement(output, rows)

    arrows = {True: " ↑", False: " ↓", None: ""}
    _show(
        ["metric", "SROCC", "95% from", "to", "Kendall", "PLCC", "picks winner", "groups"],
        [
            [
                row["metric"] + arrows[row["higher_is_better"]],
                *map(_figure, (row["srocc"], row["ci_low"], row["ci_high"], row["kendall"], row["plcc"])),
                "-" if row["picks_winner"] is None else f"{row['picks_winner']:.0%}",
                str(row["groups"]),
            ]
            for row in rows
        ],
    )
    _say(["Correlations are signed: a good ↓ metric is near -1.", *found.notes, *notes, f"Wrote {path}"])


def challenge(
    submission: Annotated[Path, typer.Argument(help="A submission file; with --private, that of the public set.")],
    videos: Annotated[Path, typer.Argument(help="The set's videos_info.json, or a file of test scores.")],
    private: Annotated[
        tuple[Path, Path] | None,
        typer.Option(metavar="SUBMISSION VIDEOS", help="The same two for the private set, for the final score."),
    ] = None,
    scores: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The test scores, where videos_info.json withholds them.")
    ] = None,
    output: Annotated[Path | None, typer.Option(metavar="DIR", help="Also write the tables here.")] = None,
) -> None:
    """Score submission files by the AIM 2024 challenge's protocol, without the videos."""
    from vsr_shootout.agreement.challenge import final, shortfalls, write_finals, write_scores
    from vsr_shootout.agreement.submissions import score_file

    sets = {"public": (submission, videos), "private": private} if private else {"": (submission, videos)}
    scored = {
        split: score_file(path.expanduser(), listing.expanduser(), scores.expanduser() if scores else None)
        for split, (path, listing) in sets.items()
    }
    _show(
        ["submission", "easy", "medium", "hard", "score"],
        [
            [split or one["metric"], *map(_figure, [*one["levels"].values(), one["score"]])]
            for split, one in scored.items()
        ],
    )
    _say(note for one in scored.values() for note in shortfalls(one))
    if output:
        for split, one in scored.items():
            write_scores(_folder(output / split), [one])
    if private:
        row = final(submission.name, scored["public"]["score"], scored["private"]["score"])
        _say([f"Final score, (public + 2 x private) / 3: {_figure(row['final'])}"])
        if output:
            write_finals(_folder(output), [row])


def assert_verdict(
    results: Annotated[Path, typer.Argument(help="A results folder, a dataset's folder in it, or a summary.json.")],
    method_a: Annotated[str, typer.Argument(help="The method on trial.")],
    method_b: Annotated[str, typer.Argument(help="The method that it is held against.")],
    demand: Annotated[Relation, typer.Option(help="What the first must be, against the second.")] = Relation.NO_WORSE,
    dataset: Annotated[
        list[str] | None, typer.Option(help="May be repeated. Default: every dataset that has both methods.")
    ] = None,
    metric: Annotated[str | None, typer.Option(help="Default: that of the study's decision.")] = None,
    margin: Annotated[
        float | None,
        typer.Option(help="Differences up to this do not matter. Default: the decision's for its metric, else 0."),
    ] = None,
) -> None:
    """Exit with 0 if the results show that one method is no worse than another, and with 1 if they do not."""
    from vsr_shootout.statistics.demands import Demand, check

    if margin is not None and not 0 <= margin < float("inf"):
        raise ShootoutError(f"--margin is {margin}. Give a finite number of 0 or more, in the metric's unit.")
    outcomes = check(results.expanduser(), Demand(method_a, demand.value, method_b, metric, margin), dataset or [])
    marks = {True: "PASS", False: "FAIL", None: "SKIP"}
    _say(f"{marks[outcome.holds]} {outcome.dataset}: {outcome.reason}" for outcome in outcomes)
    if any(outcome.holds is False for outcome in outcomes):
        raise typer.Exit(1)


def _folder(output: Path) -> Path:
    folder = output.expanduser()
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ShootoutError(f"Cannot make the folder {folder}: {error.strerror}. Give another --output.") from None
    return folder


def _figure(value: float | None) -> str:
    return "undefined" if value is None else f"{value:.4f}"


def _show(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    from rich.console import Console

    from vsr_shootout.terminal import Grid, plain

    Console().print(Grid([*map(plain, header)], [[*map(plain, row)] for row in rows]))


def _say(lines: Iterable[str]) -> None:
    from vsr_shootout.terminal import plain

    for line in lines:
        typer.echo(plain(line).plain)
