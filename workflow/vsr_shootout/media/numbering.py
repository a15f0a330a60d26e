"""The order of the frames in a folder."""

from collections import Counter
from itertools import pairwise
from pathlib import Path

from vsr_shootout import limits, sources
from vsr_shootout.media.faults import FootageError


def frame_files(folder: Path) -> list[Path]:
    """The frames in `folder`, in numeric order. No frames, a gap or a doubled number raises FootageError."""
    folder = sources.unwrap(folder)
    found = sources.listing(folder)
    if not found.is_frames:
        raise FootageError("no_frames", _why_no_frames(folder, found))
    limits.check_frame_count(folder, len(found.images))
    names = sorted(found.images)
    if len(names) == 1:
        return [folder / names[0]]
    numbered = sorted(zip(_frame_numbers(folder, names), names, strict=True))
    for (number, name), (next_number, next_name) in pairwise(numbered):
        if next_number == number:
            message = f"{folder} has frame {number} twice, as {name} and {next_name}. Remove one of them."
            raise FootageError("frame_numbering", message)
        if next_number != number + 1:
            message = (
                f"{folder} has a gap: {name} is followed by {next_name}. "
                "Restore the missing frames or, if none is missing, number the frames in steps of one."
            )
            raise FootageError("frame_numbering", message)
    return [folder / name for _, name in numbered]


def _frame_numbers(folder: Path, names: list[str]) -> list[int]:
    """Each name's number: the first run of digits that varies, as in `take2_0001_x4.png`."""
    parts = [sources.split_numbers(name.rpartition(".")[0]) for name in names]
    usual = Counter(tuple(part[::2]) for part in parts).most_common(1)[0][0]
    for name, part in zip(names, parts, strict=True):
        if len(part) == 1 or tuple(part[::2]) != usual:
            message = (
                f"{folder / name} has no place in the folder's order: frames must share one name, apart from their "
                "number. Rename it or move it away."
            )
            raise FootageError("frame_numbering", message)
    columns = [[int(digits) for digits in column] for column in zip(*(part[1::2] for part in parts), strict=True)]
    return next((column for column in columns if len(set(column)) > 1), columns[-1])


def _why_no_frames(folder: Path, found: sources.Listing) -> str:
    inner = sorted(found.videos or found.folders)
    if inner:
        return (
            f"{folder} holds {len(inner)} {'videos' if found.videos else 'folders'} ({', '.join(inner[:3])}"
            f"{', ...' if inner[3:] else ''}) where one clip was expected. "
            "Point `path` one level deeper, or leave only the clip's own video or frames there."
        )
    return (
        f"{folder} holds no video and no frames ({', '.join(sorted(sources.IMAGE_SUFFIXES))}), or may not be read. "
        "Put them there or, if this is not a clip, name it under `exclude`."
    )
