"""DOVER against the official code. Its released weights are not needed: both sides get the same random ones."""

import subprocess
import sys
import zlib

import numpy as np
import pytest
import torch
import yaml

from support.scoring import ScoredClip, panning
from vsr_shootout import checkouts
from vsr_shootout.media.encodings import LOSSLESS
from vsr_shootout.media.read import read_frames
from vsr_shootout.media.write import write_video
from vsr_shootout.metrics import dover
from vsr_shootout.metrics.dover_views import Views, sampled_frames

# Runs the checkout's own script, seeded, without its download, and with the aesthetic view as it was in training.
OFFICIAL = """
import functools, runpy, sys, numpy, torch, torchvision
seed, repo, *sys.argv[1:] = sys.argv[1:]
sys.path.insert(0, repo)
import dover.datasets, dover.models.evaluator as evaluator
backbone, decompose = evaluator.convnext_3d_tiny, dover.datasets.spatial_temporal_view_decomposition
evaluator.convnext_3d_tiny = lambda pretrained: backbone(pretrained=False)
torchvision.transforms.Resize = functools.partial(torchvision.transforms.Resize, antialias=False)
def seeded(*arguments):
    torch.manual_seed(int(seed)), numpy.random.seed(int(seed))
    return decompose(*arguments)
dover.datasets.spatial_temporal_view_decomposition = seeded
script = runpy.run_path(repo + "/evaluate_one_video.py", run_name="__main__")
print("scores", script["fuse_results"](script["results"]), *script["results"])
"""


def encoded(folder, count, height, width):
    """In RGB, so that both sides get the same pixels: decord converts 4:2:0 more roughly than we do."""
    write_video(folder / "video.mkv", iter(panning(count, height, width)), 25, LOSSLESS)
    return folder / "video.mkv"


def test_a_short_clips_aesthetic_samples_are_spread_over_it():
    assert sorted(set(sampled_frames(29, 0)[1].ravel())) == list(range(29))


@pytest.mark.parametrize(("count", "height", "width"), [(33, 300, 250), (230, 96, 130), (100, 226, 240)])
def test_views_are_the_official_ones(dover_repo, tmp_path, monkeypatch, count, height, width):
    pytest.importorskip("decord")
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.syspath_prepend(dover_repo)
    from dover.datasets import dover_datasets as official
    from torchvision.transforms import Resize

    monkeypatch.setattr(official, "get_resize_function", lambda *_: Resize((224, 224), antialias=False))
    video = encoded(tmp_path, count, height, width)
    types = yaml.safe_load((dover_repo / "dover.yml").read_bytes())["data"]["val-l1080p"]["args"]["sample_types"]
    samplers = {
        "technical": official.UnifiedFrameSampler(32, 3, 2),
        "aesthetic": official.UnifiedFrameSampler(1, 32, 2, 1),
    }
    torch.manual_seed(7), np.random.seed(7)
    expected, _ = official.spatial_temporal_view_decomposition(str(video), types, samplers)
    views = Views(count, 7)
    for index, frame in enumerate(read_frames(video)):
        views.add(index, frame)
    for name, view in expected.items():
        error = np.abs(getattr(views, name).reshape(-1, 224, 224, 3) - view.permute(1, 2, 3, 0).float().numpy())
        assert error.max() <= 1 and error.mean() < 0.02, name


@pytest.fixture(scope="module")
def random_weights(dover_repo, tmp_path_factory):
    torch.manual_seed(0)
    state = dover.official_network(dover_repo).state_dict()
    # As initialised, these would all but switch their blocks off.
    state |= {key: torch.rand_like(value) * 0.3 for key, value in state.items() if key.endswith("gamma")}
    path = tmp_path_factory.mktemp("dover") / "random.pth"
    torch.save(state, path)
    return path


def test_scores_are_those_of_the_official_script(dover_repo, random_weights, tmp_path):
    pytest.importorskip("decord")
    video = encoded(tmp_path, 100, 260, 250)
    options = yaml.safe_load((dover_repo / "dover.yml").read_bytes()) | {"test_load_path": str(random_weights)}
    (tmp_path / "options.yml").write_text(yaml.safe_dump(options, sort_keys=False))
    arguments = [zlib.crc32(b"clip"), dover_repo, "-o", "options.yml", "-v", video, "-d", "cpu", "-f"]
    printed = subprocess.check_output([sys.executable, "-Bc", OFFICIAL, *map(str, arguments)], cwd=tmp_path, text=True)
    expected = [float(number) for number in printed.rpartition("scores")[2].split()]

    scored = ScoredClip(tmp_path, video, {"a": video}, frames=100, weights={"dover": random_weights})
    record = scored.score({"name": "dover", "repo": dover_repo})["a", "dover"]
    print(record["value"], record["parts"], expected)
    assert [record["value"], *record["parts"].values()] == pytest.approx(expected, rel=1e-4)
    assert list(record["parts"]) == ["technical", "aesthetic"]
    assert record["recipe"]["revision"] == checkouts.revision(dover_repo)


def test_one_output_gets_one_score_whatever_its_name(dover_repo, random_weights, clip, monkeypatch):
    # What is random lies in the views; the network is checked above, and takes 20 s an output.
    def brightness(self, views):
        return {"technical": views.technical.mean() / 999, "aesthetic": views.aesthetic.mean() / 999}

    monkeypatch.setattr(dover.Dover, "heads", brightness)
    frames = panning(9, 260, 250)

    def score(name, outputs):
        scored = clip(frames, outputs, name=name, weights={"dover": random_weights})
        return list(scored.score({"name": "dover", "repo": dover_repo}).values())

    first, dim, second = score("clip", {"a": frames, "dim": frames // 2, "b": frames})
    assert first == second == score("clip", {"c": frames})[0]
    assert dim["value"] != first["value"] != score("another clip", {"a": frames})[0]["value"]
    assert [note["code"] for note in first["notes"]] == ["short_for_dover"]
