"""A whole study, and the checks that span its sections."""

from collections import Counter
from pathlib import Path
from typing import Annotated

from pydantic import Field, model_validator

from vsr_shootout.catalog.weights import WEIGHTS
from vsr_shootout.config.base import Model, StudyPath
from vsr_shootout.config.datasets import BaseDataset, Dataset, GroundTruth, Rated
from vsr_shootout.config.messages import unknown
from vsr_shootout.config.methods import Method, Precomputed
from vsr_shootout.config.metrics import MetricEntry
from vsr_shootout.config.site import Site

Name = Annotated[str, Field(min_length=1, coerce_numbers_to_str=True)]


class Decision(Model):
    metric: str
    """The primary metric, or one of its parts."""
    margin: float = Field(ge=0)
    """Differences up to this, in the metric's unit, do not matter."""


class Study(Model):
    results: StudyPath = Field(Path("results"), validate_default=True)
    """The folder that the workflow writes."""
    scale: int = Field(2, ge=1, le=16)
    datasets: dict[Name, Dataset] = Field(min_length=1)
    methods: dict[Name, Method] = {}
    """Required unless every dataset is `rated`."""
    metrics: list[MetricEntry] = Field(min_length=1)
    weights: dict[str, StudyPath] = {}
    """Files to use in place of downloads, by the names that `vsr-shootout list` shows."""
    decision: Decision | None = None
    """Gives every pair of methods a verdict: better, worse, equivalent or undecided."""
    votes: list[StudyPath] = []
    """Files saved by the site's voting page."""
    site: Site = Site()
    stall_timeout: float = Field(1800, gt=0)
    """Seconds without progress after which a worker counts as hung and is replaced."""

    def methods_of(self, dataset: BaseDataset) -> dict[str, Method]:
        if isinstance(dataset, Rated):
            return {}
        return {name: m for name, m in self.methods.items() if dataset.methods is None or name in dataset.methods}

    def metrics_of(self, dataset: Dataset) -> list[MetricEntry]:
        chosen = [metric for metric in self.metrics if dataset.metrics is None or metric.name in dataset.metrics]
        return [metric for metric in chosen if metric.suits(dataset.kind)]

    @model_validator(mode="after")
    def _names_agree(self) -> "Study":
        columns = [c for m in self.metrics for c in (m.name, *(f"{m.name}_{part}" for part in m.facts().parts))]
        for name, count in Counter(columns).items():
            if count > 1:
                raise ValueError(f"metrics: {name!r} is listed twice; remove one, or give it another `name`")
        if self.decision and self.decision.metric not in columns:
            raise ValueError(f"decision.metric: {unknown('metric', self.decision.metric, columns)}")
        for name in self.weights.keys() - WEIGHTS.keys():
            raise ValueError(f"weights: {unknown('name', name, WEIGHTS)}")
        splits = [dataset.split for dataset in self.datasets.values() if isinstance(dataset, Rated) and dataset.split]
        if len(set(splits)) < len(splits):
            raise ValueError("datasets: two have the same `split`; keep it on one of them")
        for name, dataset in self.datasets.items():
            if problem := self._problem(name, dataset):
                raise ValueError(f"datasets.{name}{problem}")
        return self

    def _problem(self, name: str, dataset: Dataset) -> str | None:
        metrics = {metric.name: metric for metric in self.metrics}
        if name.lower() == "site":
            return ": this name is taken by the result site's folder; choose another"
        for method in dataset.methods or []:
            if method not in self.methods:
                return f".methods: {unknown('method', method, self.methods)}"
        for metric in dataset.metrics or []:
            if metric not in metrics:
                return f".metrics: {unknown('metric', metric, metrics)}"
            if not metrics[metric].suits(dataset.kind):
                return f".metrics: {metric} does not suit a {dataset.kind} dataset; take it out"
        if not self.metrics_of(dataset):
            example = "clipiqa or dslpips" if dataset.kind == "source" else "psnr"
            return f": no metric suits a {dataset.kind} dataset; add one such as {example} to `metrics`"
        methods = self.methods_of(dataset)
        if not methods and not isinstance(dataset, Rated):
            return ": it has no method; add one under `methods`, such as bicubic: {type: resize}"
        if isinstance(dataset, GroundTruth) and dataset.lq is None:
            for method, model in methods.items():
                if not isinstance(model, Precomputed):
                    return f".lq: {method} needs the LQ as its input; remove `lq: null`"
        return None
