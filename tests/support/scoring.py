"""Scoring frames through the engine, as a worker would be asked to."""

import hashlib
import tempfile
from pathlib import Path

import numpy as np
from pydantic import TypeAdapter

from vsr_shootout.config.metrics import MetricEntry
from vsr_shootout.media.write import write_frames
from vsr_shootout.metrics.engine import score_clip


def entry(written, folder=Path("/study")):
    return TypeAdapter(MetricEntry).validate_python(written, context={"folder": folder})


class ScoredClip:
    """A reference and outputs, each a sequence of frames or the path of a video."""

    def __init__(self, folder, reference, outputs, *, name="clip", frames=None, sampled=None, weights=None):
        self.root = Path(tempfile.mkdtemp(dir=folder))
        frames = frames or len(reference)
        self.clip = {
            "name": name,
            "prepared": {"reference": self._footage("reference", reference)},
            "outputs": {method: {"footage": self._footage(method, video)} for method, video in outputs.items()},
            "frames": frames,
            "sampled_frames": sampled or list(range(frames)),
        }
        self.weights = {
            name: {"path": str(path), "sha256": hashlib.sha256(path.read_bytes()).hexdigest()}
            for name, path in (weights or {}).items()
        }

    def _footage(self, name, video):
        if isinstance(video, Path):
            return {"path": str(video), "crop": None}
        write_frames(self.root / name, iter(video))
        return {"path": name, "crop": None}

    def score(self, *metrics, methods=None):
        """Records by (method, metric's name). A metric is a study's entry, or a finished spec."""
        specs = [metric if "loader" in metric else entry(metric).spec() for metric in metrics]
        cells = [{"method": method, "metric": spec} for spec in specs for method in methods or self.clip["outputs"]]
        records = score_clip({"root": str(self.root)}, self.clip, cells, self.weights)
        return {(cell["method"], cell["metric"]["name"]): record for cell, record in zip(cells, records, strict=True)}


def noisy(frames, deviation, seed=0):
    noise = np.random.default_rng(seed).normal(0, deviation, np.shape(frames))
    return (np.asarray(frames) + noise).round().clip(0, 255).astype(np.uint8)


def blurred(frames):
    frames = np.asarray(frames, np.uint16)
    return ((frames + np.roll(frames, 1, -2) + np.roll(frames, 1, -3) + np.roll(frames, -1, -2)) // 4).astype(np.uint8)


def enlarged(frames, scale):
    return np.asarray(frames).repeat(scale, -2).repeat(scale, -3)


def panning(count, height, width):
    """A camera moving over a photograph."""
    from skimage.data import astronaut

    photo = astronaut()
    return np.stack([photo[30 + at % 50 :, 120 + 2 * (at % 70) :][:height, :width] for at in range(count)])
