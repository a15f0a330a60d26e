"""Putting a method's frames where they are scored, in the form that the dataset asks for."""

import shutil
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from queue import Full, Queue
from time import perf_counter

import numpy as np

from vsr_shootout import atomic, liveness, sources
from vsr_shootout.errors import ShootoutError
from vsr_shootout.media import encodings
from vsr_shootout.media.read import frame_files, read_frames
from vsr_shootout.media.write import write_frames, write_video
from vsr_shootout.records.specs import DatasetSpec
from vsr_shootout.restorers.contract import Job

_WAITING_FRAMES = 8


class Delivery:
    """Its methods return the delivered path and its number of frames. Nothing is resized, padded or cut:
    a wrong size or length is for the integrity gate to find.
    """

    def __init__(self, dataset: DatasetSpec, stem: Path, fps: float) -> None:
        self.native = dataset["options"].get("delivery") == "native"
        self._suffix = ".mp4" if dataset["kind"] == "source" else ""
        self._stem, self._fps = stem, fps

    def encode(self, frames: Iterable[np.ndarray], job: Job) -> tuple[Path, int]:
        """Draw `frames` on this thread, where the adapter's cuDNN plans are cached, and write them on another."""
        waiting: Queue[np.ndarray | None] = Queue(_WAITING_FRAMES)

        def taken() -> Iterator[np.ndarray]:
            while True:
                start = perf_counter()
                frame = waiting.get()
                job.spent("encode", start - perf_counter())  # waiting for the method is not encoding
                if frame is None:
                    return
                yield frame

        def write(partial: Path) -> int:
            with job.timing("encode"):
                return self._write(partial, taken())

        with self._replacing(self._suffix) as (target, partial), ThreadPoolExecutor(1, "encode") as thread:
            writing = thread.submit(write, partial)
            try:
                for frame in _checked(frames):
                    liveness.beat()
                    if not _offer(waiting, frame, writing):
                        break
            finally:
                _offer(waiting, None, writing)
                if isinstance(frames, Generator):
                    frames.close()  # now: left to the collector, its clean-up could run during the next clip
            return target, writing.result()

    def adopt(self, made: Path) -> tuple[Path, int]:
        """Deliver the video or folder of frames that a method wrote itself. It is read or copied, never moved."""
        if not self.native:
            with self._replacing(self._suffix) as (target, partial):
                return target, self._write(partial, _checked(read_frames(made)))
        if made.is_dir():
            with self._replacing("") as (target, partial):
                shutil.copytree(made, partial, copy_function=shutil.copyfile)
                return target, len(frame_files(made))
        with self._replacing(made.suffix.lower()) as (target, partial):
            shutil.copyfile(made, partial)
            return target, sum(1 for _ in read_frames(made))

    def _write(self, path: Path, frames: Iterator[np.ndarray]) -> int:
        return write_video(path, frames, self._fps, encodings.DELIVERY) if self._suffix else write_frames(path, frames)

    @contextmanager
    def _replacing(self, suffix: str) -> Iterator[tuple[Path, Path]]:
        """The target and where to make it. Earlier outputs in another form are removed."""
        with atomic.replacing_any(self._stem, suffix, sources.VIDEO_SUFFIXES) as partial:
            yield Path(f"{self._stem}{suffix}"), partial


def _offer(waiting: "Queue[np.ndarray | None]", frame: np.ndarray | None, writing: "Future[int]") -> bool:
    """False if the writer has failed, and will take no more."""
    while not writing.done():
        with suppress(Full):
            waiting.put(frame, timeout=0.1)
            return True
    return False


def _checked(frames: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
    """An encoder would silently convert or rescale what is refused here."""
    shape = None
    for index, frame in enumerate(frames):
        if not (isinstance(frame, np.ndarray) and frame.dtype == np.uint8 and frame.shape[2:] == (3,)):
            found = f"{type(frame).__name__} {getattr(frame, 'dtype', '')} {list(getattr(frame, 'shape', []))}"
            raise ShootoutError(f"The method's frame {index} is {found}. It must yield uint8 RGB arrays [H, W, 3].")
        shape = shape or frame.shape
        if frame.shape != shape:
            raise ShootoutError(
                f"The method's frame {index} is {frame.shape[1]}x{frame.shape[0]}, but its first was "
                f"{shape[1]}x{shape[0]}. All frames of a clip must have one size."
            )
        yield frame
    if shape is None:
        raise ShootoutError("The method made no frames. It must make one for each frame of its input.")
