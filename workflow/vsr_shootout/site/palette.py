"""One colour and one marker per method, the same on every page."""

from collections.abc import Iterable
from typing import TypedDict

# Okabe and Ito's colour-blind-safe set first, then some of Paul Tol's; all stand out on light and on dark.
_COLOURS = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"),
    *("#8a8a8a", "#999933", "#aa4499", "#44aa99", "#ee6677", "#6699cc"),
)
# No dozen colours are distinct for everyone, so shape tells methods apart as well.
_MARKERS = ("circle", "square", "triangle", "diamond", "inverted_triangle")


class Look(TypedDict):
    colour: str
    marker: str


def looks(names: Iterable[str]) -> dict[str, Look]:
    return {
        name: {"colour": _COLOURS[place % len(_COLOURS)], "marker": _MARKERS[place % len(_MARKERS)]}
        for place, name in enumerate(dict.fromkeys(names))
    }
