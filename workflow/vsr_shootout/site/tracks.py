"""The files of a track: PNG stills, and video for the other frames. `static/track.js` reads them."""

import math
import os
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path

import numpy as np

from vsr_shootout import atomic
from vsr_shootout.layout import DatasetLayout
from vsr_shootout.liveness import beat
from vsr_shootout.media.encodings import PREVIEW
from vsr_shootout.media.numbering import frame_files
from vsr_shootout.media.prefetch import prefetched
from vsr_shootout.media.read import read_footage
from vsr_shootout.media.write import png_bytes, write_video
from vsr_shootout.records.clips import Footage
from vsr_shootout.site.asset_records import Pictures
from vsr_shootout.site.paths import MAX_FILE_BYTES

# Segments run at one whole rate whatever the clip's, so that a time names a frame exactly.
_SEGMENT_FPS = 25
_SEGMENT_PIXELS = 400_000_000  # fills a file at half a bit per pixel
_PNG_OVERHEAD = 1.01  # over raw RGB, at worst
# Others, such as a gamma, a colour profile or an orientation, make a browser alter the pixels.
_HARMLESS_CHUNKS = {b"pHYs", b"tIME", b"tEXt", b"zTXt", b"iTXt", b"bKGD", b"sBIT", b"sRGB"}


def shows_as_scored(layout: DatasetLayout, footage: Footage, frames: int) -> bool:
    """Whether the footage is PNG files in which a browser sees the very pixels that the metrics saw."""
    folder = layout.locate(footage["path"])
    return folder.is_dir() and all(map(_is_plain_png, frame_files(folder)[:frames]))


def _is_plain_png(path: Path) -> bool:
    if path.suffix.lower() != ".png" or path.stat().st_size > MAX_FILE_BYTES:
        return False
    with path.open("rb") as file:
        header = file.read(33)
        if header[12:16] != b"IHDR" or header[24:26] != b"\x08\x02":  # 8 bits, RGB
            return False
        while (chunk := file.read(8))[4:] in _HARMLESS_CHUNKS:
            file.seek(int.from_bytes(chunk[:4], "big") + 4, os.SEEK_CUR)
        return chunk[4:] == b"IDAT"


def adopt_frames(folder: Path, layout: DatasetLayout, footage: Footage, frames: int) -> Pictures:
    """Make every PNG of `footage` a still: ours by a hard link, a user's by a copy."""
    for index, source in enumerate(frame_files(layout.locate(footage["path"]))[:frames]):
        _adopt(source.resolve(), folder / _still_name(index, 0), layout.root.resolve())
        beat()
    return {
        "stills": list(range(frames)),
        "strips": 1,
        "origin": (footage["crop"] or [0, 0])[:2],
        "segment_frames": None,
    }


def _adopt(source: Path, target: Path, ours: Path) -> None:
    if source.is_relative_to(ours):
        with suppress(OSError):  # some file systems have no hard links
            target.hardlink_to(source)
    if not target.exists():
        shutil.copyfile(source, target)


def encode_frames(
    folder: Path, layout: DatasetLayout, footage: Footage, frames: int, size: Sequence[int], stills: list[int]
) -> Pictures:
    """Decode `footage` once, into `stills` and, unless those are all its frames, into video segments."""
    height, width = size
    strips = math.ceil(height / (MAX_FILE_BYTES // math.ceil(_PNG_OVERHEAD * 3 * width)))

    def decoded() -> Iterator[np.ndarray]:
        for index, frame in enumerate(read_footage(layout, footage, range(frames))):
            if index in stills:
                _write_still(folder, index, frame, strips)
            yield frame

    segment_frames = None
    if len(stills) == frames:
        for _ in decoded():
            pass
    else:
        segment_frames = min(frames, max(1, _SEGMENT_PIXELS // (height * width)))
        # Constant quality gives no bound on size: grain can overfill a segment.
        while not _write_segments(folder, decoded(), frames, segment_frames) and segment_frames > 1:
            segment_frames //= 2
    return {"stills": stills, "strips": strips, "origin": [0, 0], "segment_frames": segment_frames}


def _still_name(index: int, strip: int) -> str:
    return f"{index}-{strip}.png"


def _write_still(folder: Path, index: int, frame: np.ndarray, strips: int) -> None:
    for number, strip in enumerate(np.array_split(frame, strips)):
        (folder / _still_name(index, number)).write_bytes(png_bytes(strip))


def _write_segments(folder: Path, decoded: Iterable[np.ndarray], frames: int, segment_frames: int) -> bool:
    """False as soon as a segment is too large."""
    for earlier in folder.glob("*.mp4"):
        atomic.remove(earlier)
    with closing(prefetched(decoded, 4)) as ahead:
        for number in range(math.ceil(frames / segment_frames)):
            segment = folder / f"{number}.mp4"
            write_video(segment, islice(ahead, segment_frames), _SEGMENT_FPS, PREVIEW)
            if segment.stat().st_size > MAX_FILE_BYTES:
                return False
    return True
