"""PSNR and SSIM against scikit-image, and NIQE against pyiqa."""

import json

import numpy as np
import pytest
import torch
from skimage.color import rgb2ycbcr
from skimage.metrics import peak_signal_noise_ratio, structural_similarity

from support.scoring import blurred, noisy, panning
from support.standin_weights import plain_pyiqa

CLASSICAL = ("psnr", "psnr_y", "ssim", "ssim_y")
SHAPES = ("landscape", "portrait", "odd")


def by_scikit_image(metric, reference, output):
    pair = [
        rgb2ycbcr(frame)[..., :1] if metric.endswith("_y") else frame.astype(float) for frame in (reference, output)
    ]
    if metric.startswith("psnr"):
        return peak_signal_noise_ratio(*pair, data_range=255)
    return structural_similarity(
        *pair, data_range=255, channel_axis=2, gaussian_weights=True, sigma=1.5, use_sample_covariance=False
    )


def assert_as_scikit_image(clip, reference, outputs):
    for (method, metric), record in clip(reference, outputs).score(*CLASSICAL).items():
        expected = [by_scikit_image(metric, *pair) for pair in zip(reference, outputs[method], strict=True)]
        assert record["per_frame"] == pytest.approx(expected, rel=1e-5), (method, metric)
        assert record["value"] == pytest.approx(np.mean(expected), rel=1e-5)


@pytest.mark.parametrize("shape", SHAPES)
def test_real_frames_score_as_in_scikit_image(clip, real_frames, shape):
    reference = real_frames[shape][None]
    assert_as_scikit_image(clip, reference, {"blurred": blurred(reference), "noisy": noisy(reference, 25)})


def test_frames_that_strain_float32_score_as_in_scikit_image(clip):
    white, split = np.full((2, 40, 52, 3), 254, np.uint8)
    split[:, :26] = 2
    reference = np.stack([white, split, white])
    assert_as_scikit_image(clip, reference, {"grain": noisy(reference, 1), "dim": reference // 3})


def test_ssim_is_not_clamped(clip):
    reference = noisy(np.full((1, 32, 32, 3), 128), 40)
    assert clip(reference, {"a": 255 - reference}).score("ssim")["a", "ssim"]["value"] < -0.9


def test_y_is_studio_range(clip):
    grey = np.full((1, 16, 16, 3), 100, np.uint8)
    records = clip(grey, {"a": grey + 10}).score("psnr", "psnr_y")
    assert [record["value"] for record in records.values()] == pytest.approx([28.1308, 29.4527], abs=1e-4)


def test_identical_frames_are_capped_and_counted(clip):
    reference = panning(3, 24, 24)
    records = clip(reference, {"a": [reference[0], noisy(reference[1], 3), reference[2]]}).score(*CLASSICAL)
    json.dumps(list(records.values()), allow_nan=False)
    for metric in ("psnr", "psnr_y"):
        assert records["a", metric]["per_frame"][::2] == [100, 100]
        assert "100 on 2 of 3 frames" in records["a", metric]["notes"][0]["message"]
    assert records["a", "ssim"]["per_frame"][::2] == [1, 1]


@pytest.mark.parametrize(("metric", "side"), [("ssim", 11), ("niqe", 96), ("vmaf", 69), ("tof", 48)])
def test_frames_too_small_are_undefined_with_the_reason(clip, cached_weights, metric, side):
    def score(height):
        reference = panning(6, height, 100)
        return clip(reference, {"a": noisy(reference, 3)}, weights=cached_weights).score(metric)["a", metric]

    assert score(side)["value"] > 0
    small = score(side - 1)
    assert small["value"] is None
    assert f"at least {side}x{side}, and these are 100x{side - 1}" in small["notes"][0]["message"]


@pytest.mark.parametrize("shape", SHAPES)
def test_niqe_scores_as_in_pyiqa(clip, real_frames, cached_weights, shape):
    frame = real_frames[shape]
    letterboxed, burnt = frame.copy(), frame.copy()
    letterboxed[:110], burnt[:, :150] = 0, 235
    frames = [frame, blurred(blurred(frame)), frame // 32 * 32, letterboxed, burnt]
    plain = plain_pyiqa("niqe", cached_weights)
    expected = [plain(torch.from_numpy(frame).permute(2, 0, 1)[None] / 255).item() for frame in frames]
    record = clip(frames, {"a": frames}, weights=cached_weights).score("niqe")["a", "niqe"]
    assert record["per_frame"] == pytest.approx(expected, rel=1e-4)


def test_niqe_is_undefined_on_flat_frames_only(clip, cached_weights):
    frames = panning(4, 200, 200)
    frames[0], frames[1], frames[2] = 0, 128, 255
    record = clip(frames, {"a": frames}, weights=cached_weights).score("niqe")["a", "niqe"]
    assert record["per_frame"] == [None, None, None, record["value"]]
    assert record["value"] > 0
    assert "3 of 4 frames" in record["notes"][0]["message"]
