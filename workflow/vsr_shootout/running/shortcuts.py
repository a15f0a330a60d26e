"""Sparing Snakemake work that it repeats for every job, though our rules always give it the same answer.

Nothing here decides what runs. A test compares Snakemake's plans with and without it.
"""

import atexit
import gc
from collections.abc import Callable, Collection
from functools import cache
from typing import Any

import snakemake.jobs
from snakemake.io import IOFile, is_flagged
from snakemake.iocontainers import InputFiles, Log, Params
from snakemake.rules import Rule

_NO_PARAMS, _NO_LOG = Params(), Log()


def spare_the_collector() -> None:
    """A DAG is millions of long-lived objects, which would be searched again and again, and once more at the exit."""
    gc.set_threshold(2_000_000, 50, 100)
    atexit.register(gc.freeze)


def take(workflow: Any, step_inputs: Collection[Callable[..., Any]]) -> None:
    """Call it once the DAG exists. The rules of steps are those with an input function from `step_inputs`."""
    for rule in workflow.rules:
        if any(item in step_inputs for item in rule.input):
            rule.__class__ = _StepRule
    dag = workflow.dag
    dag.output_index.match_producers = cache(dag.output_index.match_producers)
    if not any(is_flagged(file, "directory") for rule in workflow.rules for file in rule.output):
        dag.check_directory_outputs = lambda: None
    # Our files have none of the eight flags that Snakemake looks for each time it prints one.
    word = snakemake.jobs.fmt_iofile
    snakemake.jobs.fmt_iofile = lambda file, **how: (
        str(file) if isinstance(getattr(file, "rule", None), _StepRule) else word(file, **how)
    )


class _StepRule(Rule):
    """Has one input function, no params and no log. Its functions take the wildcards and return finished values."""

    _constant_resources: Any = None

    def expand_input(self, wildcards: Any, groupid: Any = None) -> Any:
        return InputFiles([IOFile(path, self) for path in self.input[0](wildcards)]), {}, {}, False

    def expand_params(self, *_: Any, **__: Any) -> Any:
        return _NO_PARAMS, []

    def expand_log(self, wildcards: Any) -> Any:
        return _NO_LOG

    def expand_priority(self, wildcards: Any, input: Any, attempt: Any) -> Any:
        return self.priority(wildcards) if callable(self.priority) else self.priority

    def expand_resources(self, *arguments: Any, **options: Any) -> Any:
        if self._constant_resources is not None:
            return self._constant_resources
        resources = super().expand_resources(*arguments, **options)
        assert self.resources is not None
        # The command line can give a resource as a formula. So is the default `tmpdir`, which no job uses.
        if not any(resource.is_evaluable() for resource in self.resources.values() if resource.name != "tmpdir"):
            self._constant_resources = resources
        return resources
