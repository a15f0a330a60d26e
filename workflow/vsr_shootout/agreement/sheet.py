"""A CSV file as a spreadsheet saves it: any common separator, a title above the header, empty rows."""

import csv
import io
import re
import unicodedata
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

from vsr_shootout.errors import ShootoutError
from vsr_shootout.wording import listed

_SEPARATORS = ",;\t|"


@dataclass(frozen=True)
class Sheet:
    path: Path
    lines: list[int]  # each row's line in the file
    columns: dict[str, list[str]]  # by header; columns without one are dropped

    def column(self, name: str) -> str:
        """The header that `name` means, whatever its case and spacing."""
        found = [name] if name in self.columns else [header for header in self.columns if _key(header) == _key(name)]
        if len(found) != 1:
            raise ShootoutError(f"{self.path} has no column {name!r}. Its columns: {listed(self.columns, 30)}.")
        return found[0]

    def error(self, row: int, column: str, problem: str) -> ShootoutError:
        return ShootoutError(f"{self.path}, line {self.lines[row]}, column {column}: {problem}")


def read_sheet(path: Path, known_column: str, encoding: str) -> Sheet:
    """The header is the first row that holds `known_column`; the separator is the one by which it does."""
    text = _read_text(path, encoding)
    readings = {separator: _rows(path, text, separator) for separator in _SEPARATORS}
    headers = [
        (line, -len(cells), separator)
        for separator, rows in readings.items()
        for line, cells in rows
        if _key(known_column) in map(_key, cells) and sum(map(bool, cells)) > 1
    ]
    if not headers:
        top = list(dict.fromkeys(cell for rows in readings.values() for _, cells in rows[:5] for cell in cells))
        hint = "".join(f" Did you mean {close!r}?" for close in get_close_matches(known_column, top, n=1))
        raise ShootoutError(
            f"{path} has no header with a column {known_column!r}, between commas, semicolons, tabs or bars.{hint} "
            f"It starts with {text[:100]!r}."
        )
    start, _, separator = min(headers)
    # Strictly this time: a quote left open would swallow the rows below it.
    (_, header), *rows = [row for row in _rows(path, text, separator, strict=True) if row[0] >= start]
    rows = [(line, cells) for line, cells in rows if cells != header]  # tables pasted one below the other
    for line, cells in rows:
        if any(cells[len(header) :]):
            raise ShootoutError(
                f"{path}, line {line}: {len(cells)} fields under a header of {len(header)}. "
                "Put quotes around a field that holds the separator."
            )
    columns: dict[str, list[str]] = {}
    for index, name in enumerate(header):
        if name in columns:
            raise ShootoutError(f"{path} has two columns called {name!r}. Rename one.")
        if name:
            columns[name] = [cells[index] if index < len(cells) else "" for _, cells in rows]
    return Sheet(path, [line for line, _ in rows], columns)


def _read_text(path: Path, encoding: str) -> str:
    try:
        return unicodedata.normalize("NFC", path.read_text(encoding=encoding))
    except OSError as error:
        raise ShootoutError(f"Cannot read {path}: {error.strerror}.") from None
    except LookupError:
        raise ShootoutError(f"There is no text encoding called {encoding!r}. Try utf-16, cp1252 or gbk.") from None
    except UnicodeError:
        raise ShootoutError(
            f"{path} is not text in the encoding {encoding}. Save it as 'CSV UTF-8', "
            "or give its encoding with --encoding (such as utf-16, cp1252 or gbk)."
        ) from None


def _rows(path: Path, text: str, separator: str, strict: bool = False) -> list[tuple[int, list[str]]]:
    """The rows that hold anything, with their line numbers."""
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict)
    try:
        rows = [(reader.line_num, [" ".join(cell.split()) for cell in row]) for row in reader]
    except csv.Error as error:
        raise ShootoutError(f"{path}, line {reader.line_num}: {error}. Is a quote left open?") from None
    return [(line, cells) for line, cells in rows if any(cells)]


def _key(name: str) -> str:
    return re.sub(r"[\s_-]+", " ", unicodedata.normalize("NFC", name).casefold()).strip()
