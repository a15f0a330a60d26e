"""Between FFmpeg's pixel formats and 8-bit RGB.

By default swscale takes short cuts: it truncates, which darkens a frame by about one level, and it repeats chroma
samples instead of interpolating them. A score would count both against the method. The flags below are those of
`ffmpeg -sws_flags bicubic+accurate_rnd+full_chroma_int+full_chroma_inp+bitexact`, which has no bias and gives the
same pixels on every processor.
"""

import threading

import av
import numpy as np
from av.video.reformatter import VideoReformatter

# As numbers, because the PyAV of Python 3.10 has no names for them.
_SWS_FLAGS = 0x4 | 0x40000 | 0x2000 | 0x4000 | 0x80000

# FFmpeg's codes, which are those of ITU-T H.273.
BT601 = 6
LIMITED_RANGE = 1
FULL_RANGE = 2
MATRIX_NAMES = {1: "BT.709", 4: "FCC", 5: "BT.601", 6: "BT.601", 7: "SMPTE 240M", 9: "BT.2020"}
HDR_TRANSFER_NAMES = {16: "PQ", 18: "HLG"}

_per_thread = threading.local()


def depth(pixel_format: av.VideoFormat) -> int:
    return max(component.bits for component in pixel_format.components)


def is_yuv(pixel_format: av.VideoFormat) -> bool:
    return len(pixel_format.components) >= 3 and not pixel_format.is_rgb


def to_pixels(frame: av.VideoFrame, threads: int = 1) -> np.ndarray:
    """`frame` as uint8 [H, W, 3], or [H, W, 4] if it can be transparent. Its matrix and range tags are obeyed."""
    source = frame.format
    has_alpha = source.has_palette or any(component.is_alpha for component in source.components)
    height, width = frame.height, frame.width
    if is_yuv(source) and source.is_planar and (height % 2 or width % 2):
        frame = _with_even_sides(frame)
    if is_yuv(source) and not has_alpha:
        # The same pixels as straight to packed RGB, but only the planar form has vector code at this accuracy.
        frame = _convert(frame, "gbrp", threads)
    if depth(source) > 8 and not is_yuv(source):
        # swscale would drop the low bits, or dither.
        deep = _convert(frame, "rgba64le" if has_alpha else "rgb48le", threads).to_ndarray()
        pixels = ((deep.astype(np.uint32) + 128) // 257).astype(np.uint8)
    else:
        pixels = _convert(frame, "rgba" if has_alpha else "rgb24", threads).to_ndarray().view(np.uint8)
    if source.name.startswith("gray") and frame.color_range == LIMITED_RANGE:
        # swscale takes all grey formats for full range.
        pixels = np.clip(np.rint((np.arange(256) - 16) * 255 / 219), 0, 255).astype(np.uint8)[pixels]
    return pixels[:height, :width]


def from_pixels(pixels: np.ndarray, pixel_format: str, threads: int = 1) -> av.VideoFrame:
    """uint8 RGB [H, W, 3] as a frame to encode. YUV is limited-range BT.601, with chroma sited at the centre."""
    frame = av.VideoFrame.from_ndarray(pixels, format="rgb24")
    if pixel_format == "rgb24":
        return frame
    return _convert(frame, pixel_format, threads, dst_colorspace="ITU601", dst_color_range="MPEG")


def _with_even_sides(frame: av.VideoFrame) -> av.VideoFrame:
    """swscale would squeeze the last, half-used chroma sample into an odd side, and so displace all others."""
    even = av.VideoFrame(frame.width + frame.width % 2, frame.height + frame.height % 2, frame.format.name)
    even.colorspace, even.color_range = frame.colorspace, frame.color_range
    sample = np.uint16 if depth(frame.format) > 8 else np.uint8
    for old, new in zip(frame.planes, even.planes, strict=True):
        rows, target = (np.frombuffer(plane, sample).reshape(plane.height, -1) for plane in (old, new))  # type: ignore[call-overload]
        padding = (0, new.height - old.height), (0, new.width - old.width)
        target[:, : new.width] = np.pad(rows[:, : old.width], padding, "edge")
    return even


def _convert(frame: av.VideoFrame, pixel_format: str, threads: int, **tags: str) -> av.VideoFrame:
    # A reformatter keeps its filters from frame to frame, and is not safe to share.
    reformatters = _per_thread.__dict__
    key = f"{frame.format.name} {pixel_format} {frame.width}"
    if key not in reformatters:
        if len(reformatters) > 8:
            reformatters.clear()
        reformatters[key] = VideoReformatter()
    return reformatters[key].reformat(frame, format=pixel_format, interpolation=_SWS_FLAGS, threads=threads, **tags)
