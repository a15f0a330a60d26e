"""JSON files that users bring, read so that every complaint names the file and the place in it."""

import json
import math
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from vsr_shootout.errors import ShootoutError


@dataclass(frozen=True)
class Node:
    file: Path
    where: str  # such as $["easy"][0]
    value: Any

    def error(self, problem: str) -> ShootoutError:
        return ShootoutError(f"{self.file}, at {self.where}: {problem}")

    def expected(self, what: str) -> ShootoutError:
        found = json.dumps(self.value, ensure_ascii=False)
        return self.error(f"expected {what}, found {found if len(found) <= 60 else found[:57] + '...'}.")

    def __getitem__(self, key: str) -> "Node":
        if key not in self._object():
            raise self.error(f"the key {key!r} is missing.")
        return Node(self.file, f"{self.where}[{json.dumps(key, ensure_ascii=False)}]", self.value[key])

    def entries(self) -> list[tuple[str, "Node"]]:
        return [(key, self[key]) for key in self._object()]

    def elements(self) -> list["Node"]:
        if not isinstance(self.value, list):
            raise self.expected("a list")
        return [Node(self.file, f"{self.where}[{index}]", value) for index, value in enumerate(self.value)]

    def text(self) -> str:
        if not isinstance(self.value, str) or not self.value:
            raise self.expected("text")
        return self.value

    def number(self) -> float:
        if type(self.value) not in (int, float) or not math.isfinite(self.value):
            raise self.expected("a finite number, without quotes")
        return float(self.value)

    def _object(self) -> dict[str, Any]:
        if not isinstance(self.value, dict):
            raise self.expected("an object")
        return self.value


def read_json(file: Path) -> Node:
    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(found := dict(pairs)) < len(pairs):
            [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
            raise ShootoutError(f"{file} has the key {key!r} twice in one object. Keep one.")
        return found

    try:
        return Node(file, "$", json.loads(file.read_bytes(), object_pairs_hook=without_repeats))
    except OSError as error:
        raise ShootoutError(f"Cannot read {file}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise ShootoutError(f"{file} is not UTF-8 text. Save it as UTF-8.") from None
    except json.JSONDecodeError as error:
        raise ShootoutError(f"{file} is not valid JSON: {error}.") from None
