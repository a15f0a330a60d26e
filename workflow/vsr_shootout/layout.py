"""Where everything lives in a results folder. Arguments are ids (see `safe_id`), not names."""

import hashlib
import os
import re
from dataclasses import dataclass
from pathlib import Path

# Snakemake takes 20 repeats of anything in a wildcard for a runaway recursion.
_PERIODIC = re.compile(r"(.+)\1{15}")
_PLAIN = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.+=-]{0,99}")
_ENDS_LIKE_A_FILE = re.compile(r"\.[A-Za-z][A-Za-z0-9]{1,3}$")


def safe_id(name: str) -> str:
    """`name` where it is safe in a path, a URL and a Snakemake wildcard; else a readable stem and a hash."""
    if _PLAIN.fullmatch(name) and not _PERIODIC.search(name) and not _ENDS_LIKE_A_FILE.search(name):
        return name
    stem = re.sub(r"[^A-Za-z0-9]+", "_", name).strip("_")[:15]
    digest = hashlib.sha256(name.encode(errors="surrogateescape")).hexdigest()[:10]
    return f"{stem or 'x'}-{digest}"


@dataclass(frozen=True)
class DatasetLayout:
    root: Path

    def stored(self, path: Path) -> str:
        """`path` as records hold it: relative to the dataset's folder, so that a project can be moved."""
        return os.path.relpath(path.parent.resolve() / path.name, self.root.resolve())

    def locate(self, stored: str) -> Path:
        return Path(os.path.normpath(self.root.resolve() / stored))

    def reference(self, clip: str) -> Path:
        """The aligned ground truth."""
        return self.root / "reference" / clip

    def lq(self, clip: str) -> Path:
        return self.root / "lq" / f"{clip}.mp4"

    def output(self, clip: str, method: str, suffix: str = "") -> Path:
        """A folder of PNG frames, or with a suffix the delivered video."""
        return self.root / "outputs" / clip / f"{method}{suffix}"

    def records(self, clip: str) -> Path:
        """Holds the clip's step records, and small side files of those steps."""
        return self.root / "records" / clip

    def prepared(self, clip: str) -> Path:
        return self.records(clip) / "prepared.json"

    def restored(self, clip: str, method: str) -> Path:
        return self.records(clip) / method / "restored.json"

    def inspected(self, clip: str, method: str) -> Path:
        return self.records(clip) / method / "inspected.json"

    def scored(self, clip: str) -> Path:
        return self.records(clip) / "scored.json"

    def clip_assets(self, clip: str) -> Path:
        return self.records(clip) / "assets.json"

    def output_assets(self, clip: str, method: str) -> Path:
        return self.records(clip) / method / "assets.json"

    def cell(self, clip: str, method: str, metric: str) -> Path:
        return self.root / f"scores/{clip}/{method}/{metric}.json"

    def log(self, clip: str, step: str) -> Path:
        return self.root / "logs" / clip / f"{step}.log"

    @property
    def manifest(self) -> Path:
        return self.root / "manifest.json"

    def shard_manifest(self, shard: str) -> Path:
        return self.root / "shards" / f"{shard}.json"

    @property
    def issues(self) -> Path:
        return self.root / "issues.csv"

    @property
    def summary(self) -> Path:
        return self.root / "summary.json"

    @property
    def agreement(self) -> Path:
        return self.root / "agreement.json"


@dataclass(frozen=True)
class Layout:
    root: Path

    def dataset(self, dataset: str) -> DatasetLayout:
        return DatasetLayout(self.root / dataset)

    def weights(self, name: str) -> Path:
        """The record of which file serves as the weights called `name`."""
        return self.root / "_weights" / f"{name}.json"

    def log(self, step: str) -> Path:
        return self.root / "_logs" / f"{step}.log"

    def cluster_job(self, target: str, name: str) -> Path:
        """Marks a cluster job as ended."""
        return self.root / "_cluster" / target / f"{name}.done"

    def lock(self, name: str = "run") -> Path:
        return self.root / f".{name}.lock"

    def timeline(self, name: str = "run") -> Path:
        return self.root / "_logs" / f"{name}.timeline.jsonl"

    @property
    def challenge(self) -> Path:
        return self.root / "challenge.json"

    @property
    def site(self) -> Path:
        return self.root / "site"

    @property
    def site_record(self) -> Path:
        return self.site / "site.json"
