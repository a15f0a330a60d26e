"""What the engine promises whatever the metric."""

import subprocess
import sys
import threading
import weakref
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
import torch

from support.scoring import blurred, enlarged, entry, noisy, panning
from vsr_shootout import loading
from vsr_shootout.metrics import engine
from vsr_shootout.metrics.scoring import drivers, stream

REFERENCE = panning(7, 100, 112)
OUTPUTS = {"a": blurred(REFERENCE), "b": noisy(REFERENCE, 5), "c": noisy(REFERENCE, 20)}


class Probe:
    """A frame metric that scores the mean level, and tells what was asked of it."""

    precision = "float32"

    def __init__(self, batch=3, refuse=lambda output: None):
        self.batch_pixels, self.refuse = batch * REFERENCE[0].size // 3, refuse
        self.references, self.batches, self.features = 0, [], []

    def reference_features(self, reference):
        assert not any(earlier() is not None for earlier in self.features)
        self.references += len(reference)
        features = reference.clone()
        self.features.append(weakref.ref(features))
        return features

    def score(self, output, features):
        assert output.dtype == torch.uint8 and output.is_contiguous(memory_format=torch.channels_last)
        self.refuse(output)
        self.batches.append(len(output))
        return output.double().mean((1, 2, 3))


@pytest.fixture
def plug(monkeypatch):
    """Makes a spec for a loader given here, in a worker that has loaded nothing."""
    loaders, load = {}, loading.load
    monkeypatch.setattr(drivers, "_loaded", {})
    monkeypatch.setattr(loading, "load", lambda target: loaders.get(target) or load(target))

    def plug(name, loader):
        loaders[name] = loader
        return {**entry("psnr").spec(), "name": name, "id": name, "loader": name}

    return plug


@pytest.fixture
def decoded(monkeypatch):
    """Counts the frames decoded from each video, and the most that were alive at once."""
    counts, alive, read = Counter(), [], stream.read_footage

    def counting(layout, footage, indices):
        for frame in read(layout, footage, indices):
            counts[footage["path"]] += 1
            alive.append(weakref.ref(frame))
            counting.peak = max(counting.peak, sum(frame() is not None for frame in alive))
            yield frame

    counting.counts, counting.peak = counts, 0
    monkeypatch.setattr(stream, "read_footage", counting)
    return counting


def levels(frames):
    return pytest.approx(frames.mean((1, 2, 3)).tolist())


def test_a_cell_is_the_same_to_the_bit_alone_or_in_company(clip, cached_weights, monkeypatch):
    metrics = ["psnr", "psnr_y", "ssim", "ssim_y", "niqe", "lpips", "vmaf", "flicker", "tof"]
    scored = clip(REFERENCE, OUTPUTS, weights=cached_weights, sampled=[0, 2, 3, 6])
    together = scored.score(*metrics)
    assert all(record["value"] > 0 for record in together.values())
    for metric in metrics:
        assert scored.score(metric, methods=["b"])["b", metric] == together["b", metric]
    monkeypatch.setattr(engine, "OUTPUTS_PER_PASS", 2)
    assert scored.score(*reversed(metrics), methods=["c", "a", "b"]) == together


def test_each_frame_is_decoded_once_and_the_reference_described_once(clip, plug, decoded):
    probe = Probe()
    records = clip(REFERENCE, OUTPUTS).score(plug("probe", lambda setup: probe), "psnr", "flicker")
    assert decoded.counts == dict.fromkeys(["reference", *OUTPUTS], 7)
    assert (probe.references, probe.batches) == (7, [3] * 6 + [1] * 3)
    assert records["c", "probe"]["per_frame"] == levels(OUTPUTS["c"])


def test_only_wanted_frames_are_decoded(clip, cached_weights, decoded):
    record = clip(REFERENCE, OUTPUTS, weights=cached_weights, sampled=[1, 5]).score("niqe", methods=["a"])["a", "niqe"]
    assert decoded.counts == {"a": 2}
    assert record["frames"] == record["recipe"]["frames"] == [1, 5]


@pytest.mark.parametrize(("frames", "methods"), [(150, 2), (8, 50)])
def test_few_frames_are_held_however_long_the_clip_or_many_the_methods(clip, plug, decoded, frames, methods):
    reference = panning(frames, 16, 16)
    scored = clip(reference, {"m0": reference})
    scored.clip["outputs"] = {f"m{at}": scored.clip["outputs"]["m0"] for at in range(methods)}
    records = scored.score(plug("probe", lambda setup: Probe(batch=0)), "flicker")
    assert all(record["value"] is not None for record in records.values())
    assert decoded.peak <= 8 * (min(methods, engine.OUTPUTS_PER_PASS) + 1)


