"""Commands for getting a study ready."""

import json
from pathlib import Path
from typing import Annotated

import typer

from vsr_shootout import bundle
from vsr_shootout.errors import ShootoutError

StudyFile = Annotated[Path | None, typer.Argument(help="Default: study.yaml, or else config/config.yaml.")]


def _study_file(given: Path | None) -> Path:
    return given or next(filter(Path.exists, map(Path, ["study.yaml", "config/config.yaml"])), Path("study.yaml"))


def init(study: Annotated[Path, typer.Argument(help="The file to write, or its folder.")] = Path("study.yaml")) -> None:
    """Write a commented study to start from."""
    study = study if study.suffix and not study.is_dir() else study / "study.yaml"
    if study.exists():
        raise ShootoutError(f"{study} already exists. Name another file.")
    study.parent.mkdir(parents=True, exist_ok=True)
    study.write_bytes((bundle.root() / "config/template.yaml").read_bytes())
    print(f"Wrote {study}. Set its paths, then run: vsr-shootout run {study}")


def check(
    study: StudyFile = None, gpus: Annotated[int | None, typer.Option(help="How many GPUs there must be.")] = None
) -> None:
    """Say everything that a study still lacks, and how to get it."""
    from vsr_shootout.check.report import check_study

    facts, problems = check_study(_study_file(study), gpus)
    print("\n".join(facts))
    if problems:
        print("\n".join(["", "Missing:", *problems]))
        raise typer.Exit(1)
    print("Ready to run.")


def weights(
    study: Annotated[Path | None, typer.Argument(help="Only this study's weights. Default: all.")] = None,
) -> None:
    """Fetch and check metrics' weights ahead, for a machine that will be offline."""
    from vsr_shootout.catalog.weights import WEIGHTS
    from vsr_shootout.config.load import load_study
    from vsr_shootout.weights.obtain import obtain

    wanted: dict[str, Path | None] = dict.fromkeys(WEIGHTS)
    if study:
        loaded = load_study(study)
        wanted = {name: loaded.weights.get(name) for metric in loaded.metrics for name in metric.facts().weights}
    failures = []
    for name, path in wanted.items():
        try:
            print(f"{name}: {obtain(name, str(path) if path else None)['path']}")
        except ShootoutError as error:
            failures.append(f"{name}: {error}")
    if failures:
        raise ShootoutError("\n".join(failures))


def list_catalog() -> None:
    """Show the types of method, the metrics and their weights."""
    from typing import get_args

    from vsr_shootout.catalog.metrics import METRICS
    from vsr_shootout.config.methods import Method

    print("Methods, by `type`, with their options:")
    for model in get_args(get_args(Method)[0]):
        (name,) = get_args(model.model_fields["type"].annotation)
        print(f"  {name:<12} {', '.join(option for option in model.model_fields if option != 'type')}")
    print("\nMetrics (any image metric of pyiqa also works by name):")
    for name, metric in METRICS.items():
        files = f"; weights {', '.join(metric.weights)}" if metric.weights else ""
        direction = "higher" if metric.higher_is_better else "lower"
        print(f"  {name:<12} {metric.family.replace('_', ' ')}, {direction} is better{files}")
        print(f"  {'':<12} licence: {metric.licence}")


def schema() -> None:
    """Print the study file's JSON schema, for an editor."""
    from vsr_shootout.config.study import Study

    print(json.dumps(Study.model_json_schema(), indent=2))
