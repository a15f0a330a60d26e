"""The Python interface: run a study, and get its results as DataFrames."""

import subprocess
import sys
from os import PathLike
from pathlib import Path

import pandas as pd

from vsr_shootout.config.load import load_study
from vsr_shootout.errors import ShootoutError
from vsr_shootout.layout import Layout, safe_id
from vsr_shootout.records import store
from vsr_shootout.records.summary import Pair, Summary


def run(study: str | PathLike[str], *flags: str) -> Path:
    """Run a study, as `vsr-shootout run` does, and return its results folder. Raises if any clip failed."""
    results = load_study(Path(study)).results
    status = subprocess.run([sys.executable, "-m", "vsr_shootout", "run", Path(study), *flags], check=False).returncode
    if status:
        raise ShootoutError(f"The run of {study} ended with status {status}; its last lines say why.")
    return results


def scores(results: str | PathLike[str], dataset: str | None = None) -> pd.DataFrame:
    """One row per dataset, clip, method and metric, as in results_raw.csv."""
    rows = [
        (summary["dataset"]["name"], clip, method, metric, value)
        for summary in _summaries(results, dataset)
        for metric, by_method in summary["values"].items()
        for method, by_clip in by_method.items()
        for clip, value in by_clip.items()
    ]
    return pd.DataFrame(rows, columns=["dataset", "clip", "method", "metric", "value"]).astype({"value": float})


def paired(results: str | PathLike[str], dataset: str | None = None) -> pd.DataFrame:
    """One row per dataset, metric and pair of methods, as in paired.csv."""
    rows = [
        {"dataset": summary["dataset"]["name"], **pair}
        for summary in _summaries(results, dataset)
        for pair in summary["paired"]
    ]
    return pd.DataFrame(rows, columns=["dataset", *Pair.__annotations__])


def _summaries(results: str | PathLike[str], dataset: str | None) -> list[Summary]:
    pattern = Layout(Path()).dataset(safe_id(dataset) if dataset else "*").summary
    files = sorted(Path(results).expanduser().glob(str(pattern)))
    if not files:
        raise ShootoutError(f"{results} has no {pattern}. Name the results folder of a study that has run.")
    return [store.read(file) for file in files]
