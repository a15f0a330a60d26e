"""A study in a temporary folder, run through real Snakemake."""

import csv
import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import psutil
import yaml

from support.footage import save, synthetic_frames

REPO = Path(__file__).resolve().parents[2]
TOOLS = Path(__file__).with_name("tools.py")
CLI = [sys.executable, "-m", "vsr_shootout"]
BICUBIC = {"type": "resize", "filter": "bicubic"}
NEAREST = {"type": "resize", "filter": "nearest"}


def function_metric(name, function="mean_error", **settings):
    """A metric that needs no torch, so that a run starts quickly."""
    return {"name": name, "type": "function", "function": f"{TOOLS}:{function}", "higher_is_better": False, **settings}


def command(*arguments, **settings):
    """A method that runs `tools.py`, an upscaler that can be told to misbehave."""
    return {
        "type": "command",
        "command": f"{sys.executable} {TOOLS} {{input}} {{output}} {' '.join(arguments)}",
        **settings,
    }


def write_panning_clip(folder, seed, frames=6, size=(32, 48)):
    save(folder, synthetic_frames(frames, size, seed))


def read_csv(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@dataclass
class Run:
    status: int
    text: str
    written: set  # records, relative to the results folder

    @property
    def cells(self):
        return cells_among(self.written)

    @property
    def restored(self):
        return {tuple(path.split("/")[2:4]) for path in self.written if path.endswith("restored.json")}


def cells_among(paths):
    """As (dataset, clip, method, metric)."""
    found = (re.fullmatch(r"(.+)/scores/(.+)/(.+)/(.+)\.json", path) for path in paths)
    return {match.groups() for match in found if match}


class Project:
    def __init__(self, folder, study=None):
        self.folder, self.results, self.file = folder, folder / "results", folder / "study.yaml"
        self.study = study or yaml.safe_load(self.file.read_text(encoding="utf-8"))
        self.environment = {}

    def copy(self, folder):
        shutil.copytree(self.folder, folder, symlinks=True)
        return Project(folder)

    def save(self):
        self.file.write_text(yaml.safe_dump(self.study, allow_unicode=True, sort_keys=False), encoding="utf-8")

    def start(self, *flags, plain=False):
        """`plain` calls Snakemake itself from the checkout's Snakefile, in place of `vsr-shootout run`."""
        self.save()
        snakemake = [sys.executable, "-m", "snakemake", "--configfile", self.file, "--snakefile", REPO / "Snakefile"]
        return subprocess.Popen(
            [*(snakemake if plain else [*CLI, "run", self.file]), *flags],
            cwd=self.folder,
            env={**os.environ, "COLUMNS": "200", **self.environment},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )

    def run(self, *flags, status=0, plain=False):
        before = self.stamps()
        process = self.start(*flags, plain=plain)
        text, _ = process.communicate(timeout=300)
        assert process.returncode == status, text
        return Run(
            process.returncode, text, {path for path, stamp in self.stamps().items() if before.get(path) != stamp}
        )

    def dry_run(self, *flags, plain=False):
        run = self.run("-n", *flags, plain=plain)
        assert not run.written
        return Run(0, run.text, set(re.findall(r"^\s+output: results/(.+)$", run.text, re.MULTILINE)))

    def stamps(self):
        files = [path for path in self.results.rglob("*.json") if not path.name.startswith(".partial")]
        return {str(path.relative_to(self.results)): path.stat().st_mtime_ns for path in files}

    def record(self, path):
        return json.loads((self.results / path).read_text())

    def processes(self):
        """Those still running in the project's folder."""
        found = []
        for process in psutil.process_iter(["cwd", "status"]):
            if process.info["cwd"] and Path(process.info["cwd"]).is_relative_to(self.folder):
                found.append(process)
        return found
