"""The last lines of a run: the tables, then what failed."""

from rich.console import Console

from vsr_shootout.plan.graph import Graph
from vsr_shootout.records import store
from vsr_shootout.terminal import plain, summary_table

_FAILURES_SHOWN = 10


def print_outcome(graph: Graph) -> bool:
    """Returns whether every clip was scored."""
    console, failures = Console(highlight=False), []
    for steps in filter(None, map(graph.opened.get, graph.plan.datasets)):
        dataset = steps.gate.dataset
        table = dataset.layout.issues.absolute()
        issues = steps.gate.record["issues"] if steps.gate.record else []
        if not graph.plan.shard and not steps.summarise.why_stale():
            summary = store.read(steps.summarise.output)
            issues = summary["issues"]
            console.print()
            console.print(summary_table(summary))
        if warnings := sum(issue["severity"] == "warn" for issue in issues):
            console.print(plain(f"Warnings: {warnings}, in {table}", "yellow"), soft_wrap=True)
        fatal = [issue for issue in issues if issue["severity"] == "fatal"]
        for issue in fatal[:_FAILURES_SHOWN]:
            where = " / ".join(filter(None, [dataset.name, issue["clip"], issue["method"]]))
            failures.append(f"Failed: {where}: {issue['message']}")
        if len(fatal) > _FAILURES_SHOWN:
            failures.append(f"And {len(fatal) - _FAILURES_SHOWN} more in {table}")
        for step in steps.assets:
            if step.record and "error" in step.record:
                problem = f"{step.record['error']['message']} (log: {step.log})"
                failures.append(f"Failed: the site's pictures of {dataset.name} / {step.clip.named['name']}: {problem}")
    if graph.has_current_site():
        console.print()
        console.print(plain(f"Site: {graph.plan.layout.site.absolute() / 'index.html'}"), soft_wrap=True)
    if failures:
        for line in [*failures, "The same command retries only what failed."]:
            console.print(plain(line, "red"), soft_wrap=True)
    return not failures
