"""What can be asked of the pool."""

from collections.abc import Hashable
from concurrent.futures import Future
from dataclasses import dataclass, field
from enum import IntEnum
from pathlib import Path
from typing import Any, NamedTuple


class Stage(IntEnum):
    """Lanes take the lowest stage first."""

    SETUP = 0  # no later stage starts while one of these is open
    CHECK = 1
    RESTORE = 2
    SCORE = 3
    SPARE = 4


class Environment(NamedTuple):
    """A kind of worker that may hold the GPU. A lane has one at a time."""

    name: str
    python: str


@dataclass(frozen=True)
class Batch:
    """Waiting tasks with the same `group` run as one call, which takes their items as `cells` and returns a list."""

    group: Hashable
    item: dict[str, Any]
    share: str  # tasks with the same share stay together when a batch is split between lanes
    suspect: str  # likewise when it is split to find out what crashed the worker


@dataclass(eq=False)
class Task:
    function: str  # for `loading.load`
    arguments: dict[str, Any]
    log: Path
    stage: Stage
    environment: Environment | None = None  # None: the lane's light worker, which never touches the GPU
    batch: Batch | None = None
    crashes: int = 0
    busy_seconds: float = 0.0
    result: Future[Any] = field(default_factory=Future)


class TaskFailed(Exception):
    """The task raised, or its worker died or hung. Other tasks go on."""


class PoolClosed(Exception):
    """The run is ending, and the task will not be done."""
