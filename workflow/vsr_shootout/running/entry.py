"""What the Snakefile calls first."""

from typing import Any

from snakemake.logging import logger

from vsr_shootout.running.cluster import ClusterSession
from vsr_shootout.running.log_filter import LogFilter
from vsr_shootout.running.session import Session, plainly
from vsr_shootout.running.settings import read_settings
from vsr_shootout.running.shortcuts import spare_the_collector


@plainly
def open_session(workflow: Any, config: dict[str, Any]) -> Session:
    spare_the_collector()
    settings = read_settings(workflow, config)
    if settings.shards or workflow.remote_exec:
        return ClusterSession(workflow, settings)
    session = Session(workflow, settings)
    if session.is_main:
        logger.addFilter(LogFilter(workflow, session))
    return session
