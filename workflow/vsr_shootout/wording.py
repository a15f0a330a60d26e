"""Small pieces of messages."""

from collections.abc import Iterable


def listed(names: Iterable[str], limit: int = 5) -> str:
    """The first `limit` names, and a count of the rest."""
    every = list(names)
    shown = ", ".join(every[:limit])
    return shown if len(every) <= limit else f"{shown} and {len(every) - limit} more"


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
