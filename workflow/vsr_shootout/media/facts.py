"""What prepare and inspection add to their records. Light: the gate reads them too."""

from typing import Any, Literal, TypedDict

from vsr_shootout.records.clips import Finding, Inspected, Prepared


class SharedInput(TypedDict):
    md5: str
    downscale: str
    encoder: dict[str, Any]  # codec, pixel format, options, colour and library versions


class PreparedClip(Prepared):
    """Sizes are height, width, and windows top, left, height, width, all in the clip's own pixels."""

    native_size: list[int]
    declared_window: list[int]  # what the dataset's `crop` leaves
    window: list[int]  # what is scored: the former, aligned
    crop_yx: list[int]
    fps_is_assumed: bool
    lq: SharedInput | None
    signature: str


class InspectedOutput(Inspected):
    size: list[int]  # before any crop
    fps: float | None
    codec: str
    lossy: bool
    bitrate: int | None  # bits per second; None for a folder of frames


def finding(severity: Literal["fatal", "warn", "note"], code: str, message: str) -> Finding:
    return {"severity": severity, "code": code, "message": message}
