"""Where the Snakefile, rules and profiles are: inside an installed wheel, or at the top of a checkout."""

from pathlib import Path


def root() -> Path:
    package = Path(__file__).resolve().parent
    return package / "_bundle" if (package / "_bundle").is_dir() else package.parents[1]
