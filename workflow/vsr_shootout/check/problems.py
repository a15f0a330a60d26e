"""All checks together. Each problem is a line that starts with the study's key."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from vsr_shootout.agreement.votes import read_votes
from vsr_shootout.challenge_layout import read_ratings
from vsr_shootout.check import folders, packages
from vsr_shootout.config.base import Need
from vsr_shootout.config.datasets import Rated
from vsr_shootout.errors import ShootoutError
from vsr_shootout.interpreters import interpreter_of
from vsr_shootout.plan.clip_steps import Adopt, Restore
from vsr_shootout.plan.report_steps import Agreement, Site
from vsr_shootout.plan.score_steps import Cell, Weights
from vsr_shootout.plan.step import Step
from vsr_shootout.plan.study import MethodPlan, MetricPlan, Plan
from vsr_shootout.pool.devices import Device


def problems_of(plan: Plan, due: list[Step], devices: list[Device]) -> list[str]:
    """Only what the `due` steps need: rescoring needs no upscaler's environment."""
    methods = list(dict.fromkeys(step.method for step in due if isinstance(step, Restore)))
    metrics = list(dict.fromkeys(step.metric for step in due if isinstance(step, Cell)))
    weights = [step.name for step in due if isinstance(step, Weights)]
    return [*step_problems(plan, due), *requirement_problems(plan, methods, metrics, weights, devices)]


def step_problems(plan: Plan, due: list[Step]) -> list[str]:
    found = [*folders.overlaps(plan), *folders.lack_of_space(plan, due), *_absent_outputs(due)]
    if any(isinstance(step, Site) for step in due):
        found += _unmet("site", plan.study.site.needs())
    if any(isinstance(step, Agreement) for step in due):
        found += _unreadable_opinions(plan)
    return found


def _unreadable_opinions(plan: Plan) -> Iterator[str]:
    """These files are otherwise first read after all scoring."""
    try:
        read_votes(plan.study.votes)
        for dataset in plan.study.datasets.values():
            if isinstance(dataset, Rated) and dataset.scores:
                read_ratings(dataset.scores)
    except ShootoutError as error:
        yield str(error)


def requirement_problems(
    plan: Plan, methods: Iterable[MethodPlan], metrics: Iterable[MetricPlan], weights: list[str], devices: list[Device]
) -> Iterator[str]:
    users = []
    for method in methods:
        key, model = f"methods.{method.named['name']}", method.model
        yield from _unmet(key, model.needs())
        try:
            wanted = model.packages()
            users.append(packages.User(key, interpreter_of(model), wanted, needs_gpu="torch" in wanted))
        except ShootoutError as error:
            yield f"{key}: {error}"
    for metric in metrics:
        key, spec = f"metrics.{metric.spec['name']}", metric.spec
        yield from _unmet(key, metric.entry.needs())
        users.append(packages.User(key, spec["python"], spec["packages"], needs_gpu=bool(spec["weights"])))
    yield from packages.problems(users, devices[0], plan.folder)
    for name in weights:
        if name in plan.study.weights:
            yield from _unmet(f"weights.{name}", [Need("file", plan.study.weights[name], "correct the path")])


def _unmet(key: str, needs: list[Need]) -> Iterator[str]:
    for need in needs:
        if need.path is None:
            yield f"{key}: no {need.what} is named; {need.remedy}."
        elif not need.path.exists():
            yield f"{key}: the {need.what} {need.path} is missing; {need.remedy}."


def _absent_outputs(due: list[Step]) -> Iterator[str]:
    """One missing output costs one clip. With none at all, a night's run would score nothing."""
    steps: dict[tuple[str, str], list[Adopt]] = defaultdict(list)
    for step in due:
        if isinstance(step, Adopt):
            steps[step.dataset.name, step.method["name"]].append(step)
    for (dataset, method), adopted in steps.items():
        if len(adopted) == len(adopted[0].dataset.clips) > 1 and not any(step.found for step in adopted):
            yield (
                f"methods.{method}: it has no output for any clip of {dataset}. Put a folder of frames or a video at "
                f"{adopted[0].place} and so on, or narrow the dataset's `methods`. "
                "The target `inputs` makes the LQ alone."
            )