def test_a_short_output_fails_only_its_own_cells(clip):
    threads = {thread for thread in threading.enumerate() if "prefetch" in thread.name}
    records = clip(REFERENCE, {**OUTPUTS, "b": OUTPUTS["b"][:5]}).score("psnr", "flicker")
    whole = clip(REFERENCE, OUTPUTS).score("psnr", "flicker")
    for cell, record in records.items():
        assert "ends after 5 frames" in record["error"] if cell[0] == "b" else record == whole[cell]
    assert {thread for thread in threading.enumerate() if "prefetch" in thread.name} <= threads


def test_a_corrupt_reference_spares_metrics_that_do_without_it(clip, cached_weights):
    scored = clip(REFERENCE, OUTPUTS, weights=cached_weights)
    (scored.root / "reference" / "000004.png").write_bytes(b"not a picture")
    for (_, metric), record in scored.score("ssim", "vmaf", "niqe").items():
        assert record["value"] > 0 if metric == "niqe" else "000004.png" in record["error"]


def test_a_metric_that_raises_fails_only_its_own_cells(clip, plug):
    def refuse_b(output):
        if np.array_equal(output[0].permute(1, 2, 0), OUTPUTS["b"][3]):
            raise ValueError("not this one")

    broken, fussy = plug("broken", lambda setup: 1 / 0), plug("fussy", lambda setup: Probe(refuse=refuse_b))
    records = clip(REFERENCE, OUTPUTS).score(broken, fussy, "psnr")
    assert {cell: record["error"] for cell, record in records.items() if "error" in record} == {
        **{(method, "broken"): "ZeroDivisionError: division by zero" for method in OUTPUTS},
        ("b", "fussy"): "ValueError: not this one",
    }
    assert records["c", "fussy"]["per_frame"] == levels(OUTPUTS["c"])


@pytest.mark.parametrize(("fits", "last_batches"), [(3, [3, 3, 1]), (1, [1] * 7), (0, [])])
def test_out_of_memory_evicts_other_models_and_then_shrinks_the_batch(clip, plug, fits, last_batches):
    others = weakref.WeakSet()

    def other(setup):
        others.add(model := Probe())
        return model

    def refuse(output):
        if others or len(output) > fits:
            raise torch.cuda.OutOfMemoryError("CUDA out of memory")

    large = Probe(refuse=refuse)
    records = clip(REFERENCE, OUTPUTS).score(plug("large", lambda setup: large), plug("other", other), methods=["a"])
    assert large.batches == last_batches
    assert records["a", "other"]["per_frame"] == levels(OUTPUTS["a"])
    if fits:
        assert records["a", "large"]["per_frame"] == levels(OUTPUTS["a"])
    else:
        assert "ran out of memory" in records["a", "large"]["error"]


def test_lpips_and_dslpips_share_one_model_across_clips(clip, cached_weights, plug, capsys):
    source = REFERENCE[:1]
    first = clip(source, {"a": noisy(source, 9)}, weights=cached_weights).score("lpips")["a", "lpips"]
    second = clip(source, {"a": enlarged(noisy(source, 9), 2)}, weights=cached_weights).score("dslpips")["a", "dslpips"]
    assert second["value"] == pytest.approx(first["value"], rel=1e-5)
    assert capsys.readouterr().out.count("Loading") == 1


def test_the_recipe_holds_what_decides_the_value(clip, cached_weights):
    scored = clip(REFERENCE[:1], {"a": OUTPUTS["a"][:1]}, weights=cached_weights)
    recipe, spec = scored.score("lpips")["a", "lpips"]["recipe"], entry("lpips").spec()
    assert all(recipe[key] == spec[key] for key in ("definition", "version", "options"))
    assert recipe["weights"] == {name: scored.weights[name]["sha256"] for name in ("alexnet", "lpips_alex")}
    assert torch.__version__.startswith(recipe["libraries"]["torch"])
    assert recipe["precision"] and recipe["frames"] == [0]


def test_only_the_libraries_that_a_metric_needs_are_imported(tmp_path):
    script = f"""
import sys
from support.scoring import ScoredClip, noisy, np
frames = noisy(np.full((6, 72, 72, 3), 99), 30)
clip = ScoredClip({str(tmp_path)!r}, frames, {{"a": noisy(frames, 3)}})
own = dict(name="own", type="function", function="numpy:mean", higher_is_better=True, reference=False)
assert all(record["value"] for record in clip.score("vmaf", "tof", "flicker", own).values())
assert "torch" not in sys.modules
assert all(record["value"] for record in clip.score("psnr", "ssim").values())
assert "pyiqa" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parents[1], check=True)
