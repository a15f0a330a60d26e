"""`vsr-shootout check`: the checks that a run makes first, over the whole study, going on past each problem."""

from pathlib import Path

from vsr_shootout import hardware
from vsr_shootout.check.problems import requirement_problems, step_problems
from vsr_shootout.config.load import load_study, study_folder
from vsr_shootout.errors import ShootoutError
from vsr_shootout.plan.graph import Graph
from vsr_shootout.plan.study import Plan
from vsr_shootout.pool.devices import find_devices
from vsr_shootout.weights import locate


def check_study(file: Path, gpus: int | None) -> tuple[list[str], list[str]]:
    """What was found, and what is missing."""
    plan = Plan(load_study(file), study_folder(file))
    graph, facts, problems = Graph(plan), [], []
    for id_, dataset in plan.datasets.items():
        try:
            facts.append(f"{dataset.name}: {len(graph.datasets([id_])[0].cells)} cells, {len(dataset.clips)} clips")
        except ShootoutError as error:
            problems.append(str(error))
    try:
        find_devices(gpus, None, 1)
    except ShootoutError as error:
        problems.append(f"devices: {error}")
    devices = find_devices(None, None, 1)
    facts.append(f"GPUs: {sum(bool(device.gpu) for device in devices)}, CPU cores: {len(hardware.cores())}")
    for name in graph.weights:
        if name not in plan.study.weights and locate.local_file(name) is None:
            facts.append(f"The run will download {name}. If this machine is offline: {locate.instructions(name)}")

    steps = [step for opened in graph.opened.values() for step in opened.all]
    if len(graph.opened) == len(plan.datasets):
        steps.append(graph.site)
    problems += step_problems(plan, [step for step in steps if step.why_stale()])
    methods = dict.fromkeys(method for dataset in plan.datasets.values() for method in dataset.methods)
    metrics = dict.fromkeys(metric for dataset in plan.datasets.values() for metric in dataset.metrics)
    problems += requirement_problems(plan, methods, metrics, list(graph.weights), devices)
    return facts, problems
