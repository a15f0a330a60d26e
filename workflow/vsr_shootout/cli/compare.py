"""`compare`: a study written for someone who already has outputs."""

import json
import os
from pathlib import Path
from typing import Annotated, Any

import typer

from vsr_shootout import atomic, sources
from vsr_shootout.cli.workflow import run_study
from vsr_shootout.errors import ShootoutError
from vsr_shootout.layout import safe_id

_STUDY_FILE = "compare.yaml"
_DEFAULT_METRICS: dict[str, list[Any]] = {
    "ground_truth": ["psnr", "psnr_y", "ssim", "ssim_y"],
    "source": ["clipiqa", {"name": "dspsnr_y", "type": "downscaled", "metric": "psnr_y"}],
}


def compare(
    outputs: Annotated[
        list[Path], typer.Argument(help="One per method: a video, a folder of frames, or a folder of clips.")
    ],
    reference: Annotated[Path | None, typer.Option(help="The ground truth, laid out like an output.")] = None,
    source: Annotated[Path | None, typer.Option(help="Without ground truth: what was upscaled.")] = None,
    metrics: Annotated[
        list[str] | None,
        typer.Option(
            "--metrics",
            "--metric",
            help="Names, separated by commas. Default: PSNR and SSIM; with --source, CLIP-IQA and downscaled PSNR.",
        ),
    ] = None,
    scale: Annotated[int | None, typer.Option(help="With --source. Default: as the first output shows.")] = None,
    results: Annotated[Path, typer.Option("--results", "--output", help="The folder to write.")] = Path(
        "compare-results"
    ),
) -> None:
    """Score outputs that you already have, with no study file."""
    inputs = reference or source
    if inputs is None or (reference and source):
        raise ShootoutError("Give either --reference (the ground truth) or --source (what was upscaled).")
    for path in (inputs, *outputs):
        if not path.exists():
            raise ShootoutError(f"{path} does not exist. Check the path.")
        if results.resolve().is_relative_to(path.resolve()):
            raise ShootoutError(f"{results} lies inside the input {path}. Name a folder outside it with --results.")
    if results.is_dir() and any(results.iterdir()) and not (results / _STUDY_FILE).exists():
        raise ShootoutError(f"{results} holds other files. Name a new folder with --results.")
    clips = sources.find_clips(inputs)
    if not clips:
        raise ShootoutError(f"{inputs} has no videos or frames. Check the path.")
    first = next(iter(clips))
    places = {name: _place(output, clips) for name, output in zip(_names(outputs), outputs, strict=True)}

    kind = "ground_truth" if reference else "source"
    study: dict[str, Any] = {
        "results": ".",
        "datasets": {"compare": {"kind": kind, "path": str(inputs.resolve()), **({"lq": None} if reference else {})}},
        "methods": {
            name: {"type": "precomputed", "path": str(place or Path("_links", safe_id(name)) / "{clip}")}
            for name, place in places.items()
        },
        "metrics": [name.strip() for names in metrics or [] for name in names.split(",")] or _DEFAULT_METRICS[kind],
    }
    if source:
        place = next(iter(places.values()))
        found = sources.find_output(place.with_name(first) if place else outputs[0])
        study["scale"] = scale or _scale(clips[first][0], found, outputs[0])
    atomic.write_text(results / _STUDY_FILE, json.dumps(study, indent=2, ensure_ascii=False) + "\n")
    for (name, place), output in zip(places.items(), outputs, strict=True):
        if place is None:
            with atomic.replacing(results / "_links" / safe_id(name)) as folder:
                folder.mkdir()
                (folder / (first + (output.suffix if output.is_file() else ""))).symlink_to(output.resolve())
    run_study(results / _STUDY_FILE)


def _place(output: Path, clips: dict[str, list[Path]]) -> Path | None:
    """The template for a folder of clips. None if `output` is itself the one clip's footage, under another name."""
    holds_clips = output.is_dir() and any(sources.find_output(output / name) for name in clips)
    if not holds_clips and len(clips) > 1:
        raise ShootoutError(
            f"{output} holds no clip named like the {len(clips)} inputs, such as {next(iter(clips))!r}. "
            "Give each output its input's name."
        )
    return output.resolve() / "{clip}" if holds_clips else None


def _names(outputs: list[Path]) -> list[str]:
    """The shortest of stem, folder and whole path that tells the outputs apart."""
    paths = [Path(os.path.normpath(output.absolute())) for output in outputs]
    for names in (
        [path.stem if path.is_file() else path.name for path in paths],
        [path.parent.name for path in paths],
        [str(output) for output in outputs],
    ):
        if len(set(names)) == len(outputs):
            return names
    raise ShootoutError("An output is given twice. Name each once.")


def _scale(source: Path, found: list[Path], output: Path) -> int:
    from vsr_shootout.media.probe import probe

    if not found:
        raise ShootoutError(f"{output} has no output for {source}, so the scale is unknown. Give --scale.")
    return max(1, round(probe(found[0]).size[1] / probe(source).size[1]))
