"""What Snakemake prints: nothing for each job in a real run, and our reasons in a dry one."""

import logging
from collections.abc import Iterator
from typing import Any

from vsr_shootout.running.outcome import print_outcome
from vsr_shootout.running.session import Session

_NOISY_EVENTS = {
    "workflow_started",
    "job_info",
    "job_started",
    "job_finished",
    "progress",
    "shellcmd",
    "resources_info",
}
_CHATTER = ("Select jobs", "DAG of jobs will be", "Updating checkpoint", "Using shell")
_LOWER_BOUND = (
    "This list is a lower bound. The integrity gate has yet to run: if a clip's frames turn out to have changed, "
    "its other cells are redone too."
)
_UPPER_BOUND = "A dataset has no manifest, so its finished cells are listed too. Those that still hold will be kept."


class LogFilter(logging.Filter):
    def __init__(self, workflow: Any, session: Session) -> None:
        super().__init__()
        self._workflow, self._session = workflow, session

    def filter(self, record: logging.LogRecord) -> bool:
        session, fields = self._session, vars(record)
        event, text = fields.get("event"), str(record.msg)
        if self._workflow.dryrun:
            if event == "job_info" and (reason := session.reasons.get(next(iter(fields["output"]), ""))):
                fields["reason"] = reason
            if text.startswith("This was a dry-run"):
                record.msg = "\n".join([text, *self._caveats()])
            return "provenance/metadata" not in text  # which we do without
        if text.startswith("Nothing to be done"):  # Snakemake calls no hook then
            print_outcome(session.graph)
        if event == "job_started":  # comes on the scheduler's thread, the only one that may read the DAG
            session.recount()
        if self._workflow.output_settings.verbose:
            return True
        if session.execution and session.execution.ended_by:  # every open job fails, and one message says why
            return False
        return not (event in _NOISY_EVENTS or text.startswith(_CHATTER))

    def _caveats(self) -> Iterator[str]:
        due = self._session.due()
        gated = [steps for steps in self._session.graph.opened.values() if str(steps.gate.output) in due]
        if any(str(cell.output) not in due for steps in gated for cell in steps.cells):
            yield _LOWER_BOUND
        if any(cell.record for steps in gated if not steps.gate.output.exists() for cell in steps.cells):
            yield _UPPER_BOUND
