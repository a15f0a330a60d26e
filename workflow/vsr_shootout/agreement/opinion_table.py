"""A user's table of opinion scores and metric values, with a row per video."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from vsr_shootout.agreement.sheet import Sheet
from vsr_shootout.errors import ShootoutError
from vsr_shootout.records.agreement import Opinion
from vsr_shootout.wording import listed

_MISSING = {"", "-", "–", "—", "na", "n/a", "#n/a", "nan", "null", "none"}
_LOOKS_NUMERIC = re.compile(r"\W{0,2}(\d[\d.,' ]*(e[-+]?\d+)?|inf)\W{0,2}", re.IGNORECASE)
_NUMBER = re.compile(r"[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf)", re.IGNORECASE)
# "1,234" is no evidence of a decimal comma: it may be a thousand.
_DECIMAL_COMMA = re.compile(r"[-+−]?(?![1-9]\d{0,2},\d{3}$)\d*,\d+(e[-+]?\d+)?", re.IGNORECASE)


@dataclass(frozen=True)
class OpinionTable:
    metrics: list[str]
    opinions: list[Opinion]
    notes: list[str]


def read_opinions(
    sheet: Sheet, score: str, groups: Sequence[str], metrics: Sequence[str], decimal_comma: bool | None
) -> OpinionTable:
    """Without `metrics`, every other column of numbers is one. Without `groups`, all rows are one group."""
    score, groups = sheet.column(score), [sheet.column(group) for group in groups]
    notes = []
    if metrics:
        metrics = [sheet.column(metric) for metric in metrics]
    else:
        others = [name for name in sheet.columns if name != score and name not in groups]
        metrics = [name for name in others if _holds_numbers(sheet.columns[name])]
        if ignored := [name for name in others if name not in metrics]:
            notes.append(f"Not columns of numbers, so not taken as metrics: {listed(ignored, 30)}.")
    if decimal_comma is None:
        cells = (cell for name in (score, *metrics) for cell in sheet.columns[name])
        decimal_comma = any(map(_DECIMAL_COMMA.fullmatch, cells))

    opinions: list[Opinion] = []
    unrated = []
    spellings: dict[tuple[str, str], str] = {}
    for row, line in enumerate(sheet.lines):
        rating = _number(sheet, row, score, decimal_comma)
        if rating is None:
            unrated.append(str(line))
            continue
        if math.isinf(rating):
            raise sheet.error(row, score, "a viewers' score must be finite.")
        group = " / ".join(_group(sheet, row, name, spellings) for name in groups)
        values = {name: _number(sheet, row, name, decimal_comma) for name in metrics}
        opinions.append({"group": group or "all rows", "item": f"line {line}", "score": rating, "values": values})
    if not opinions:
        raise ShootoutError(f"{sheet.path} has no row with a number in the column {score}.")
    if not metrics:
        raise ShootoutError(f"{sheet.path} has no column of numbers besides {score}. Each metric needs one.")
    if unrated:
        notes.append(f"Left out, having no {score}: line {listed(unrated)}.")
    return OpinionTable(list(metrics), opinions, notes)


def _holds_numbers(cells: Sequence[str]) -> bool:
    """Lenient, so that a mistyped number is complained of instead of making its column vanish."""
    filled = [cell for cell in cells if cell.casefold() not in _MISSING]
    return 2 * sum(bool(_LOOKS_NUMERIC.fullmatch(cell)) for cell in filled) > len(filled)


def _number(sheet: Sheet, row: int, column: str, decimal_comma: bool) -> float | None:
    cell = sheet.columns[column][row]
    if cell.casefold() in _MISSING:
        return None
    # Swapping both marks leaves the one that does not belong as a comma, which no number holds.
    text = cell.translate(str.maketrans(",.−", ".,-" if decimal_comma else ",.-"))
    if not _NUMBER.fullmatch(text):
        mark, other = ("comma", "point") if decimal_comma else ("point", "comma")
        raise sheet.error(
            row,
            column,
            f"{cell!r} is not a number with a decimal {mark}. Remove any unit or thousands separator, "
            f"leave a missing value empty, or give --decimal-{other}.",
        )
    return float(text)


def _group(sheet: Sheet, row: int, column: str, spellings: dict[tuple[str, str], str]) -> str:
    cell = sheet.columns[column][row]
    if not cell:
        raise sheet.error(row, column, "the group is empty. Fill it in on every row, and remove any row of totals.")
    if (first := spellings.setdefault((column, cell.casefold()), cell)) != cell:
        raise sheet.error(row, column, f"{cell!r} and {first!r} differ only in case. Spell each group one way.")
    return cell
