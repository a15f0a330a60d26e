"""A dataset's summary for the terminal. Everything is `Text`, so that no name is ever read as markup."""

import re
from collections.abc import Iterator, Sequence

from rich import box
from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.table import Table
from rich.text import Text

from vsr_shootout.records.summary import Column, Summary
from vsr_shootout.wording import counted, listed

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_NAME_WIDTH = 24  # longer names fold
_GAP = 2
_VERDICTS = {"better": "is better than", "worse": "is worse than", "equivalent": "is equivalent to"}


def plain(text: str, style: str = "") -> Text:
    """`text` with nothing left in it that a terminal would act on."""
    return Text(_CONTROL.sub(lambda found: ascii(found[0])[1:-1], text), style=style)


class Grid:
    """A table whose first column names the rows. It is cut into as many blocks as the terminal's width needs."""

    def __init__(self, header: Sequence[Text], rows: Sequence[Sequence[Text]]) -> None:
        self.columns = list(zip(header, *rows, strict=True))

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        names, *columns = self.columns
        room = options.max_width - _width(names)
        blocks: list[list[tuple[Text, ...]]] = []
        used = room
        for column in columns:
            needed = _width(column) + _GAP
            if used + needed > room:
                blocks.append([])
                used = 0
            blocks[-1].append(column)
            used += needed
        for block in blocks:
            table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 0, 0, 1))
            table.add_column(names[0], overflow="fold", max_width=_NAME_WIDTH)
            for column in block:
                table.add_column(column[0], overflow="fold", max_width=_NAME_WIDTH, justify="right")
            for row in zip(names[1:], *(column[1:] for column in block), strict=True):
                table.add_row(*row)
            yield table
            yield Text()


def _width(column: Sequence[Text]) -> int:
    return min(_NAME_WIDTH, max(cell.cell_len for cell in column))


def summary_table(summary: Summary) -> RenderableType:
    """Means by method and metric, with what was left out above them and the verdicts below."""
    clips, methods = len(summary["clips"]), len(summary["methods"])
    rated = summary["kind"] == "rated"
    size = counted(clips, "group" if rated else "clip"), counted(methods, "video" if rated else "method")
    parts: list[RenderableType] = [plain(f"{summary['dataset']['name']}: {', '.join(size)}", "bold")]
    parts += [plain(line, "yellow") for line in _left_out(summary)]
    if clips and not rated:
        parts += [_means(summary), *(plain(line, "dim") for line in _legend(summary))]
        parts += map(plain, _conclusions(summary))
    return Group(*parts)


def _left_out(summary: Summary) -> Iterator[str]:
    if summary["left_out"]:
        yield f"Left out for every method: {listed(summary['left_out'])}. issues.csv says why."
    for column, by_method in summary["values"].items():
        clips = dict.fromkeys(clip for own in by_method.values() for clip, value in own.items() if value is None)
        if clips:
            yield f"{'Values missing' if summary['kind'] == 'rated' else 'Left out'} in {column}: {listed(clips)}."


def _means(summary: Summary) -> Grid:
    methods = [method["name"] for method in summary["methods"]]
    columns = {
        f"{column['name']} {'↑' if column['higher_is_better'] else '↓'}": _column_means(summary, column, methods)
        for column in summary["columns"]
    }
    ranks, costs = summary["consensus"]["average_rank"], summary["costs"]
    if len(ranks) > 1:
        columns["avg rank"] = [Text(f"{ranks[method]:.2f}") for method in methods]
    if costs:
        columns["frames/s"] = [Text(f"{costs[method]['fps']:.1f}" if method in costs else "-") for method in methods]
    vram = {method: f"{cost['peak_vram_gib']:.1f}" for method, cost in costs.items() if cost["peak_vram_gib"]}
    if vram:
        columns["VRAM GiB"] = [Text(vram.get(method, "-")) for method in methods]
    rows = list(zip(map(plain, methods), *columns.values(), strict=True))
    return Grid([plain(title) for title in ["method", *columns]], rows)


def _column_means(summary: Summary, column: Column, methods: Sequence[str]) -> list[Text]:
    name = column["name"]
    means = [summary["statistics"][name][method]["mean"] for method in methods]
    digits = 2 if any(mean is not None and abs(mean) >= 10 for mean in means) else 4
    winners = summary["winners"][name] if len(methods) > 1 else []
    mark = "=" if len(winners) > 1 else "*"
    cells = []
    for method, mean in zip(methods, means, strict=True):
        number = "-" if mean is None else f"{mean:.{digits}f}"
        cells.append(Text(mark + number, "bold green") if method in winners else Text(number))
    return cells


def _legend(summary: Summary) -> Iterator[str]:
    if len(summary["methods"]) > 1:
        yield "* best mean, = tied for it. paired.csv says which differences are significant."
        yield f"avg rank: {summary['consensus']['label']}"


def _conclusions(summary: Summary) -> Iterator[str]:
    if decision := summary["decision"]:
        decided = [verdict for verdict in summary["verdicts"] if verdict["verdict"] != "undecided"]
        yield (
            f"On {decision['metric']}, with a margin of {decision['margin']:g}: "
            f"{len(decided)} of {counted(len(summary['verdicts']), 'pair')} decided."
        )
        for verdict in decided:
            yield f"  {verdict['method_a']} {_VERDICTS[verdict['verdict']]} {verdict['method_b']}"
    for speedup in summary["speedups"]:
        saved = speedup["vram_saved_gib"]
        vram = "" if saved is None else f", VRAM {-saved:+.1f} GiB"
        yield f"{speedup['optimised']}: {speedup['ratio']:.2f}x the speed of {speedup['official']}{vram}."
