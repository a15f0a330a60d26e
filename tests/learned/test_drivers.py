"""What holds for every learned metric. MANIQA is too costly for this, and has a file of its own."""

import pytest
import torch

from vsr_shootout.metrics import layers
from vsr_shootout.metrics.precision import FLOAT32

SMALLEST_SIDE = {"lpips": 31, "lpips_vgg": 16, "dists": 1, "clipiqa": 31, "musiq": 1}


@pytest.fixture(scope="module", params=SMALLEST_SIDE)
def pair(request, make_pair):
    return make_pair(request.param)


@pytest.mark.parametrize("size", [(64, 128), (136, 72), (67, 101)], ids=["landscape", "portrait", "odd"])
def test_matches_pyiqa_on_real_frames(pair, footage, size):
    output, reference = footage(*size)
    expected = pair.theirs(output, reference)
    # MUSIQ's random weights spread its scores less than real ones, so it is held tighter.
    torch.testing.assert_close(
        pair.ours(output, reference), expected, rtol=1e-5 if pair.name == "musiq" else 1e-4, atol=0
    )
    assert abs(expected[0] / expected[1] - 1) > 1e-3


def test_a_score_depends_on_its_frames_alone_and_alters_nothing(pair, footage):
    output, reference = footage(32, 96)
    floats = [frames[1:] / 255 for frames in (output, reference)]
    originals = [frames.clone() for frames in floats]
    with torch.inference_mode():
        features = pair.driver.reference_features(floats[1])
        first, again = (pair.driver.score(floats[0], features) for _ in range(2))
    assert first == again
    assert all(map(torch.equal, floats, originals))
    torch.testing.assert_close(first, pair.ours(output, reference)[1:], rtol=2e-5, atol=0)


def test_the_smallest_frames_match_and_smaller_ones_give_nan(pair, footage):
    side = SMALLEST_SIDE[pair.name]
    frames = [frames[:1] for frames in footage(side, 40)]
    torch.testing.assert_close(pair.ours(*frames), pair.theirs(*frames), rtol=1e-4, atol=2e-7)
    if pair.name != "dists":
        scores = pair.ours(*(footage(side - 1, 40) if side > 1 else footage(1, 500)))
        assert scores.isnan().tolist() == [True, True]
        assert pair.driver.undefined_when


def test_flat_frames_match(pair):
    black, grey = (torch.full((1, 3, 32, 96), level, dtype=torch.uint8) for level in (0, 128))
    torch.testing.assert_close(pair.ours(black, grey), pair.theirs(black, grey), rtol=1e-4, atol=0)
    if pair.facts.needs_reference:
        assert pair.ours(grey, grey).item() == pytest.approx(0, abs=1e-10)


@pytest.mark.parametrize("precision", ["as_pyiqa", "split"])
def test_the_gpu_branches_give_the_same_scores(pair, footage, take_gpu_branches, precision):
    frames = footage(33, 128)
    expected = pair.ours(*frames)
    take_gpu_branches(pair, precision)
    torch.testing.assert_close(pair.ours(*frames), expected, rtol=1e-4, atol=0)


def test_musiq_matches_on_a_frame_that_it_reduces_with_either_kind_of_product(make_pair, footage, monkeypatch):
    pair, frame = make_pair("musiq"), footage(523, 777)[1][:1]
    expected = pair.theirs(frame)
    for has_avx512 in (False, True):
        monkeypatch.setattr(layers, "_HAS_AVX512", has_avx512)
        torch.testing.assert_close(pair.ours(frame), expected, rtol=1e-5, atol=0)


@pytest.mark.parametrize("has_avx512", [False, True])
@pytest.mark.parametrize("batch", [1, 3])
def test_either_kind_of_row_product_equals_float64(monkeypatch, has_avx512, batch):
    monkeypatch.setattr(layers, "_HAS_AVX512", has_avx512)
    torch.manual_seed(0)
    left, right = torch.randn(batch, 70, 33), torch.randn(batch, 33, 50).mT
    products = layers.row_products(left, right, FLOAT32)
    torch.testing.assert_close(products.double(), left.double() @ right.double().mT, rtol=0, atol=1e-4)
