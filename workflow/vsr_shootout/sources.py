"""Finding footage on disk: a video file, or a folder of frames. Only names are read, never pixels."""

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

VIDEO_SUFFIXES = frozenset(
    {".mp4", ".m4v", ".mov", ".3gp", ".mkv", ".webm", ".avi", ".mxf", ".flv", ".wmv", ".ogv", ".nut"}
    | {".ts", ".mts", ".m2ts", ".mpg", ".mpeg", ".vob", ".y4m", ".ivf", ".h264", ".h265", ".hevc"}
)
IMAGE_SUFFIXES = frozenset({".bmp", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp"})

_CLUTTER = frozenset({"__MACOSX", "__pycache__", "@eaDir", "$RECYCLE.BIN", "System Volume Information", "lost+found"})
_MAX_NESTING = 4  # of lone subfolders; also ends a loop of links


class Listing(NamedTuple):
    """The names in a folder that could be footage."""

    images: list[str]
    videos: list[str]
    folders: list[str]

    @property
    def is_frames(self) -> bool:
        """Tells frames beside a preview video from videos beside their thumbnails."""
        return len(self.images) > len(self.videos) + len(self.folders)


def listing(folder: Path) -> Listing:
    """What `folder` holds, without clutter and in no order. Empty if it is not a readable folder."""
    found = Listing([], [], [])
    try:
        with os.scandir(folder) as entries:
            for entry in entries:
                name = entry.name
                if name.startswith(".") or name in _CLUTTER:
                    continue
                suffix = name[name.rfind(".") :].lower()
                if entry.is_dir():
                    found.folders.append(name)
                elif suffix in IMAGE_SUFFIXES:
                    found.images.append(name)
                elif suffix in VIDEO_SUFFIXES:
                    found.videos.append(name)
    except OSError:
        return Listing([], [], [])
    return found


def unwrap(path: Path) -> Path:
    """The footage that `path` stands for: a folder that holds just one video or one subfolder stands for that."""
    return _unwrap(path)[0]


def find_clips(folder: Path) -> dict[str, list[Path]]:
    """A dataset's clips by name, in natural order. Several paths under one name are a clash.

    A path that is itself one video or one folder of frames is a single clip.
    """
    if folder.is_file():
        return {folder.stem: [folder]}
    found = listing(folder)
    if found.is_frames:
        return {Path(os.path.normpath(folder.absolute())).name: [folder]}
    named = [(Path(name).stem, name) for name in found.videos] + [(name, name) for name in found.folders]
    clips: dict[str, list[Path]] = {}
    for clip, name in sorted(named, key=lambda pair: (natural_key(pair[0]), pair)):
        clips.setdefault(clip, []).append(folder / name)
    return clips


def find_output(path: Path, list_parent: Callable[[Path], Listing] = listing) -> list[Path]:
    """The footage called `path`: a folder, a video, or that name plus a video suffix. Several are a clash."""
    beside = sorted(name for name in list_parent(path.parent).videos if path.name in (name, name.rpartition(".")[0]))
    # A link is returned as itself, so that clearing away an old output cannot reach into the folder behind it.
    folders = [path if path.is_symlink() else unwrap(path)] if path.is_dir() else []
    return folders + [path.parent / name for name in beside]


def footage_files(path: Path) -> list[Path]:
    """The files that make up the footage at `path`, sorted by name. Never raises: missing footage has no files."""
    path, found = _unwrap(path)
    if os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises where access is denied)
        return [path]
    return [path / name for name in sorted(found.images if found.is_frames else found.images + found.videos)]


def split_numbers(name: str) -> list[str]:
    """Text and runs of digits in turn, starting and ending with text."""
    return re.split(r"([0-9]+)", name.casefold())


def natural_key(name: str) -> list[str | int]:
    """Sorts `clip2` before `clip10`."""
    return [int(part) if index % 2 else part for index, part in enumerate(split_numbers(name))]


def _unwrap(path: Path) -> tuple[Path, Listing]:
    found = listing(path)
    for _ in range(_MAX_NESTING):
        inner = found.videos or found.folders
        if found.is_frames or len(inner) != 1:
            break
        path /= inner[0]
        found = listing(path)
    return path, found
