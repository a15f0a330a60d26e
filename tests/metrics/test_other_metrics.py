"""The downscale wrapper, pyiqa's metrics by name, and a user's function."""

import sys

import numpy as np
import pytest
import torch
from skimage.metrics import peak_signal_noise_ratio
from skimage.transform import downscale_local_mean

from support.scoring import enlarged, noisy, panning
from support.standin_weights import plain_pyiqa

SOURCE = panning(4, 45, 60)


def as_tensor(frame):
    return torch.from_numpy(frame).permute(2, 0, 1)[None] / 255


def downscaled(metric):
    return {"name": "ds", "type": "downscaled", "metric": metric}


@pytest.fixture
def function(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "dont_write_bytecode", False)

    def write(code, **more):
        (tmp_path / "own.py").write_text(f"import numpy as np\n{code}\n")
        target = f"{tmp_path}/own.py:own"
        return {"name": "own", "type": "function", "function": target, "higher_is_better": True, **more}

    return write


def test_dslpips_is_pyiqas_lpips_after_an_area_downscale_on_every_frame(clip, cached_weights):
    output = noisy(enlarged(SOURCE, 2), 20)
    record = clip(SOURCE, {"a": output}, weights=cached_weights, sampled=[1]).score("dslpips")["a", "dslpips"]
    plain = plain_pyiqa("lpips", cached_weights)
    expected = [
        plain(torch.nn.functional.interpolate(as_tensor(large), (45, 60), mode="area"), as_tensor(small)).item()
        for large, small in zip(output, SOURCE, strict=True)
    ]
    assert record["per_frame"] == pytest.approx(expected, rel=1e-4)


def test_the_downscale_wraps_frame_and_array_metrics(clip, function):
    output = noisy(enlarged(SOURCE, 3), 20)
    small, scored = downscale_local_mean(output, (1, 3, 3, 1)), clip(SOURCE, {"a": output})
    expected = [peak_signal_noise_ratio(*pair, data_range=255) for pair in zip(SOURCE * 1.0, small, strict=True)]
    assert scored.score(downscaled("psnr"))["a", "ds"]["per_frame"] == pytest.approx(expected, rel=1e-5)
    error = function("def own(output, reference): return np.abs(output.astype(int) - reference).mean()")
    assert scored.score(downscaled(error))["a", "ds"]["value"] == pytest.approx(np.abs(small.round() - SOURCE).mean())


@pytest.mark.parametrize(("name", "options"), [("gmsd", {}), ("psnry", {"crop_border": 8}), ("entropy", {})])
def test_a_pyiqa_metric_runs_by_name_with_its_options(clip, name, options):
    import pyiqa

    output, plain = noisy(SOURCE, 9), pyiqa.create_metric(name, device="cpu", **options)
    record = clip(SOURCE, {"a": output}).score({"name": name, "options": options})["a", name]
    expected = [plain(*map(as_tensor, pair)).item() for pair in zip(output, SOURCE, strict=True)]
    assert record["per_frame"] == pytest.approx(expected, rel=1e-5)


def test_a_random_pyiqa_metric_gives_one_output_one_score(clip):
    output = noisy(SOURCE[:1], 9)
    records = clip(SOURCE[:1], {"a": output, "b": output}).score(
        {"name": "msswd", "options": {"pretrained": False, "resize_input": False}}
    )
    assert records["a", "msswd"]["value"] == records["b", "msswd"]["value"] > 0


def test_a_wrong_pyiqa_option_is_named(clip):
    record = clip(SOURCE, {"a": SOURCE}).score({"name": "gmsd", "options": {"colour": 1}})["a", "gmsd"]
    assert "colour" in record["error"] and "`options`" in record["error"]


def test_a_function_gets_sampled_frames_and_its_options(clip, function):
    own = function("def own(output, gain): return output.mean() * gain", reference=False, options={"gain": 2})
    record = clip(SOURCE, {"a": SOURCE // 2}, sampled=[0, 3]).score(own)["a", "own"]
    assert record["frames"] == [0, 3]
    assert record["per_frame"] == pytest.approx((SOURCE // 2)[[0, 3]].mean((1, 2, 3)) * 2)


def test_a_function_imports_its_neighbours_and_leaves_their_folder_clean(clip, function, tmp_path):
    (tmp_path / "neighbour_of_own.py").write_text("ANSWER = 42")
    own = function("from neighbour_of_own import ANSWER\ndef own(output, reference): return ANSWER")
    assert clip(SOURCE, {"a": SOURCE}).score(own)["a", "own"]["value"] == 42
    assert not (tmp_path / "__pycache__").exists()


def test_a_function_that_scribbles_on_its_frames_harms_no_other_metric(clip, function):
    own = function("def own(output, reference):\n output[:] = reference[:] = 0")
    scored = clip(SOURCE, {"a": noisy(SOURCE, 9)})
    records = scored.score(own, "psnr")
    assert records["a", "psnr"] == scored.score("psnr")["a", "psnr"]
    assert records["a", "own"]["value"] is None
    assert "4 of 4 frames: the function gave None" in records["a", "own"]["notes"][0]["message"]


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("def own(a, b): return a", "must return one number"),
        ("def own(a, b): raise KeyError('oops')", "KeyError: 'oops'"),
        ("def other(a, b): pass", "Could not load"),
        ("import not_installed", "not_installed"),
    ],
)
def test_a_broken_function_says_what_is_wrong(clip, function, code, message):
    assert message in clip(SOURCE, {"a": SOURCE}).score(function(code))["a", "own"]["error"]
