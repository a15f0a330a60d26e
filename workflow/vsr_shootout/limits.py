"""Limits far above real use. Input beyond them is a mistake, and is refused at once instead of filling the machine."""

from pathlib import Path

from vsr_shootout.errors import ShootoutError

MAX_FRAME_PIXELS = 8192 * 8192
MAX_FRAMES_PER_CLIP = 100_000
MAX_CLIPS_PER_DATASET = 10_000
MAX_STUDY_BYTES = 1 << 20


class LimitError(ShootoutError):
    """Input beyond a stated limit."""

    code = "over_limit"


def check_frame_size(path: Path, height: int, width: int) -> None:
    if height * width > MAX_FRAME_PIXELS:
        raise LimitError(
            f"{path} means frames of {width}x{height}, above the limit of {MAX_FRAME_PIXELS:,} pixels. "
            "Crop the clip or lower the scale."
        )


def check_frame_count(path: Path, frames: int) -> None:
    if frames > MAX_FRAMES_PER_CLIP:
        raise LimitError(f"{path} has more than {MAX_FRAMES_PER_CLIP:,} frames, the limit. Cut it into shorter clips.")


def check_clip_count(path: Path, clips: int) -> None:
    if clips > MAX_CLIPS_PER_DATASET:
        raise LimitError(
            f"{path} holds {clips:,} clips, above the limit of {MAX_CLIPS_PER_DATASET:,}. Split it into datasets."
        )


def check_study_size(path: Path) -> None:
    size = path.stat().st_size
    if size > MAX_STUDY_BYTES:
        raise LimitError(
            f"{path} has {size:,} bytes, above the limit of {MAX_STUDY_BYTES:,} for a study. Is it the right file?"
        )
