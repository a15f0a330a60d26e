"""The `metrics` section of a study. `MetricEntry` is one item of that list."""

from abc import abstractmethod
from collections.abc import Iterable
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, JsonValue, ValidationInfo, field_validator, model_validator

from vsr_shootout.catalog.metrics import METRICS, PYIQA_LICENCE, Metric, PrecisionName, downscaled
from vsr_shootout.catalog.pyiqa_metrics import pyiqa_metrics
from vsr_shootout.config.base import Model, Need, StudyPath, anchored
from vsr_shootout.layout import safe_id
from vsr_shootout.records.specs import Kind, MetricSpec


class BaseMetric(Model):
    name: str = Field(min_length=1)
    """The metric's name in tables and paths."""
    python: StudyPath | None = None
    """The interpreter to run in. Default: ours."""

    @abstractmethod
    def facts(self) -> Metric: ...

    def interpreter(self) -> Path | None:
        return self.python

    def needs(self) -> list[Need]:
        """Checked before a run; a change to any of these files redoes the metric."""
        return []

    def suits(self, kind: Kind) -> bool:
        facts = self.facts()
        # A source dataset's reference is its smaller source, not a ground truth.
        return not facts.needs_reference or (facts.family == "source_consistency") == (kind == "source")

    def spec(self) -> MetricSpec:
        facts, python = self.facts(), self.interpreter()
        return {
            "name": self.name,
            "id": safe_id(self.name),
            "label": facts.label,
            "definition": facts.definition,
            "version": facts.version,
            "loader": f"vsr_shootout.metrics.{facts.driver}:load",
            "options": dict(facts.options),
            "higher_is_better": facts.higher_is_better,
            "family": facts.family,
            "needs_reference": facts.needs_reference,
            "is_video": facts.is_video,
            "every_frame": facts.is_video or facts.family == "source_consistency",
            "parts": list(facts.parts),
            "weights": list(facts.weights),
            "licence": facts.licence,
            "packages": ["av", "numpy", *facts.packages],
            "python": str(python) if python else None,
        }


class Builtin(BaseMetric):
    type: Literal["builtin"] = "builtin"
    precision: PrecisionName | None = None
    """A network's arithmetic on a GPU. Default: as_pyiqa. Measure any other with benchmarks/gpu_metrics.py first."""

    @field_validator("name")
    @classmethod
    def _is_built_in(cls, name: str) -> str:
        if name not in METRICS:
            raise _unknown(name, METRICS)
        return name

    @model_validator(mode="after")
    def _has_a_choice_of_precision(self) -> "Builtin":
        if self.precision and not METRICS[self.name].takes_precision:
            raise ValueError(f"{self.name} is not a network, so it has no `precision`; remove that key")
        return self

    def facts(self) -> Metric:
        facts = METRICS[self.name]
        return replace(facts, options=facts.options | {"precision": self.precision}) if self.precision else facts


class Dover(BaseMetric):
    type: Literal["dover"] = "dover"
    repo: StudyPath | None = None
    """A checkout of github.com/VQAssessment/DOVER."""
    seed: int = Field(0, ge=0, lt=2**32)
    """Decides, with the clip's name, which frames and patches the model sees."""

    def facts(self) -> Metric:
        options = {"repo": str(self.repo) if self.repo else None, "seed": self.seed}
        label = "DOVER" if self.name == "dover" else self.name
        return replace(METRICS["dover"], label=label, options=options)

    def needs(self) -> list[Need]:
        remedy = f"write {{name: {self.name}, repo: PATH}}, with a checkout of github.com/VQAssessment/DOVER"
        if self.repo is None:
            return [Need("checkout", None, remedy)]
        files = [self.repo / "dover.yml", *sorted(self.repo.glob("dover/models/*.py"))]
        return [Need("checkout", file, remedy) for file in files]


