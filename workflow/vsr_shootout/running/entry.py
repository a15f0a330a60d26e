"""What the Snakefile calls first."""

from typing import Any

from vsr_shootout.running.cluster import ClusterSession
from vsr_shootout.running.session import Session, plainly
from vsr_shootout.running.settings import read_settings


@plainly
def open_session(workflow: Any, config: dict[str, Any]) -> Session:
    settings = read_settings(workflow, config)
    return (ClusterSession if settings.shards or workflow.remote_exec else Session)(workflow, settings)
