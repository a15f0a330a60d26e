"""Reading and writing records. Every stored record carries `format_version`."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from vsr_shootout import atomic
from vsr_shootout.errors import ShootoutError

FORMAT_VERSION = 1


def write(path: Path, record: Mapping[str, Any]) -> None:
    """Store `record` atomically. NaN and infinity are refused: a missing number is None."""
    atomic.write_text(path, json.dumps({"format_version": FORMAT_VERSION, **record}, allow_nan=False) + "\n")


def read(path: Path) -> Any:
    record = json.loads(path.read_bytes())
    if record["format_version"] > FORMAT_VERSION:
        raise ShootoutError(
            f"{path} has format version {record['format_version']}, and this vsr-shootout reads up to "
            f"{FORMAT_VERSION}. Upgrade vsr-shootout."
        )
    return record
