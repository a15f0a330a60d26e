"""How numbers are written. `static/numbers.js` does the same in the browser."""

import math
from collections.abc import Iterable

MISSING = "–"


def decimals_for(values: Iterable[float | None]) -> int:
    """Enough decimals for four significant digits of the largest value, and never fewer than two."""
    largest = max((abs(value) for value in values if value), default=1.0)
    return min(8, max(2, 3 - math.floor(math.log10(largest))))


def fixed(value: float | None, decimals: int) -> str:
    return MISSING if value is None else f"{value:.{decimals}f}"


def signed(value: float | None, decimals: int) -> str:
    """A difference. One that is not zero never reads as zero."""
    if not value:
        return fixed(value, decimals)
    return f"{value:+.{decimals}f}" if round(value, decimals) else f"{value:+.1e}"
