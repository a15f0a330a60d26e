"""VMAF by the libvmaf filter in PyAV's FFmpeg."""

import gc
import json
import tempfile
from contextlib import suppress
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from av.filter import Graph
from av.video.reformatter import ColorRange, Colorspace

from vsr_shootout.errors import ShootoutError
from vsr_shootout.metrics.contract import Measurement, Setup, Video, require_side

_SMALLEST_SIDE = 69  # at some smaller widths libvmaf's scores depend on uninitialised memory
_TIME_BASE = Fraction(1, 25)


class Vmaf:
    precision = "libvmaf's integer features"
    threaded = True

    def __init__(self, setup: Setup) -> None:
        if "libvmaf" not in av.filter.filters_available:
            raise ShootoutError(f"The PyAV at {Path(av.__file__).parent} lacks libvmaf. Install PyAV's own wheel.")
        self.model = setup.options["model"]

    def wanted_frames(self, video: Video) -> list[int]:
        return video.frames

    def reference_features(self, previous: np.ndarray | None, reference: np.ndarray) -> np.ndarray:
        require_side(_SMALLEST_SIDE, *reference.shape[:2])
        return _yuv(reference)

    def scorer(self, video: Video) -> "_Scorer":
        return _Scorer(self.model, video.frames)


def _yuv(frame: np.ndarray) -> np.ndarray:
    """[3, H, W]. The models read only Y; 4:4:4 allows odd sizes."""
    rgb = av.VideoFrame.from_numpy_buffer(frame, "rgb24")
    yuv = rgb.reformat(format="yuv444p", dst_colorspace=Colorspace.ITU601, dst_color_range=ColorRange.MPEG, threads=1)
    return yuv.to_ndarray()


class _Scorer:
    def __init__(self, model: str, frames: list[int]) -> None:
        self.model, self.frames = model, frames
        self.folder = tempfile.TemporaryDirectory(prefix="vmaf-")
        self.log = Path(self.folder.name, "scores.json")
        self.graph: Graph | None = None

    def add(self, index: int, output: np.ndarray, features: np.ndarray) -> None:
        if self.graph is None:
            self.graph = self._graph(*output.shape[:2])
        for position, planes in enumerate([_yuv(output), features]):
            frame = av.VideoFrame.from_ndarray(planes, "yuv444p")
            # The filter pairs frames by time, so the index stands in for it.
            frame.pts, frame.time_base = index, _TIME_BASE
            self.graph.push(frame, at=position)
        if is_last := index == self.frames[-1]:
            self.graph.push(None)
        with suppress(av.BlockingIOError, av.EOFError):
            while True:
                self.graph.vpull()
        if is_last:
            self.graph = None

    def finish(self) -> Measurement:
        # The filter writes its scores only as it is freed, and PyAV's graphs are reference cycles.
        # One collection frees those of every output.
        if not self.log.exists():
            gc.collect()
        with self.folder:
            scores = [frame["metrics"]["vmaf"] for frame in json.loads(self.log.read_bytes())["frames"]]
        if len(scores) != len(self.frames):
            raise RuntimeError(f"libvmaf scored {len(scores)} of {len(self.frames)} frames")
        return Measurement(self.frames, scores)

    def _graph(self, height: int, width: int) -> Graph:
        graph = Graph()
        graph.threads = 1
        vmaf = graph.add("libvmaf", model=f"version={self.model}", log_fmt="json", log_path=str(self.log))
        for position in range(2):
            source = graph.add_buffer(
                width=width, height=height, format=av.VideoFormat("yuv444p"), time_base=_TIME_BASE
            )
            source.link_to(vmaf, 0, position)
        vmaf.link_to(graph.add("buffersink"))
        graph.configure()
        return graph


load = Vmaf
