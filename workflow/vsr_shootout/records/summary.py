"""`summary.json`: one dataset's results. Clips, methods and columns appear by name."""

from typing import Any, Literal, TypedDict

from vsr_shootout.records.clips import Envelope, Issue, Runtime
from vsr_shootout.records.specs import Decision, Family, Kind, Named


class Column(TypedDict):
    """A metric's value, or one of its parts."""

    name: str
    metric: Named
    label: str
    higher_is_better: bool
    family: Family
    licence: str
    recipe: dict[str, Any]  # as its cells hold it, without the frames


class MethodStatistics(TypedDict):
    n: int
    mean: float | None
    median: float | None
    std: float | None
    rank: float | None  # 1 is best; tied methods share the mean of their ranks


class Pair(TypedDict):
    """A row of `paired.csv`. Each unordered pair of methods appears once, in the study's order."""

    metric: str  # the column's name
    method_a: str
    method_b: str
    n: int
    mean_delta: float | None  # a minus b
    median_delta: float | None
    wins: int  # of a, in the metric's direction
    ties: int
    losses: int
    ci_low: float | None
    ci_high: float | None
    significant: bool
    p_holm: float | None


class Verdict(TypedDict):
    method_a: str
    method_b: str
    verdict: Literal["better", "worse", "equivalent", "undecided"]  # of a against b


class RuntimeRow(Runtime):
    clip: str
    method: str
    fps: float
    megapixels_per_second: float


class VramFit(TypedDict):
    intercept_gib: float
    gib_per_megapixel: float
    max_residual_gib: float


class MethodCost(TypedDict):
    clips: int
    seconds: float  # totals over the included clips
    decode_seconds: float | None
    device_seconds: float | None
    encode_seconds: float | None
    load_seconds: float
    compile_seconds: float
    fps: float
    megapixels_per_second: float
    peak_vram_gib: float | None
    peak_ram_gib: float | None
    vram_fit: VramFit | None
    hardware: str


class Speedup(TypedDict):
    optimised: str
    official: str
    ratio: float
    vram_saved_gib: float | None


class Consensus(TypedDict):
    label: str
    average_rank: dict[str, float]


class Summary(Envelope):
    dataset: Named
    kind: Kind
    left_out: list[str]  # clips; `issues` says why
    clips: list[Named]  # those included
    methods: list[Named]
    columns: list[Column]
    values: dict[str, dict[str, dict[str, float | None]]]  # column, method, clip
    statistics: dict[str, dict[str, MethodStatistics]]  # column, method
    winners: dict[str, list[str]]  # by column: the best mean, with every method tied with it
    paired: list[Pair]
    consensus: Consensus
    decision: Decision | None
    verdicts: list[Verdict]
    runtime: list[RuntimeRow]
    costs: dict[str, MethodCost]  # by method; only those that we ran
    speedups: list[Speedup]
    issues: list[Issue]  # the manifest's, and those found in scoring
