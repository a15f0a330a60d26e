"""A summary as CSV files. Columns are only ever added at the end."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from vsr_shootout.layout import DatasetLayout
from vsr_shootout.records.summary import Summary
from vsr_shootout.tables import write_csv, write_issues
from vsr_shootout.wording import listed

_RAW = ["dataset", "clip", "method", "metric", "value", "frames"]
_SUMMARY = [
    *("metric", "method", "n", "mean", "median", "std", "rank", "winner", "higher_is_better"),
    *("clips_left_out", "left_out"),
]
_PAIRED = [
    *("metric", "method_a", "method_b", "n", "mean_delta", "median_delta", "wins", "ties", "losses"),
    *("ci_low", "ci_high", "significant", "p_value", "p_holm", "clips_left_out"),
]
_RUNTIME = [
    *("clip", "method", "frames", "seconds", "decode_seconds", "device_seconds", "encode_seconds"),
    *("load_seconds", "compile_seconds", "cpu_wait_seconds", "fps", "megapixels_per_second", "output_megapixels"),
    *("peak_vram_gib", "peak_ram_gib", "gpu", "driver", "cpu", "torch", "revision", "details"),
]

Rows = Iterator[Mapping[str, object]]
FrameCounts = Mapping[tuple[str, str, str], int]  # by column, method, clip


def write_all(layout: DatasetLayout, summary: Summary, frames: FrameCounts) -> list[Path]:
    clips = len(summary["clips"]) + len(summary["left_out"])
    tables = {
        layout.root / "results_raw.csv": (_RAW, _raw_rows(summary, frames)),
        layout.root / "summary.csv": (_SUMMARY, _summary_rows(summary)),
        layout.root / "paired.csv": (_PAIRED, ({**p, "clips_left_out": clips - p["n"]} for p in summary["paired"])),
        layout.root / "runtime.csv": (_RUNTIME, iter(summary["runtime"])),
    }
    for path, (columns, rows) in tables.items():
        write_csv(path, columns, rows)
    write_issues(layout.issues, summary["issues"])
    return [*tables, layout.issues]


def _raw_rows(summary: Summary, frames: FrameCounts) -> Rows:
    rows: dict[str, dict[str, list[Mapping[str, object]]]] = {clip["name"]: {} for clip in summary["clips"]}
    for column, by_method in summary["values"].items():
        for method, by_clip in by_method.items():
            for clip, value in by_clip.items():
                fields = summary["dataset"]["name"], clip, method, column, value, frames[column, method, clip]
                rows[clip].setdefault(method, []).append(dict(zip(_RAW, fields, strict=True)))
    return (row for of_clip in rows.values() for of_method in of_clip.values() for row in of_method)


def _summary_rows(summary: Summary) -> Rows:
    """Every row says which clips it lacks: a line above the header would break plain CSV readers."""
    for column in summary["columns"]:
        name = column["name"]
        for method, row in summary["statistics"][name].items():
            undefined = [clip for clip, value in summary["values"][name][method].items() if value is None]
            left_out = summary["left_out"] + undefined
            yield {
                "metric": name,
                "method": method,
                **row,
                "winner": method in summary["winners"][name],
                "higher_is_better": column["higher_is_better"],
                "clips_left_out": len(left_out),
                "left_out": listed(left_out, limit=20),
            }
