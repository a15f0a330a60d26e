"""Findings that hold for any footage, be it a user's clip or a method's output."""

from pathlib import Path

from vsr_shootout.limits import LimitError
from vsr_shootout.media.facts import finding
from vsr_shootout.media.faults import FootageError
from vsr_shootout.media.probe import MediaInfo
from vsr_shootout.records.clips import Finding


def refusal(error: FootageError | LimitError) -> Finding:
    return finding("fatal", error.code, str(error))


def on_reading(path: Path, info: MediaInfo) -> list[Finding]:
    """What was assumed or lost in turning the footage into 8-bit RGB."""
    notes = []
    if info.is_yuv and info.matrix is None:
        message = f"{path} has no colour matrix tag, and is read as BT.601, as FFmpeg does. If it is BT.709, tag it so."
        notes.append(finding("note", "untagged_matrix", message))
    if info.depth > 8:
        notes.append(finding("note", "bit_depth", f"{path} has {info.depth} bits, and is rounded to 8 for scoring."))
    if info.rotation:
        message = f"{path} is tagged as turned by {info.rotation} degrees, and is read as a player shows it."
        notes.append(finding("note", "rotation", message))
    return notes
