"""What the Snakefile calls first."""

import gc
from typing import Any

from snakemake.logging import logger

from vsr_shootout.running.cluster import ClusterSession
from vsr_shootout.running.log_filter import LogFilter
from vsr_shootout.running.session import Session, plainly
from vsr_shootout.running.settings import read_settings


@plainly
def open_session(workflow: Any, config: dict[str, Any]) -> Session:
    # A DAG is millions of long-lived objects, which the default settings would search again and again.
    gc.set_threshold(200_000, 50, 100)
    settings = read_settings(workflow, config)
    if settings.shards or workflow.remote_exec:
        return ClusterSession(workflow, settings)
    session = Session(workflow, settings)
    if workflow.modifier.is_main_snakefile():
        logger.addFilter(LogFilter(workflow, session))
    return session
