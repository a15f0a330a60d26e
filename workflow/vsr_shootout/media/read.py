"""Footage as a stream of frames."""

from collections.abc import Generator, Iterable, Sequence
from contextlib import closing
from itertools import pairwise
from pathlib import Path

import numpy as np

from vsr_shootout import liveness, sources
from vsr_shootout.layout import DatasetLayout
from vsr_shootout.media import decode, parallel
from vsr_shootout.media.faults import FootageError
from vsr_shootout.media.numbering import frame_files
from vsr_shootout.records.clips import Footage

__all__ = ["frame_files", "read_footage", "read_frames"]

Frames = Generator[np.ndarray, None, None]


def read_frames(path: Path, crop: Sequence[int] | None = None, indices: Iterable[int] | None = None) -> Frames:
    """The frames of a video or a folder, as contiguous uint8 RGB [H, W, 3] that the caller owns.

    `crop` is top, left, height, width. `indices` picks frames by their place in decoding, and must ascend.
    Raises FootageError for unusable footage, and when it ends before the last of `indices`.
    """
    path = sources.unwrap(Path(path))
    wanted = None if indices is None else list(indices)
    if wanted is not None and any(after <= before for before, after in pairwise([-1, *wanted])):
        raise ValueError("frame indices must ascend from 0 or more")
    if wanted == []:
        return
    first_shape = None
    with closing(_from_folder(path, wanted) if path.is_dir() else _from_video(path, wanted)) as frames:
        for place, pixels in frames:
            first_shape = first_shape or pixels.shape
            if pixels.shape != first_shape:
                message = (
                    f"{place} is {size_text(pixels.shape)}, but earlier frames are {size_text(first_shape)}. "
                    "Export the clip at one size."
                )
                raise FootageError("size_changes", message)
            liveness.beat()
            yield np.ascontiguousarray(_cropped(path, pixels, crop))


def read_footage(layout: DatasetLayout, footage: Footage, indices: Iterable[int] | None = None) -> Frames:
    return read_frames(layout.locate(footage["path"]), footage["crop"], indices)


def size_text(size: Sequence[int]) -> str:
    """A height and a width as people write them: 1920x1080."""
    return f"{size[1]}x{size[0]}"


def _from_folder(folder: Path, wanted: list[int] | None) -> Generator[tuple[str, np.ndarray], None, None]:
    files = frame_files(folder)
    if wanted is not None:
        if wanted[-1] >= len(files):
            raise _short_read(folder, len(files), wanted[-1])
        files = [files[index] for index in wanted]
    yield from parallel.mapped(lambda file: (str(file), decode.displayed(file, decode.image_frame(file))), files)


def _from_video(path: Path, wanted: list[int] | None) -> Generator[tuple[str, np.ndarray], None, None]:
    threads = parallel.thread_count()
    chosen = set(wanted or ())
    with decode.open_video(path, threads) as stream:
        for index, frame in enumerate(decode.video_frames(path, stream)):
            if wanted is not None and index not in chosen:
                liveness.beat()
                continue
            pixels = decode.displayed(path, frame, threads)
            # An RGB frame is not converted, and the decoder may still predict from it.
            yield f"Frame {index} of {path}", pixels.copy() if frame.format.name == "rgb24" else pixels
            if wanted is not None and index == wanted[-1]:
                return
    if wanted is not None:
        raise _short_read(path, index + 1, wanted[-1])


def _cropped(path: Path, pixels: np.ndarray, crop: Sequence[int] | None) -> np.ndarray:
    if crop is None:
        return pixels
    top, left, height, width = crop
    cut = pixels[top : top + height, left : left + width]
    if cut.shape[:2] != (height, width):
        message = (
            f"{path} is {size_text(pixels.shape)}, too small for its crop of {width}x{height} at row {top}, "
            f"column {left}. If it has changed since it was checked, run the study again."
        )
        raise FootageError("wrong_size", message)
    return cut


def _short_read(path: Path, frames: int, index: int) -> FootageError:
    message = (
        f"{path} ends after {frames} frames, but frame {index} was asked for. "
        "If it has changed since it was checked, run the study again."
    )
    return FootageError("short_read", message)
