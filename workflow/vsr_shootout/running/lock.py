"""One run at a time in a results folder. The lock dies with its process, so there is nothing to unlock."""

import fcntl
from contextlib import ExitStack

from vsr_shootout.errors import ShootoutError
from vsr_shootout.plan.study import Plan


def lock_results(plan: Plan, name: str = "run") -> ExitStack:
    """Shards share the folder with each other, and each holds its own lock besides."""
    layout = plan.layout
    layout.root.mkdir(parents=True, exist_ok=True)
    locks = [(layout.lock(name), fcntl.LOCK_SH if plan.shard else fcntl.LOCK_EX)]
    if plan.shard:
        locks.append((layout.lock(str(plan.shard)), fcntl.LOCK_EX))
    with ExitStack() as held:
        for path, mode in locks:
            try:
                fcntl.flock(held.enter_context(path.open("a+")), mode | fcntl.LOCK_NB)
            except BlockingIOError:
                raise ShootoutError(f"Another run is using {layout.root}; wait for it to end, or stop it.") from None
        return held.pop_all()
