"""Commands that run the workflow."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from vsr_shootout import atomic, bundle
from vsr_shootout.errors import ShootoutError


def run_study(study: Path, flags: Sequence[str] = ()) -> None:
    """Become Snakemake, and exit with its status."""
    from snakemake.cli import main

    from vsr_shootout.launch import snakemake_arguments

    main(snakemake_arguments(study, flags))


def run(context: typer.Context, study: Annotated[Path, typer.Argument(help="The study file.")]) -> None:
    """Run a study on the devices found. Further arguments go to Snakemake, such as -n or -R score_lpips."""
    run_study(study, context.args)


def demo(
    context: typer.Context,
    folder: Annotated[Path, typer.Option(help="Where to put its clips and results.")] = Path("demo"),
) -> None:
    """Run a small built-in study. It needs no GPU and no files of yours."""
    files = [file for file in (bundle.root() / "config/demo").iterdir() if file.is_file()]
    if not (folder / "demo.yaml").exists():
        if folder.is_dir() and any(folder.iterdir()):
            raise ShootoutError(f"{folder} holds other files. Name a new folder with --folder.")
        folder.mkdir(parents=True, exist_ok=True)
        for file in files:
            shutil.copyfile(file, folder / file.name)
    if not (folder / "clips").exists():
        from vsr_shootout.demo_clips import make_demo_clips

        with atomic.replacing(folder / "clips") as clips:
            make_demo_clips(clips)
    run_study(folder / "demo.yaml", context.args)
