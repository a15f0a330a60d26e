"""DOVER: the official network, from the user's checkout, on our streamed views."""

import importlib
import sys
import zlib
from pathlib import Path
from types import ModuleType
from unittest.mock import patch

import numpy as np
import torch
import yaml

from vsr_shootout import checkouts
from vsr_shootout.errors import ShootoutError
from vsr_shootout.metrics.contract import Measurement, Setup, Video
from vsr_shootout.metrics.dover_views import CLIP_LENGTH, Views, sampled_frames
from vsr_shootout.metrics.precision import choose_precision
from vsr_shootout.records.clips import Finding
from vsr_shootout.weights.state import load_state

_PIXEL_MEAN, _PIXEL_STD = (123.675, 116.28, 103.53), (58.395, 57.12, 57.375)
# Each head's mean, deviation and weight in the official fusion.
_FUSION = {"technical": (0.1107, 0.07355, 0.6104), "aesthetic": (-0.08285, 0.03774, 0.3896)}


class Dover:
    threaded = True

    def __init__(self, setup: Setup) -> None:
        repo = Path(setup.options["repo"])
        self.device, self.seed = setup.device, setup.options["seed"]
        self.arithmetic = choose_precision(setup)
        self.precision = self.arithmetic.description
        self.recipe = {"revision": checkouts.revision(repo)}
        self.network = official_network(repo)
        try:
            self.network.load_state_dict(load_state(setup.weights["dover"]))
        except RuntimeError as error:
            raise ShootoutError(
                f"{setup.weights['dover']} does not fit the network of {repo / 'dover.yml'}. "
                "Use DOVER.pth of release v0.1.0, with an unchanged checkout."
            ) from error
        self.network.to(setup.device)

    def clip_seed(self, video: Video) -> int:
        return zlib.crc32(video.name.encode(errors="surrogateescape"), self.seed)

    def wanted_frames(self, video: Video) -> list[int]:
        return np.union1d(*sampled_frames(len(video.frames), self.clip_seed(video))).tolist()

    def reference_features(self, previous: np.ndarray | None, reference: np.ndarray) -> None:
        return None

    def scorer(self, video: Video) -> "_Scorer":
        return _Scorer(self, video)

    @torch.inference_mode()
    def heads(self, views: Views) -> dict[str, float]:
        mean, std = (torch.tensor(values, device=self.device) for values in (_PIXEL_MEAN, _PIXEL_STD))
        clips = {
            name: ((torch.from_numpy(view).to(self.device) - mean) / std).permute(0, 4, 1, 2, 3)
            for name, view in (("technical", views.technical), ("aesthetic", views.aesthetic))
        }
        with self.arithmetic.applied():
            return {name: scores.mean().item() for name, scores in zip(clips, self.network(clips), strict=True)}


class _Scorer:
    def __init__(self, dover: Dover, video: Video) -> None:
        self.dover, self.video = dover, video
        self.views = Views(len(video.frames), dover.clip_seed(video))

    def add(self, index: int, output: np.ndarray, features: None) -> None:
        self.views.add(index, output)

    def finish(self) -> Measurement:
        parts = self.dover.heads(self.views)
        fused = sum((parts[name] - mean) / deviation * weight for name, (mean, deviation, weight) in _FUSION.items())
        notes: list[Finding] = []
        if (count := len(self.video.frames)) < CLIP_LENGTH:
            message = (
                f"With {count} frames, fewer than {CLIP_LENGTH}, DOVER's own sampler would show its aesthetic head "
                "the first frame alone. The samples were spread over the clip instead."
            )
            notes.append({"severity": "note", "code": "short_for_dover", "message": message})
        overall = torch.tensor(fused, dtype=torch.float64).sigmoid().item()
        return Measurement(self.dover.wanted_frames(self.video), value=overall, parts=parts, notes=notes)


def official_network(repo: Path) -> torch.nn.Module:
    """The checkout's network, without weights."""
    # The package's own __init__ would import video readers that we have no use for.
    package = ModuleType(f"_dover_{zlib.crc32(bytes(repo)):x}")
    package.__path__ = [str(repo / "dover")]
    sys.modules.setdefault(package.__name__, package)
    with patch.object(sys, "dont_write_bytecode", True):
        evaluator = importlib.import_module(f"{package.__name__}.models.evaluator")
    arguments = yaml.safe_load((repo / "dover.yml").read_bytes())["model"]["args"]
    backbone = evaluator.convnext_3d_tiny
    # It would download ImageNet weights, all of which the checkpoint replaces.
    with patch.object(evaluator, "convnext_3d_tiny", lambda pretrained: backbone(pretrained=False)):
        return evaluator.DOVER(**arguments)


load = Dover
