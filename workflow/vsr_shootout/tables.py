"""Writing CSV files that a spreadsheet opens as they were meant."""

import csv
import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from vsr_shootout import atomic

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def write_csv(path: Path, columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> None:
    """Write `columns` of `rows` atomically, as UTF-8. None is an empty field, and a dict is JSON.

    Text that a spreadsheet would run as a formula gets a leading apostrophe.
    """
    # A clip is named after its file, and a file's name need not be valid UTF-8.
    with (
        atomic.replacing(path) as partial,
        partial.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file,
    ):
        writer = csv.writer(file)
        writer.writerow(map(_as_text, columns))
        writer.writerows([_as_text(row[column]) for column in columns] for row in rows)


def write_issues(path: Path, issues: Iterable[Mapping[str, object]]) -> None:
    write_csv(path, ["clip", "method", "severity", "code", "message"], issues)


def _as_text(value: object) -> object:
    if isinstance(value, dict):
        return json.dumps(value, ensure_ascii=False, sort_keys=True)
    return f"'{value}" if isinstance(value, str) and value.startswith(_FORMULA_STARTS) else value