class Pyiqa(BaseMetric):
    """Any of pyiqa's image metrics, run as pyiqa ships it."""

    type: Literal["pyiqa"]
    metric: str | None = None
    """pyiqa's name for it. Default: `name`."""
    options: dict[str, JsonValue] = {}
    """Passed to `pyiqa.create_metric`."""
    higher_is_better: bool | None = None
    """Default: as pyiqa says."""

    @model_validator(mode="after")
    def _is_in_pyiqa(self) -> "Pyiqa":
        if (self.metric or self.name) not in pyiqa_metrics():
            raise _unknown(self.metric or self.name, pyiqa_metrics())
        return self

    def facts(self) -> Metric:
        metric = self.metric or self.name
        listed = pyiqa_metrics()[metric]
        return Metric(
            f"{self.name} (pyiqa)",
            f"pyiqa's {metric}, with {'the options in the recipe' if self.options else 'its defaults'}.",
            "any_pyiqa",
            listed.higher_is_better if self.higher_is_better is None else self.higher_is_better,
            "fidelity" if listed.needs_reference else "no_reference",
            licence=f"{PYIQA_LICENCE}; the metric's weights may have further terms",
            options={"metric": metric, "options": self.options},
            packages=("torch", "pyiqa"),
        )


class Function(BaseMetric):
    """The user's own metric: `function(output, reference, **options)` on uint8 RGB arrays [H, W, 3] gives a number."""

    type: Literal["function"]
    function: str
    """`package.module:name` or `file.py:name`."""
    higher_is_better: bool
    reference: bool = True
    """If false, it is called without the reference, and also suits source datasets."""
    options: dict[str, JsonValue] = {}

    @field_validator("function")
    @classmethod
    def _anchor(cls, function: str, info: ValidationInfo) -> str:
        location, _, name = function.rpartition(":")
        if not location or not name.isidentifier():
            raise ValueError("write it as file.py:name or package.module:name")
        return f"{anchored(location, info)}:{name}" if location.endswith(".py") else function

    def facts(self) -> Metric:
        return Metric(
            self.name,
            f"The study's own function {Path(self.function).name}; mean over frames.",
            "function",
            self.higher_is_better,
            "fidelity" if self.reference else "no_reference",
            licence="The study's own",
            options={"function": self.function, "reference": self.reference, "options": self.options},
            packages=(),
        )

    def needs(self) -> list[Need]:
        location = self.function.rpartition(":")[0]
        remedy = "give its path from the study's folder"
        return [Need("function's file", Path(location), remedy)] if location.endswith(".py") else []


class Downscaled(BaseMetric):
    """For source datasets: a full-reference metric between the area-downscaled output and its source."""

    type: Literal["downscaled"]
    metric: "MetricEntry"

    @field_validator("metric")
    @classmethod
    def _compares_with_ground_truth(cls, metric: BaseMetric) -> BaseMetric:
        if metric.suits("source"):
            raise ValueError(f"{metric.name} runs on source datasets as it is; name a full-reference metric")
        return metric

    def facts(self) -> Metric:
        return downscaled(self.metric.facts())

    def interpreter(self) -> Path | None:
        return self.python or self.metric.interpreter()

    def needs(self) -> list[Need]:
        return self.metric.needs()


def _with_type(entry: Any) -> Any:
    """A bare name, or a mapping without `type`, means the built-in metric of that name, or else pyiqa's."""
    if isinstance(entry, str):
        entry = {"name": entry}
    if not isinstance(entry, dict) or "type" in entry:
        return entry
    name = entry.get("name")
    if not isinstance(name, str):
        raise ValueError("write a metric's name, or a mapping with `name`, such as {name: dover, repo: ~/DOVER}")
    if name in METRICS:
        return {**entry, "type": "dover" if name == "dover" else "builtin"}
    if name in pyiqa_metrics():
        return {**entry, "type": "pyiqa"}
    if entry.keys() & {"function", "metric"}:
        raise ValueError(f"{name} needs a `type`: function, pyiqa or downscaled")
    raise _unknown(name, METRICS, pyiqa_metrics())


def _unknown(name: str, *tables: Iterable[str]) -> ValueError:
    """Earlier tables are preferred: pyiqa's `psnry` is not the likely fix for `psnr-y`."""
    for cutoff in (0.8, 0.6):
        for table in tables:
            if close := get_close_matches(name.lower(), table, n=1, cutoff=cutoff):
                return ValueError(f"unknown metric {name!r}; did you mean {close[0]!r}?")
    return ValueError(f"unknown metric {name!r}; use one of {', '.join(METRICS)}, or an image metric of pyiqa")


_Typed = Builtin | Dover | Pyiqa | Function | Downscaled
MetricEntry = Annotated[
    _Typed, Field(discriminator="type"), BeforeValidator(_with_type, json_schema_input_type=str | _Typed)
]
Downscaled.model_rebuild()
