"""What honest upscalers and encoders do to a clip. None of it puts frames out of step, place or colour."""

import numpy as np
from scipy import ndimage

from vsr_shootout.media import encodings
from vsr_shootout.media.read import read_frames
from vsr_shootout.media.resize import resize
from vsr_shootout.media.write import write_video


def as_bytes(frame):
    return np.rint(frame).clip(0, 255).astype(np.uint8)


def enlarged(frames, scale=2, filter="bicubic"):
    return [resize(frame, [side * scale for side in frame.shape[:2]], filter) for frame in frames]


def compressed(frames, crf, folder):
    """After x264 with its usual B frames."""
    encoding = encodings.Encoding("libx264", "yuv420p", {"crf": str(crf), "preset": "veryfast", "threads": "1"})
    write_video(folder / "compressed.mp4", frames, 25, encoding)
    return list(read_frames(folder / "compressed.mp4"))


def repainted(frames, seed=0):
    """As a generative method might: edges wander, texture is invented afresh in each frame, and the tone drifts."""
    random = np.random.default_rng(seed)
    size = frames[0].shape[:2]

    def field(grain):
        noise = random.integers(0, 256, (size[0] // grain + 2, size[1] // grain + 2, 1), np.uint8)
        return (resize(noise, size, "bicubic").astype(np.float32) - 127.5) / 127.5

    rows, columns = np.indices(size)
    lasting = 8 * field(3) + 5 * field(48)
    painted = []
    for frame in frames:
        moved_rows = np.rint(rows + 1.5 * field(12)[..., 0]).astype(int).clip(0, size[0] - 1)
        moved_columns = np.rint(columns + 1.5 * field(12)[..., 0]).astype(int).clip(0, size[1] - 1)
        toned = (frame[moved_rows, moved_columns] - np.float32(120)) * random.uniform(1.02, 1.07) + [123, 120, 118]
        painted.append(as_bytes(toned + lasting + 16 * field(2) + 4 * field(6)))
    return painted


def ghosted(frames, memory=0.5):
    """As a recurrent method that keeps too much of its last frame."""
    state, trail = frames[0].astype(np.float32), []
    for frame in frames:
        state = memory * state + (1 - memory) * frame
        trail.append(as_bytes(state))
    return trail


def shifted(frames, down, right):
    return [ndimage.shift(frame, (down, right, 0), order=1, mode="nearest") for frame in frames]
