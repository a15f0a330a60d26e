"""The demo's clips: a camera moves over photographs that ship with scikit-image.

Astronaut, rocket and deep field: NASA and SpaceX, public domain. Coffee (Rachel Michetti) and cat (Stefan van der
Walt): CC0. Motorcycle: the Middlebury 2014 stereo benchmark, by Scharstein and others.
"""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from skimage import data, transform

from vsr_shootout import atomic
from vsr_shootout.media import encodings
from vsr_shootout.media.resize import resize
from vsr_shootout.media.write import write_frames, write_video

FRAMES = 5
FPS = 24.0


class Shot(NamedTuple):
    photograph: Callable[[], np.ndarray]
    size: tuple[int, int]  # height, width
    centre: tuple[float, float]  # x, y in the photograph, halfway through the clip
    magnification: float  # pixels of the photograph per pixel of the clip
    pan: tuple[float, float]  # x, y, in pixels of the photograph per frame
    zoom: float = 0.0  # relative change of magnification per frame
    roll: float = 0.0  # degrees per frame


SHOTS = {
    "astronaut": Shot(data.astronaut, (224, 160), (230, 230), 1.7, (3.0, 1.0), zoom=-0.006),
    "cat": Shot(data.chelsea, (160, 224), (225, 150), 1.55, (-2.5, 0.7), roll=0.3),
    "coffee": Shot(data.coffee, (160, 224), (300, 200), 1.95, (1.0, -1.5), zoom=0.01),
    "deep_field": Shot(data.hubble_deep_field, (160, 224), (500, 430), 2.3, (2.0, 2.0), roll=-0.6),
    "motorcycle": Shot(lambda: data.stereo_motorcycle()[0], (160, 224), (380, 250), 2.3, (6.5, 0.0)),
    "rocket": Shot(data.rocket, (224, 160), (320, 220), 1.55, (0.5, -3.5), zoom=0.004),
}


def make_demo_clips(folder: Path) -> None:
    """Write each shot to `ground_truth/` as PNG frames, and played backwards at 3/4 size to `source/` as video.

    Clips that are already there are left alone, so a second demo has nothing to redo.
    """
    for name, shot in SHOTS.items():
        truth, source = folder / "ground_truth" / name, folder / "source" / f"{name}.mp4"
        if truth.exists() and source.exists():
            continue
        frames = list(_film(shot))
        with atomic.replacing(truth) as partial:
            write_frames(partial, frames)
        smaller = [resize(frame, [side * 3 // 4 for side in shot.size], "lanczos") for frame in reversed(frames)]
        with atomic.replacing(source) as partial:
            write_video(partial, smaller, FPS, encodings.DELIVERY)


def _film(shot: Shot) -> Iterator[np.ndarray]:
    photograph = shot.photograph()
    # Filmed at twice the size and then reduced, since a warp does not antialias.
    height, width = (2 * side for side in shot.size)
    from_centre = transform.SimilarityTransform(translation=(-width / 2, -height / 2))
    for time in np.arange(FRAMES) - (FRAMES - 1) / 2:
        camera = transform.SimilarityTransform(
            scale=shot.magnification / 2 * (1 + shot.zoom) ** time,
            rotation=np.radians(shot.roll * time),
            translation=np.add(shot.centre, np.multiply(shot.pan, time)),
        )
        seen = transform.warp(
            photograph, from_centre + camera, output_shape=(height, width), order=3, mode="reflect", preserve_range=True
        )
        yield resize(np.rint(seen).astype(np.uint8), shot.size, "lanczos")
