"""A small likeness of a clip, taken while it streams past. Outputs are checked against it, not against the frames.

It takes about 5 kB a frame, and 200 kB for each of a handful of key frames.
"""

import hashlib
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np

from vsr_shootout.media import parallel

LUMA = np.array([0.299, 0.587, 0.114], np.float32)

_THUMBNAIL_CELLS = 2500
_PATCH_SIDE = 128
_PATCHES_PER_SIDE = 3
_KEY_FRAMES = frozenset({0, 2, 8, 32, 128, 512, 2048, 8192})  # and the last: the length is known only at the end


@dataclass(frozen=True)
class Signature:
    cell: int  # the side, in pixels of the reference, of the squares that thumbnails average
    hashes: np.ndarray  # uint8 [frames, 32]: SHA-256 of each frame
    thumbnails: np.ndarray  # uint16 [frames, h, w]: luma times 256
    input_thumbnails: np.ndarray  # the same of the LQ; no frames where there is none
    keys: np.ndarray  # [keys]: indices of the key frames
    colours: np.ndarray  # float32 [keys, h, w, 3]: thumbnails in RGB
    patches: np.ndarray  # uint8 [keys, patches, h, w]: luma at the reference's resolution

    @property
    def frames(self) -> int:
        return len(self.hashes)

    @property
    def digest(self) -> str:
        """Of all decoded pixels, however they were stored."""
        return hashlib.sha256(self.hashes.tobytes()).hexdigest()

    def save(self, path: Path) -> None:
        with path.open("wb") as file:
            np.savez(file, **{field.name: getattr(self, field.name) for field in fields(self)})

    @classmethod
    def load(cls, path: Path) -> "Signature":
        with np.load(path) as stored:
            return cls(int(stored["cell"]), *(stored[field.name] for field in fields(cls)[1:]))


class Signer:
    """Signs frames that are `factor` times the size of the reference."""

    def __init__(self, cell: int, factor: int = 1) -> None:
        self._cell, self._factor = cell, factor
        self._hashes: list[bytes] = []
        self._thumbnails: list[np.ndarray] = []
        self._keys: dict[int, tuple[np.ndarray, np.ndarray]] = {}

    def passing(self, frames: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
        """`frames`, unchanged."""
        for index, (frame, digest, colours) in enumerate(parallel.mapped(self._measure, frames)):
            self._hashes.append(digest)
            self._thumbnails.append(_luma(colours))
            if index in _KEY_FRAMES:
                self._keys[index] = colours, self._patches(frame)
            yield frame
        if self._hashes and index not in self._keys:
            self._keys[index] = colours, self._patches(frame)

    def sign(self, frames: Iterable[np.ndarray] = ()) -> Signature:
        """The signature of `frames`, or of those that have passed."""
        if not self._hashes:
            for _ in self.passing(frames):
                pass
        thumbnails = np.stack(self._thumbnails)
        colours, patches = (np.stack(parts) for parts in zip(*self._keys.values(), strict=True))
        hashes = np.frombuffer(b"".join(self._hashes), np.uint8).reshape(-1, 32)
        return Signature(self._cell, hashes, thumbnails, thumbnails[:0], np.array(list(self._keys)), colours, patches)

    def _measure(self, frame: np.ndarray) -> tuple[np.ndarray, bytes, np.ndarray]:
        return frame, frame_hash(frame), _averaged(frame, self._cell * self._factor)

    def _patches(self, frame: np.ndarray) -> np.ndarray:
        rows, columns = (_spans(side // self._factor, self._factor) for side in frame.shape[:2])
        patches = [_averaged(frame[row, column], self._factor) @ LUMA for row in rows for column in columns]
        return np.rint(patches).astype(np.uint8)


def frame_hash(frame: np.ndarray) -> bytes:
    digest = hashlib.sha256(str(frame.shape).encode())
    digest.update(np.ascontiguousarray(frame).data)
    return digest.digest()


def cell_for(size: Sequence[int], multiple: int = 1) -> int:
    """Large enough to average away noise and texture; a multiple of the LQ's scale, so that both share one grid."""
    side = min(max(4, math.ceil(math.sqrt(size[0] * size[1] / _THUMBNAIL_CELLS))), *size)
    return -(-side // multiple) * multiple


def thumbnails_of(frames: Iterable[np.ndarray], cell: int) -> np.ndarray:
    """As `Signature.thumbnails`, with `cell` in the frames' own pixels."""
    return np.stack([_luma(_averaged(frame, cell)) for frame in frames])


def _luma(colours: np.ndarray) -> np.ndarray:
    return np.rint(colours @ LUMA * 256).astype(np.uint16)


def _averaged(frame: np.ndarray, cell: int) -> np.ndarray:
    """float32 [H // cell, W // cell, 3]. Rows are summed first, and as integers, which is many times faster."""
    if cell == 1:
        return frame.astype(np.float32)
    height, width = frame.shape[0] // cell, frame.shape[1] // cell
    rows = frame[: height * cell].reshape(height, cell, -1).sum(axis=1, dtype=np.min_scalar_type(255 * cell))
    cells = rows[:, : width * cell * 3].astype(np.float32).reshape(height * width, cell * 3)
    sums = cells @ np.tile(np.eye(3, dtype=np.float32), (cell, 1))
    return sums.reshape(height, width, 3) / cell**2


def _spans(side: int, factor: int) -> list[slice]:
    """Patches spread over one axis of the reference, in pixels of a frame `factor` times as large."""
    length = min(_PATCH_SIDE, side)
    count = min(_PATCHES_PER_SIDE, round(side / length))
    starts = [min(max(0, side * (2 * i + 1) // (2 * count) - length // 2), side - length) for i in range(count)]
    return [slice(start * factor, (start + length) * factor) for start in starts]
