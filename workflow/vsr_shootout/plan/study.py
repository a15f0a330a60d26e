"""A study resolved against the disk: its datasets' clips, and the methods and metrics of each."""

import hashlib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

from vsr_shootout import challenge_layout, limits, sources
from vsr_shootout.config.datasets import Dataset, Rated
from vsr_shootout.config.messages import unknown
from vsr_shootout.config.methods import Method, Precomputed
from vsr_shootout.config.metrics import MetricEntry
from vsr_shootout.config.study import Study
from vsr_shootout.errors import ShootoutError
from vsr_shootout.layout import DatasetLayout, Layout, safe_id
from vsr_shootout.plan import fingerprints
from vsr_shootout.records.specs import DatasetSpec, MethodSpec, Named


def named(name: str) -> Named:
    return {"name": name, "id": safe_id(name)}


class Shard(NamedTuple):
    """Every `total`-th clip of each dataset, from `number` on."""

    number: int
    total: int

    def __str__(self) -> str:
        return f"{self.number}-of-{self.total}"

    @classmethod
    def parse(cls, text: str) -> "Shard":
        return cls(*map(int, text.split("-of-")))


class MethodPlan:
    def __init__(self, name: str, model: Method) -> None:
        self.model = model
        self.named = named(name)
        self.spec: MethodSpec = {**self.named, "type": model.type, "options": model.model_dump(mode="json")}

    @cached_property
    def identity(self) -> Any:
        """All that decides its pixels."""
        options = self.model.model_dump(mode="json", exclude=self.model.neutral_options)
        return [self.model.version, options, fingerprints.of_needs(self.model.needs())]


class MetricPlan:
    def __init__(self, entry: MetricEntry) -> None:
        self.entry = entry
        self.spec = entry.spec()

    @cached_property
    def identity(self) -> Any:
        """All that decides its value on given frames, apart from the weights."""
        return [
            self.spec["version"],
            self.spec["loader"],
            self.spec["options"],
            fingerprints.of_needs(self.entry.needs()),
        ]


class OutputPlan(NamedTuple):
    named: Named
    method: MethodPlan | None  # None for a rated video
    place: Path | None  # where the user's own output is to be found

    @property
    def spec(self) -> MethodSpec:
        return self.method.spec if self.method else {**self.named, "type": "precomputed", "options": {}}


@dataclass
class ClipPlan:
    named: Named
    paths: list[Path]  # more than one: the name is ambiguous
    outputs: dict[str, OutputPlan]  # by id


class DatasetPlan:
    def __init__(self, name: str, model: Dataset, plan: "Plan") -> None:
        self.model, self.plan = model, plan
        self.name, self.id = name, safe_id(name)
        self.layout = plan.layout.dataset(self.id)
        self.root = self.layout.root.resolve()
        self.methods = [plan.methods[safe_id(method)] for method in plan.study.methods_of(model)]
        self.metrics = [plan.metrics[safe_id(metric.name)] for metric in plan.study.metrics_of(model)]
        self.weights = sorted({name for metric in self.metrics for name in metric.spec["weights"]})
        self.spec: DatasetSpec = {
            **named(name),
            "root": str(self.root),
            "kind": model.kind,
            "scale": plan.study.scale,
            "options": model.model_dump(mode="json"),
        }

    @cached_property
    def clips(self) -> dict[str, ClipPlan]:
        """By id. Raises ShootoutError if there are none."""
        if not self.model.path.exists():
            raise ShootoutError(
                f"{self.model.path} does not exist{_other_case(self.model.path)}. {self._what_to_put()}"
            )
        found = {clip.named["name"]: clip for clip in self._discover()}
        for name in self.model.exclude:
            if name not in found:
                raise ShootoutError(f"exclude: {unknown('clip', name, found)}")
        clips = [clip for name, clip in found.items() if name not in self.model.exclude]
        if not clips:
            raise ShootoutError(f"{self.model.path} has no clips. {self._what_to_put()}")
        limits.check_clip_count(self.model.path, len(clips))
        if shard := self.plan.shard:
            clips = clips[shard.number :: shard.total]
        return {clip.named["id"]: clip for clip in clips}

    def _discover(self) -> Iterator[ClipPlan]:
        if isinstance(self.model, Rated):
            for name, group in challenge_layout.read_groups(self.model.path).items():
                outputs = [OutputPlan(named(video), None, path) for video, path in group.videos.items()]
                yield ClipPlan(named(name), [group.reference], {o.named["id"]: o for o in outputs})
            return
        for name, paths in sources.find_clips(self.model.path).items():
            outputs = [OutputPlan(m.named, m, self._place(m.model, name)) for m in self.methods]
            yield ClipPlan(named(name), paths, {o.named["id"]: o for o in outputs})

    def _place(self, method: Method, clip: str) -> Path | None:
        if not isinstance(method, Precomputed):
            return None
        names = {"dataset": self.name, "clip": clip}
        return Path(re.sub(r"\{(dataset|clip)\}", lambda match: names[match[1]], str(method.path)))

    def _what_to_put(self) -> str:
        content = {
            "ground_truth": "the ground-truth clips there, each a folder of frames or a video",
            "source": "the clips to upscale there, each a video or a folder of frames",
            "rated": "videos_info.json, DistortedVideos/ and GroundTruthVideos/ there",
        }
        return f"Put {content[self.model.kind]}, or correct the dataset's `path`."


def _other_case(missing: Path) -> str:
    """A remark, if the path differs from one that exists only in letter case."""
    first = next(path for path in [*reversed(missing.parents), missing] if not path.exists())
    twins = [path for path in first.parent.glob("*") if path.name.lower() == first.name.lower()]
    return f" (letter case counts, and there is {twins[0]})" if twins and twins[0] != first else ""


class Plan:
    def __init__(self, study: Study, folder: Path, shard: Shard | None = None) -> None:
        self.study, self.folder, self.shard = study, folder, shard
        results = study.results.resolve()
        if re.search("[{}]", str(results)):
            raise ShootoutError(
                f"results: Snakemake cannot write to {results}, which holds a brace. Name another folder."
            )
        # Relative where possible, so that targets read as users type them.
        self.layout = Layout(results.relative_to(Path.cwd()) if results.is_relative_to(Path.cwd()) else results)
        self.listing = cache(sources.listing)  # a folder of outputs is looked through for each of its clips
        self.methods = {safe_id(name): MethodPlan(name, model) for name, model in study.methods.items()}
        self.metrics = {safe_id(entry.name): MetricPlan(entry) for entry in study.metrics}
        self.datasets = {safe_id(name): DatasetPlan(name, model, self) for name, model in study.datasets.items()}

    def manifest(self, layout: DatasetLayout) -> Path:
        """A shard's gate sees only its own clips, so it has a manifest of its own."""
        return layout.shard_manifest(str(self.shard)) if self.shard else layout.manifest

    def key(self, request: Any) -> str:
        """A hash of a step's request. The study's folder is left out, so that a project can be moved."""
        text = json.dumps(request, sort_keys=True).replace(json.dumps(str(self.folder))[:-1], '"')
        return hashlib.sha256(text.encode()).hexdigest()[:24]
