"""Telling a video that was cut off from one that is merely short: FFmpeg decodes both without complaint."""

from pathlib import Path
from typing import BinaryIO

_MATROSKA = b"\x1a\x45\xdf\xa3"


def missing_bytes(path: Path) -> int:
    """How many bytes an MP4, MOV, Matroska or AVI file lacks of those it declares. Other formats declare none."""
    size = path.stat().st_size
    with path.open("rb") as file:
        head = file.read(8)
        if head[4:] == b"ftyp":
            declared = _end_of_boxes(file, size)
        elif head[:4] == _MATROSKA:
            declared = _end_of_segment(file)
        elif head[:4] == b"RIFF" and head[4:] != b"\xff" * 4:
            declared = 8 + int.from_bytes(head[4:], "little")
        else:
            declared = 0
    return max(0, declared - size)


def _end_of_boxes(file: BinaryIO, size: int) -> int:
    """Where the last box of pictures ends. Cameras append trailers that are not boxes, so other kinds do not count."""
    position = end = 0
    while position + 8 <= size:
        file.seek(position)
        header = file.read(16)
        length = int.from_bytes(header[:4], "big")
        if length == 1:
            length = int.from_bytes(header[8:], "big")
        if length < 8:
            break
        position += length
        if header[4:8] in (b"mdat", b"moov", b"moof"):
            end = position
    return end


def _end_of_segment(file: BinaryIO) -> int:
    """The file is a header element and then a segment element, each a 4-byte id, a length and a body."""
    end = 0
    for _ in range(2):
        file.seek(end + 4)
        field = file.read(8)
        if not field or not field[0]:
            return 0
        width = 9 - field[0].bit_length()
        unknown = (1 << 7 * width) - 1  # as a live recording has it
        length = int.from_bytes(field[:width], "big") & unknown
        if length == unknown:
            return 0
        end += 4 + width + length
    return end
