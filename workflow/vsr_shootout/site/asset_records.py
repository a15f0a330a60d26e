"""What the asset steps tell the pages."""

from typing import TypedDict

from vsr_shootout.records.clips import Envelope


class Pictures(TypedDict):
    stills: list[int]  # the frames kept losslessly
    strips: int  # files per still, top to bottom
    origin: list[int]  # top and left of the scored region within a still
    segment_frames: int | None  # frames per video file; None where every frame is a still


class Track(Pictures):
    """One piece of footage in the form that a browser shows."""

    folder: str  # within the site
    size: list[int]  # height, width
    digest: str


class ClipAssets(Envelope):
    input: Track | None
    reference: Track | None  # None for a source dataset, whose reference is its input


class OutputAssets(Envelope):
    output: Track
