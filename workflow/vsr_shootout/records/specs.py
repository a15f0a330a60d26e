"""The study as tasks receive it: plain JSON, so that a worker needs neither pydantic nor Snakemake."""

from typing import Any, Literal, TypedDict

Kind = Literal["ground_truth", "source", "rated"]
Family = Literal["fidelity", "no_reference", "source_consistency", "temporal"]


class Named(TypedDict):
    name: str  # as the user wrote it; any text
    id: str  # as it stands in paths


class DatasetSpec(Named):
    root: str  # the dataset's results folder, absolute
    kind: Kind
    scale: int
    options: dict[str, Any]  # the dataset's model in `config.datasets`, as JSON, with absolute paths


class MethodSpec(Named):
    type: str
    options: dict[str, Any]  # the method's model in `config.methods`, likewise


class MetricSpec(Named):
    label: str
    definition: str
    version: int  # raised whenever a change alters scores
    loader: str  # for `loading.load`; called with a `metrics.contract.Setup`
    options: dict[str, Any]  # all that the study can set and that decides the value
    higher_is_better: bool
    family: Family
    needs_reference: bool
    is_video: bool  # looks at more than one frame at a time
    every_frame: bool  # scores all common frames even where a dataset samples
    parts: list[str]  # further columns, named `<name>_<part>`
    weights: list[str]  # keys of `catalog.weights.WEIGHTS`
    licence: str
    packages: list[str]  # importable names that its worker needs
    python: str | None  # its worker's interpreter, if not ours


class Decision(TypedDict):
    """Declared before the run: differences within `margin` of the primary column do not matter."""

    metric: str
    margin: float
