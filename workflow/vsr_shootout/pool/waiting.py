"""Which waiting tasks a free lane takes next. Not thread-safe: the pool holds its lock around every call."""

from collections import Counter, defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field
from math import inf

from vsr_shootout.pool.task import Environment, Stage, Task

# Snakemake starts jobs one by one. These are the pauses after which no more are expected.
BATCH_PAUSE = 0.15  # cells of one clip
SWITCH_PAUSE = 1.0  # work for the model that a lane is about to unload


@dataclass(eq=False)
class LaneState:
    environment: Environment | None = None
    unloaded: set[Environment] = field(default_factory=set)
    stage: Stage | None = None  # of what it is running


@dataclass
class _Group:
    tasks: list[Task] = field(default_factory=list)
    ripe_at: float = 0.0


class TaskQueue:
    def __init__(self, lanes: list[LaneState]) -> None:
        self._lanes = lanes
        self._waiting: dict[tuple[Stage, Environment | None], dict[Hashable, _Group]] = defaultdict(dict)
        self._last_arrival: dict[Environment | None, float] = {}

    def add(self, task: Task, now: float) -> None:
        key = (task.batch.group, task.batch.suspect if task.crashes else None) if task.batch else task
        group = self._waiting[task.stage, task.environment].setdefault(key, _Group())
        group.tasks.append(task)
        group.ripe_at = now + BATCH_PAUSE if task.batch else now
        self._last_arrival[task.environment] = now

    def drain(self) -> list[Task]:
        tasks = [task for groups in self._waiting.values() for group in groups.values() for task in group.tasks]
        self._waiting.clear()
        return tasks

    def take(self, lane: LaneState, now: float) -> list[Task] | float:
        """Tasks to run as one call; or else the time at which to ask again, if nothing changes before."""
        open_queues = [queue for queue, groups in self._waiting.items() if groups]
        setting_up = any(other.stage is Stage.SETUP for other in self._lanes)
        holders = Counter(other.environment for other in self._lanes)

        def preference(queue: tuple[Stage, Environment | None]) -> tuple[Stage, bool, float]:
            stage, environment = queue
            # Lanes spread over the models, so that few of them load each.
            return stage, environment != lane.environment, -len(self._waiting[queue]) / (holders[environment] + 0.5)

        ask_again = inf
        for stage, environment in sorted(open_queues, key=preference):
            if (setting_up and environment is not None) or self._left_to_others(lane, environment):
                continue
            groups = self._waiting[stage, environment]
            key, group = next(iter(groups.items()))
            start = group.ripe_at
            if lane.environment is not None and environment not in (None, lane.environment):
                start = max(start, self._last_arrival[lane.environment] + SWITCH_PAUSE)
                if any(held == lane.environment for _, held in open_queues):
                    continue
            if start > now:
                ask_again = min(ask_again, start)
                continue
            del groups[key]
            if environment is not None and environment != lane.environment:
                lane.unloaded |= {lane.environment} if lane.environment else set()
                lane.environment = environment
            lane.stage = stage
            return self._share(group, groups)
        return ask_again

    def _left_to_others(self, lane: LaneState, environment: Environment | None) -> bool:
        """A lane loads a model a second time only if every lane would have to."""
        if environment == lane.environment or environment not in lane.unloaded:
            return False
        return any(other.environment == environment or environment not in other.unloaded for other in self._lanes)

    def _share(self, group: _Group, groups: dict[Hashable, _Group]) -> list[Task]:
        """The last clips are split between the lanes, which would otherwise idle. The rest goes back in `groups`."""
        if group.tasks[0].batch is None or not group.ripe_at:
            return group.tasks
        shares = sorted({task.batch.share for task in group.tasks if task.batch})
        parts = [_Group() for _ in range(max(1, min(len(shares), len(self._lanes) // (len(groups) + 1))))]
        for task in group.tasks:
            assert task.batch
            parts[shares.index(task.batch.share) % len(parts)].tasks.append(task)
        groups.update({part.tasks[0]: part for part in parts[1:]})
        return parts[0].tasks
