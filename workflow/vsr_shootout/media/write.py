"""Writing streams of frames. Neither function is atomic by itself: see `atomic.replacing`."""

from collections.abc import Iterable
from fractions import Fraction
from itertools import chain
from pathlib import Path

import av
import numpy as np

from vsr_shootout import liveness
from vsr_shootout.errors import ShootoutError
from vsr_shootout.media import colour, parallel
from vsr_shootout.media.encodings import Encoding


def png_bytes(frame: np.ndarray) -> bytes:
    """uint8 RGB [H, W, 3] as a PNG file. The lightest compression: ten times as fast as the usual, a sixth larger."""
    encoder = av.CodecContext.create("png", "w")
    encoder.height, encoder.width = frame.shape[:2]
    encoder.pix_fmt = "rgb24"
    encoder.thread_count = 1
    encoder.options = {"compression_level": "1", "pred": "up"}
    return b"".join(map(bytes, encoder.encode(colour.from_pixels(frame, "rgb24")) + encoder.encode(None)))


def write_frames(target_folder: Path, frames: Iterable[np.ndarray]) -> int:
    """Write `000000.png` onward, and return how many."""
    target_folder.mkdir(parents=True, exist_ok=True)
    count = 0
    for data in parallel.mapped(png_bytes, frames):
        (target_folder / f"{count:06d}.png").write_bytes(data)
        count += 1
        liveness.beat()
    return count


def write_video(target: Path, frames: Iterable[np.ndarray], fps: float, encoding: Encoding) -> int:
    """Encode frames of one size into the container that `target`'s suffix names, and return how many."""
    frames = iter(frames)
    first = next(frames, None)
    if first is None:
        raise ShootoutError(f"There are no frames to write to {target}.")
    height, width = first.shape[:2]
    padding = (height % 2, width % 2) if encoding.pads_odd_sizes else (0, 0)
    stays_odd = (height % 2, width % 2) != padding
    pixel_format = "yuv444p" if stays_odd and encoding.pixel_format == "yuv420p" else encoding.pixel_format
    threads = parallel.thread_count()
    target.parent.mkdir(parents=True, exist_ok=True)
    # `bitexact` keeps dates and random ids out of the file; `faststart` lets a browser play it while it loads.
    options = {"fflags": "+bitexact"} | ({"movflags": "+faststart"} if target.suffix == ".mp4" else {})
    with av.open(str(target.absolute()), "w", container_options=options) as container:
        rate = Fraction(fps).limit_denominator(1001)
        stream = container.add_stream(encoding.codec, rate, dict(encoding.options))
        assert isinstance(stream, av.VideoStream)
        encoder = stream.codec_context
        encoder.height, encoder.width, encoder.pix_fmt = height + padding[0], width + padding[1], pixel_format
        if pixel_format != "rgb24":
            encoder.colorspace, encoder.color_range = colour.BT601, colour.LIMITED_RANGE
        for index, pixels in enumerate(chain([first], frames)):
            if pixels.shape != first.shape:
                # PyAV would rescale it without a word.
                raise ShootoutError(f"Frame {index} for {target} has shape {pixels.shape}, the first {first.shape}.")
            padded = np.pad(pixels, ((0, padding[0]), (0, padding[1]), (0, 0)), "edge") if any(padding) else pixels
            frame = colour.from_pixels(padded, pixel_format, threads)
            frame.pts, frame.time_base = index, 1 / rate
            container.mux(stream.encode(frame))
            liveness.beat()
        container.mux(stream.encode(None))
    return index + 1
