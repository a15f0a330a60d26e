"""Frames with the motion vectors that their H.264 stream holds. See `motion_stream` for the streams that suit."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import av
import numpy as np
from av.sidedata.sidedata import SideDataContainer

from vsr_shootout import liveness
from vsr_shootout.media import decode, parallel

CELL = 8  # pixels; FFmpeg exports no smaller block
_MACROBLOCK = 16


class CodedFrame(NamedTuple):
    rgb: np.ndarray  # uint8 [H, W, 3]
    luma: np.ndarray  # uint8 [H, W], as coded
    # float32 [2, rows, columns] of cells, covering whole macroblocks: pixels right and down from a cell to its
    # place in the previous frame. Zero in I frames and intra blocks.
    cells: np.ndarray


def read_coded(path: Path) -> Iterator[CodedFrame]:
    threads = parallel.thread_count()
    with decode.open_video(path, threads) as stream:
        stream.codec_context.options = {"flags2": "+export_mvs"}
        for frame in decode.video_frames(path, stream):
            liveness.beat()
            yield CodedFrame(np.ascontiguousarray(decode.displayed(path, frame, threads)), _luma(frame), _cells(frame))


def blank(size: tuple[int, int]) -> CodedFrame:
    return CodedFrame(np.zeros((*size, 3), np.uint8), np.zeros(size, np.uint8), _no_motion(*size))


def _luma(frame: av.VideoFrame) -> np.ndarray:
    """The first plane itself. Converting to grey would stretch its range."""
    plane: Any = frame.planes[0]
    return np.frombuffer(plane, np.uint8).reshape(-1, plane.line_size)[: frame.height, : frame.width].copy()


def _no_motion(height: int, width: int) -> np.ndarray:
    return np.zeros((2, *((length + -length % _MACROBLOCK) // CELL for length in (height, width))), np.float32)


def _cells(frame: av.VideoFrame) -> np.ndarray:
    cells = _no_motion(frame.height, frame.width)
    exported: Any = SideDataContainer(frame).get("MOTION_VECTORS")  # type: ignore[call-arg]
    if exported is None:
        return cells
    blocks = exported.to_ndarray()
    vectors = np.stack([blocks["motion_x"], blocks["motion_y"]]) / blocks["motion_scale"]
    # `dst` is a block's centre, and a side is one cell or two: the cells of its corners are all of its cells.
    half_height, half_width = blocks["h"].astype(int) // 2, blocks["w"].astype(int) // 2
    for y in (blocks["dst_y"] - half_height, blocks["dst_y"] + half_height - 1):
        for x in (blocks["dst_x"] - half_width, blocks["dst_x"] + half_width - 1):
            cells[:, y // CELL, x // CELL] = vectors
    return cells
