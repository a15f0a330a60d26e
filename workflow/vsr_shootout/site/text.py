"""The pages' words, from `strings/<language>.toml`. `static/dom.js` fills them in by the same rule."""

from collections.abc import Iterable
from pathlib import Path

import tomllib


class Text:
    def __init__(self, language: str) -> None:
        sections = tomllib.loads((Path(__file__).parent / "strings" / f"{language}.toml").read_text(encoding="utf-8"))
        self.strings = {f"{section}.{key}": text for section, own in sections.items() for key, text in own.items()}

    def __call__(self, key: str, **values: object) -> str:
        """The string with its `{fields}` filled in. `{s}` is the plural ending that goes with `{n}`."""
        return self.strings[key].format(s="" if values.get("n") == 1 else "s", **values)

    def listed(self, names: Iterable[str]) -> str:
        return self("common.separator").join(names)
