"""Snakemake's `--scheduler shootout`: start every job that fits, highest priority first.

The built-in schedulers take time quadratic in the number of ready jobs, and a study has thousands ready at once.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from snakemake_interface_scheduler_plugins.base import SchedulerBase


class Scheduler(SchedulerBase):
    def select_jobs(
        self,
        selectable_jobs: Sequence[Any],
        remaining_jobs: Sequence[Any],
        available_resources: Mapping[str, Any],
        input_sizes: Mapping[Any, int],
    ) -> list[Any]:
        free = dict(available_resources)
        selected = []
        for job in sorted(selectable_jobs, key=lambda job: -job.priority):
            wanted = {name: amount for name, amount in job.scheduler_resources.items() if name in free}
            if all(amount <= free[name] for name, amount in wanted.items()):
                selected.append(job)
                for name, amount in wanted.items():
                    free[name] -= amount
        return selected
