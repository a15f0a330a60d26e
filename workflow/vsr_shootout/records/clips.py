"""Records of the steps from a user's clip to its scores. Paths are as `DatasetLayout.stored` gives them.

The workflow adds its own fields to each stored record (see `Envelope`).
"""

from typing import Any, Literal, TypedDict

from vsr_shootout.records.specs import Kind, MethodSpec, Named


class Failure(TypedDict):
    message: str
    log: str


class Envelope(TypedDict, total=False):
    format_version: int
    key: str  # hash of all that the step was asked; a record with another key is redone
    error: Failure  # the step raised, and the record holds nothing else
    files: list[str]  # set by the step: what it made; the step is redone if one goes missing or changes size


class Finding(TypedDict):
    severity: Literal["fatal", "warn", "note"]
    code: str
    message: str


class Issue(Finding):
    clip: str  # names, not ids
    method: str  # empty when the finding is about the clip


class Footage(TypedDict):
    """Frames as they are to be scored."""

    path: str  # a video or a folder of frames
    crop: list[int] | None  # top, left, height, width, cut from each decoded frame


class Prepared(Envelope):
    reference: Footage  # the aligned ground truth, or for a source dataset the source
    input: str | None  # the video that every method reads: the LQ, or the source
    frames: int
    fps: float
    input_size: list[int]  # height, width
    output_size: list[int]  # what a method must deliver
    digest: str  # of the reference's decoded pixels
    findings: list[Finding]


class Runtime(TypedDict):
    frames: int
    output_megapixels: float  # of one frame
    seconds: float  # the clip in all, without loading and compiling
    decode_seconds: float | None  # the three parts may overlap, and are None where they cannot be seen
    device_seconds: float | None
    encode_seconds: float | None
    load_seconds: float
    compile_seconds: float
    cpu_wait_seconds: float | None
    peak_vram_gib: float | None
    peak_ram_gib: float | None
    gpu: str | None
    driver: str | None
    cpu: str
    torch: str | None
    revision: str | None  # of the upstream checkout
    details: dict[str, Any]  # particular to the method, such as the clip_len used


class Restored(Envelope):
    path: str
    runtime: Runtime | None  # None for a precomputed output
    findings: list[Finding]


class Inspected(Envelope):
    footage: Footage
    frames: int
    digest: str  # of the decoded pixels
    findings: list[Finding]


class Output(Named):
    """One method's output for one clip."""

    footage: Footage
    frames: int
    digest: str


class Clip(Named):
    included: bool  # False after any fatal finding: the clip is left out for every method
    prepared: Prepared | None
    outputs: dict[str, Output]  # by method id; only outputs without a fatal finding
    frames: int  # the common prefix of the reference and `outputs`
    sampled_frames: list[int]  # what image metrics see: all common frames, or a source dataset's even sample


class Manifest(Envelope):
    dataset: Named
    kind: Kind
    scale: int
    options: dict[str, Any]
    methods: list[MethodSpec]
    clips: list[Clip]
    issues: list[Issue]


class Score(TypedDict):
    """What a metric says of one output."""

    value: float | None  # None only with a reason in `notes`
    frames: list[int]  # indices of the frames scored
    per_frame: list[float | None] | None  # one per index, None where undefined; None for a whole-video score
    parts: dict[str, float]
    notes: list[Finding]  # undefined or capped frames, and the like
    recipe: dict[str, Any]  # definition, version, options, weights' hashes, precision, frames, library versions


class Cell(Score, Envelope):
    dataset: str
    clip: str
    method: str
    metric: str
