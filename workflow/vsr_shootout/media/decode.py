"""Opening and decoding files, with FFmpeg's errors put into the user's terms."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, cast

import av
import numpy as np
from av.sidedata.sidedata import SideDataContainer

from vsr_shootout import limits
from vsr_shootout.media import colour, truncation
from vsr_shootout.media.faults import FootageError

IMAGE_CODECS = {
    ".bmp": "bmp",
    ".jpeg": "mjpeg",
    ".jpg": "mjpeg",
    ".png": "png",
    ".tif": "tiff",
    ".tiff": "tiff",
    ".webp": "webp",
}
_REMEDY = "Copy or export it again."
_ATTACHED_PICTURE = 0x400
# Before version 19, PyAV refuses a file whose tags are not UTF-8. A method's environment may have an older one.
_ANY_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if int(av.__version__.split(".")[0]) < 19 else {}


@contextmanager
def open_video(path: Path, threads: int = 1) -> Iterator[av.VideoStream]:
    """The file's first video stream. Whatever FFmpeg raises within the block becomes a FootageError."""
    with _blaming(path, "a video"):
        if missing := truncation.missing_bytes(path):
            raise FootageError("truncated", f"{path} is cut off: its last {missing:,} bytes are missing. {_REMEDY}")
        # An absolute path, since FFmpeg would take `name:` for a protocol.
        with av.open(str(path.absolute()), "r", **_ANY_TAGS) as container:
            streams = [stream for stream in container.streams.video if not stream.disposition & _ATTACHED_PICTURE]
            if not streams or streams[0].codec_context is None:
                message = f"{path} has no video stream that FFmpeg can decode. Export it again, for example as H.264."
                raise FootageError("no_video", message)
            stream = streams[0]
            limits.check_frame_size(path, stream.codec_context.height, stream.codec_context.width)
            limits.check_frame_count(path, stream.frames)
            stream.codec_context.thread_type = "AUTO"
            stream.codec_context.thread_count = threads
            yield stream


def video_frames(path: Path, stream: av.VideoStream) -> Iterator[av.VideoFrame]:
    """Every frame once, in display order. Timestamps play no part, so none is ever doubled or dropped."""
    count = 0
    for packet in stream.container.demux(stream):  # type: ignore[attr-defined]
        for frame in packet.decode():
            if frame.is_corrupt:
                raise FootageError("undecodable", f"{path} is damaged at frame {count}. {_REMEDY}")
            count += 1
            limits.check_frame_count(path, count)
            yield frame
    if not count:
        raise FootageError("no_frames", f"{path} holds no frame that can be decoded. {_REMEDY}")


def image_frame(path: Path) -> av.VideoFrame:
    with _blaming(path, f"a {path.suffix[1:].upper()} image"):
        data = path.read_bytes()
        if path.suffix.lower() == ".png" and data[12:16] == b"IHDR":
            limits.check_frame_size(path, int.from_bytes(data[20:24], "big"), int.from_bytes(data[16:20], "big"))
        decoder = av.CodecContext.create(IMAGE_CODECS[path.suffix.lower()], "r")
        decoder.thread_count = 1
        # Without `explode`, a JPEG that is cut off comes back with a blank lower part.
        decoder.options = {"err_detect": "explode", "max_pixels": str(2 * limits.MAX_FRAME_PIXELS)}
        frames = cast(av.VideoCodecContext, decoder).decode(av.Packet(data)) if data else []
        if not frames or frames[0].is_corrupt:
            raise FootageError("undecodable", f"{path} is empty or damaged. {_REMEDY}")
    limits.check_frame_size(path, frames[0].height, frames[0].width)
    return frames[0]


def displayed(path: Path, frame: av.VideoFrame, threads: int = 1) -> np.ndarray:
    """`frame` as a player shows it: uint8 RGB [H, W, 3], turned as its tag says. May be a view of the frame."""
    if curve := colour.HDR_TRANSFER_NAMES.get(frame.color_trc):
        message = f"{path} is HDR ({curve} transfer curve), and the metrics are made for SDR. Tone-map it to SDR first."
        raise FootageError("hdr", message)
    with _blaming(path, "RGB"):
        pixels = colour.to_pixels(frame, threads)
    if pixels.shape[2] == 4:
        if pixels[..., 3].min() < 255:
            message = f"{path} has transparent pixels, whose colour is undefined. Flatten it onto a background."
            raise FootageError("transparency", message)
        pixels = pixels[..., :3]
    return _turned(pixels, frame)


def _turned(pixels: np.ndarray, frame: av.VideoFrame) -> np.ndarray:
    # `frame.side_data` would tie the frame into a reference cycle, and so keep it until the next collection.
    try:
        matrix = SideDataContainer(frame).get("DISPLAYMATRIX")  # type: ignore[call-arg]
    except ValueError:  # PyAV 17, the last for Python 3.10, cannot list side data that includes EXIF
        return np.rot90(pixels, round(frame.rotation / 90))
    if matrix is None:
        return pixels
    # The pixel (x, y) is shown at (a x + c y, b x + d y).
    a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
    if abs(b) > abs(a):
        pixels, a, d = pixels.swapaxes(0, 1), c, b
    return pixels[:: -1 if d < 0 else 1, :: -1 if a < 0 else 1]


@contextmanager
def _blaming(path: Path, what: str) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        raise FootageError("missing", f"{path} does not exist, or is a broken link. Put it back.") from error
    except (av.FFmpegError, OSError) as error:
        message = f"{path} cannot be read as {what}: {error.strerror}. {_REMEDY}"
        raise FootageError("undecodable", message) from error
