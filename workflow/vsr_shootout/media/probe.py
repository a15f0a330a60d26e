"""What a file says about itself, checked on its first decoded frame. Frames are counted only by decoding them."""

from dataclasses import dataclass
from pathlib import Path

import av

from vsr_shootout import sources
from vsr_shootout.media import colour, decode
from vsr_shootout.media.numbering import frame_files

_LOSSLESS_CODECS = frozenset({"bmp", "ffv1", "ffvhuff", "huffyuv", "magicyuv", "png", "qtrle", "rawvideo", "utvideo"})
_X264_HEADER_BYTES = 4096


@dataclass(frozen=True)
class MediaInfo:
    size: tuple[int, int]  # height, width, as displayed
    fps: float | None  # None for a folder of frames
    codec: str
    pixel_format: str
    depth: int  # bits per component
    is_yuv: bool
    matrix: str | None  # such as "BT.709"; None for RGB, and for YUV without a tag
    full_range: bool | None  # None without a tag
    rotation: int  # degrees counter-clockwise, already applied to `size`
    lossy: bool
    bitrate: int | None  # bits per second, where the file states it
    bytes: int

    @property
    def is_video(self) -> bool:
        return self.fps is not None


def probe(path: Path) -> MediaInfo:
    """Describe a video or a folder of frames. Raises FootageError if it is unusable from the start."""
    path = sources.unwrap(Path(path))
    if path.is_dir():
        files = frame_files(path)
        frame = decode.image_frame(files[0])
        codec = decode.IMAGE_CODECS[files[0].suffix.lower()]
        lossy = colour.is_yuv(frame.format) or any(file.suffix.lower() in (".jpg", ".jpeg") for file in files)
        size = sum(file.stat().st_size for file in files if file.exists())
        return _describe(files[0], frame, codec=codec, fps=None, lossy=lossy, bitrate=None, size=size)
    with decode.open_video(path) as stream:
        frame = next(decode.video_frames(path, stream))
        codec = stream.codec_context.codec.canonical_name
        fps = float(stream.guessed_rate or stream.average_rate or 25)
        lossy = codec not in _LOSSLESS_CODECS and not _says_lossless(path)
        bitrate = stream.codec_context.bit_rate or stream.container.bit_rate or None  # type: ignore[attr-defined]
    return _describe(path, frame, codec=codec, fps=fps, lossy=lossy, bitrate=bitrate, size=path.stat().st_size)


def _describe(
    path: Path, frame: av.VideoFrame, *, codec: str, fps: float | None, lossy: bool, bitrate: int | None, size: int
) -> MediaInfo:
    height, width, _ = decode.displayed(path, frame).shape
    is_yuv = colour.is_yuv(frame.format)
    return MediaInfo(
        size=(height, width),
        fps=fps,
        codec=codec,
        pixel_format=frame.format.name,
        depth=colour.depth(frame.format),
        is_yuv=is_yuv,
        matrix=colour.MATRIX_NAMES.get(frame.colorspace) if is_yuv else None,
        full_range={colour.LIMITED_RANGE: False, colour.FULL_RANGE: True}.get(frame.color_range),
        rotation=frame.rotation,
        lossy=lossy,
        bitrate=bitrate,
        bytes=size,
    )


def _says_lossless(path: Path) -> bool:
    """x264 and x265 write their settings into the stream's start."""
    with decode.open_video(path) as stream:
        first = bytes(next(stream.container.demux(stream)))[:_X264_HEADER_BYTES]  # type: ignore[attr-defined]
        settings = (stream.codec_context.extradata or b"") + first
    return b" qp=0" in settings or b" lossless " in settings
