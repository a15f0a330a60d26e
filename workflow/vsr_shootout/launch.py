"""Snakemake's command line for a study, wherever the study and the package are."""

from collections.abc import Sequence
from pathlib import Path

from vsr_shootout import bundle
from vsr_shootout.config.load import read_study, study_folder


def snakemake_arguments(study: Path, flags: Sequence[str]) -> list[str]:
    read_study(study)  # Snakemake reads it too, and would word a syntax error less well
    profiles = bundle.root() / "profiles"
    flags = [
        str(profiles / Path(flag).name) if before == "--profile" and _is_bundled(flag, profiles) else flag
        for before, flag in zip(["", *flags], flags, strict=False)
    ]
    ours = {
        "--configfile": study.absolute(),
        "--snakefile": bundle.root() / "Snakefile",
        "--workflow-profile": profiles / "default",
        "--directory": study_folder(study),
    }
    return [*(str(word) for option in ours.items() for word in option), *flags]


def _is_bundled(profile: str, profiles: Path) -> bool:
    return not Path(profile).exists() and (profiles / profile.removeprefix("profiles/")).is_dir()
