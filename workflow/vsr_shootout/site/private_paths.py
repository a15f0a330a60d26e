"""A site gets published, so the folders of the user's machine are cut from what it shows."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any


class PathFilter:
    """Shortens each path that lies beside the results, in the home folder or beside a path named in `options`."""

    def __init__(self, results: Path, options: Any) -> None:
        named = [Path(text.partition("{")[0]).parent for text in _strings(options) if text.startswith("/")]
        folders = {results.parent, results.parent.parent, Path.home(), *named}
        folders |= {folder.resolve() for folder in folders}
        longest_first = sorted({f"{folder}/" for folder in folders if folder.name}, key=len, reverse=True)
        # Records hold paths relative to the results, which spell out the same folders after a run of "../".
        climbing = r"(?:\.\./){2,}(?:[^/\s]+/)*(?=[^/\s]+/[^/\s])"
        self._prefix = re.compile(rf"(?<![\w/.])(?:{'|'.join([*map(re.escape, longest_first), climbing])})")

    def __call__(self, value: Any) -> Any:
        """A copy of the JSON `value` without those folders."""
        if isinstance(value, str):
            return self._prefix.sub("…/", value) if "/" in value else value
        if isinstance(value, dict):
            return {key: self(item) for key, item in value.items()}
        return [self(item) for item in value] if isinstance(value, list) else value


def _strings(value: Any, key: str | None = None) -> Iterator[str]:
    """Every text in the JSON `value`; a command, word by word."""
    if isinstance(value, str):
        yield from re.split(r"""[\s"'=]+""", value) if key == "command" else [value]
    elif isinstance(value, dict):
        for name, item in value.items():
            yield from _strings(item, name)
    elif isinstance(value, list):
        for item in value:
            yield from _strings(item)
