"""Small clips for tests: real ones cut short, and synthetic ones. Frames are lists of uint8 RGB arrays."""

from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from PIL import Image

from vsr_shootout.media import encodings
from vsr_shootout.media.read import read_frames
from vsr_shootout.media.resize import resize
from vsr_shootout.media.write import write_frames, write_video


def real_frames(path, frames=8, size=(96, 128), start=0):
    """Frames of a real video: its centre, at the aspect of `size` (height, width), reduced to that size."""
    cut = []
    for frame in read_frames(path, indices=range(start, start + frames)):
        zoom = min(frame.shape[0] / size[0], frame.shape[1] / size[1])
        height, width = round(size[0] * zoom), round(size[1] * zoom)
        top, left = (frame.shape[0] - height) // 2, (frame.shape[1] - width) // 2
        cut.append(resize(frame[top : top + height, left : left + width], size, "bicubic"))
    return cut


def texture(size, seed=0):
    """A colourful picture with detail at every scale, as a photograph has."""
    random = np.random.default_rng(seed)
    picture = np.zeros((*size, 3))
    for grain in (2, 4, 8, 16, 32):
        shape = (size[0] // grain + 2, size[1] // grain + 2)
        noise = random.integers(0, 256, (*shape, 1 if grain < 8 else 3), np.uint8)
        picture += (resize(noise, size, "bicubic") - 127.5) * grain**0.3 / 6
    return np.clip(picture + 128, 0, 255).astype(np.uint8)


def synthetic_frames(frames=8, size=(48, 64), seed=0, pan=(1, 2)):
    """A steady pan over a texture, by `pan` rows and columns a frame. (0, 0) is a still scene."""
    scene = texture((size[0] + pan[0] * frames, size[1] + pan[1] * frames), seed)
    return [scene[i * pan[0] :, i * pan[1] :][: size[0], : size[1]].copy() for i in range(frames)]


def save(path, frames, fps=25, encoding=encodings.DELIVERY):
    """Write a video if `path` ends in .mp4 or .mkv, else a folder of PNG frames. Returns `path`."""
    if path.suffix in (".mp4", ".mkv"):
        write_video(path, frames, fps, encoding)
    else:
        write_frames(path, frames)
    return path


def cut_real_clips(clips_folder, target, frames=8, size=(96, 128), suffix=""):
    """Each video of `clips_folder`, cut short, under `target`: as frames, or with suffix=".mp4" as video."""
    videos = sorted(clips_folder.glob("*.mp4"))
    return [save(target / f"{video.stem}{suffix}", real_frames(video, frames, size, start=10)) for video in videos]


def save_images(folder, frames, names, mode="RGB", **options):
    """Frames as Pillow writes them, which owes nothing to the code under test."""
    folder.mkdir(parents=True, exist_ok=True)
    for frame, name in zip(frames, names, strict=True):
        Image.fromarray(frame).convert(mode).save(folder / name, **options)
    return folder


def ycbcr(frame, matrix="bt601", full_range=False, depth=8):
    """Planes [3, H, W] by the textbook formula."""
    red, blue = {"bt601": (0.299, 0.114), "bt709": (0.2126, 0.0722)}[matrix]
    r, g, b = np.moveaxis(frame / 255, 2, 0)
    y = red * r + (1 - red - blue) * g + blue * b
    cb, cr = (b - y) / (2 - 2 * blue), (r - y) / (2 - 2 * red)
    top, step = 2**depth - 1, 2 ** (depth - 8)
    if full_range:
        planes = [y * top, cb * top + 128 * step, cr * top + 128 * step]
    else:
        planes = [(16 + 219 * y) * step, (128 + 224 * cb) * step, (128 + 224 * cr) * step]
    return np.rint(planes).clip(0, top).astype(np.uint8 if depth == 8 else np.uint16)


def foreign_video(
    path: Path,
    frames,
    *,
    matrix="bt601",
    full_range=False,
    depth=8,
    tags=None,
    codec="libx264",
    options=None,
    rate=25,
    times=None,
    rotation=None,
    container_options=None,
):
    """A 4:4:4 video as another tool might write it, lossless unless `options` say otherwise.

    `matrix` and `full_range` say how its pixels are made; `tags` what it claims, as attributes of PyAV's codec context
    (default: nothing). `times` are the frames' timestamps in frames, `rotation` is (degrees, mirrored).
    """
    pixel_format = "yuv444p" if depth == 8 else f"yuv444p{depth}le"
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path), "w", container_options=container_options or {}) as container:
        default = {"qp": "0", "preset": "ultrafast"} if codec == "libx264" else {}
        stream = container.add_stream(codec, rate, options or default)
        encoder = stream.codec_context
        encoder.height, encoder.width, encoder.pix_fmt, encoder.thread_count = *frames[0].shape[:2], pixel_format, 1
        for name, value in (tags or {}).items():
            setattr(encoder, name, value)
        if rotation:
            stream.set_display_rotation(*rotation)
        for time, pixels in zip(times or range(len(frames)), frames, strict=True):
            frame = av.VideoFrame(encoder.width, encoder.height, pixel_format)
            for plane, values in zip(frame.planes, ycbcr(pixels, matrix, full_range, depth), strict=True):
                rows = np.frombuffer(plane, values.dtype).reshape(plane.height, -1)
                rows[:, : plane.width] = values
            frame.pts, frame.time_base = time, 1 / Fraction(rate)
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return path


def remux(source, target, earlier_by=0):
    """Copy the stream into another container. Frames moved before time 0 are trimmed by MP4's edit list."""
    with av.open(str(source)) as reader, av.open(str(target), "w") as writer:
        original = reader.streams.video[0]
        stream = writer.add_stream_from_template(original)
        step = round(earlier_by / original.average_rate / original.time_base)
        for packet in reader.demux(original):
            if packet.dts is not None:
                packet.pts, packet.dts, packet.stream = packet.pts - step, packet.dts - step, stream
                writer.mux(packet)
    return target
