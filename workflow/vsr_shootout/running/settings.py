"""What a run takes from Snakemake's command line and profiles, and what it changes there."""

import resource
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from vsr_shootout import bundle
from vsr_shootout.config.load import read_study, study_folder, validate_study
from vsr_shootout.errors import ShootoutError
from vsr_shootout.plan.study import Plan, Shard

# Jobs only wait for the pool, and it batches best when it sees the cells of several clips for each lane.
_WAITING_JOBS = 2048
_FILES_PER_JOB = 4  # Snakemake gives each thread an event loop


@dataclass(frozen=True)
class Settings:
    plan: Plan
    study_file: Path | None
    cores: int | None
    gpus: int | None
    shards: int | None


def read_settings(workflow: Any, config: dict[str, Any]) -> Settings:
    """The study is the one file given with --configfile, or else config/config.yaml. The two are never merged."""
    if workflow.modifier.is_main_snakefile():
        files = list(map(Path, workflow.config_settings.configfiles)) or [_default_study()]
        overrides = dict(workflow.config_settings.config)
    else:  # a module: its config is a study, or names one
        overrides = dict(config)
        files = [Path(overrides.pop("study"))] if "study" in overrides else []
    if len(files) > 1:
        raise ShootoutError("Give one study file with --configfile. Use --config KEY=VALUE to replace a top-level key.")
    file = files[0] if files else None
    shard = Shard.parse(overrides.pop("shard")) if "shard" in overrides else None
    folder = study_folder(file) if file else Path.cwd()
    study = validate_study({**(read_study(file) if file else {}), **overrides}, folder, str(file or "config"))
    given = {name: workflow.global_resources.get(name).value for name in ("gpus", "shards")}
    return Settings(Plan(study, folder, shard), file and file.absolute(), workflow.resource_settings.cores, **given)


def _default_study() -> Path:
    own = Path("config/config.yaml")
    return own if own.exists() else bundle.root() / own


def run_jobs_in_threads(workflow: Any) -> None:
    """Jobs must share the pool, so they run in this process, and many at once.

    Call it while the DAG is built: before that the settings do not exist, and after it the executor has read them.
    """
    if workflow.execution_settings is None:
        return
    workflow.execution_settings.use_threads = True
    # This sizes the executor's thread pool only. The scheduler keeps its own copy of --cores.
    workflow.resource_settings.cores = _job_threads()
    workflow.scheduling_settings.max_jobs_per_timespan = None  # meant for clusters; its timers delay the exit


@cache
def _job_threads() -> int:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = (_WAITING_JOBS + 256) * _FILES_PER_JOB
    limit = max(soft, wanted if hard == resource.RLIM_INFINITY else min(hard, wanted))
    resource.setrlimit(resource.RLIMIT_NOFILE, (limit, hard))
    return max(16, min(_WAITING_JOBS, limit // _FILES_PER_JOB - 128))
