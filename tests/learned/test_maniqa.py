"""The network and the cropping are checked apart, since pyiqa takes over a minute for one frame's 20 crops."""

import pytest
import torch

from vsr_shootout.metrics.maniqa import distinct_crops


@pytest.fixture(scope="module")
def pair(make_pair):
    return make_pair("maniqa", {"crops": 1}, {"test_sample": 1})


def test_the_whole_network_matches_pyiqa_and_responds_to_its_input(pair, footage):
    landscape, portrait = footage(240, 321)[1][:1], footage(151, 100)[0][:1]
    ours = torch.cat([pair.ours(landscape), pair.ours(portrait)])
    torch.testing.assert_close(ours, torch.cat([pair.theirs(landscape), pair.theirs(portrait)]), rtol=1e-5, atol=0)
    assert abs(ours[0] / ours[1] - 1) > 1e-3


@pytest.mark.parametrize("size", [(704, 1248), (720, 406), (333, 617), (224, 300), (64, 97), (227, 226), (8, 8)])
def test_all_twenty_crops_are_pooled_as_in_pyiqa(pair, footage, size, monkeypatch):
    from pyiqa.archs.arch_util import uniform_crop

    def cheap_network(crops):
        return crops[:, 0, ::8, 5::8].flatten(1) + 2, crops[:, 1, 3::8, ::8].flatten(1).sigmoid()

    monkeypatch.setattr(pair.driver, "_network", cheap_network)
    monkeypatch.setattr(pair.driver, "_crop_count", 20)
    frames = footage(*size)[1]
    crops = uniform_crop(frames / 127.5 - 1, 224, 20)
    scores, weights = (result.view(2, -1) for result in cheap_network(crops))
    torch.testing.assert_close(pair.ours(frames), (scores * weights).sum(1) / weights.sum(1), rtol=1e-5, atol=0)


def test_the_gpu_branches_give_the_same_score(pair, footage, take_gpu_branches):
    frame = footage(240, 321)[1][:1]
    expected = pair.ours(frame)
    take_gpu_branches(pair, "as_pyiqa")
    torch.testing.assert_close(pair.ours(frame), expected, rtol=1e-5, atol=0)


def test_a_repeated_crop_is_scored_once():
    crops, repeats = distinct_crops(torch.rand(1, 3, 100, 200), 20)
    assert (len(crops), repeats) == (5, [4] * 5)
