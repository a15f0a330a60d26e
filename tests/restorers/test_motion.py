from dataclasses import replace
from itertools import pairwise

import av
import numpy as np
import pytest
import torch

from vsr_shootout.media import encodings, motion, motion_stream
from vsr_shootout.media.read import read_frames
from vsr_shootout.restorers.cdavsr.priors import Priors, warp


def priors_of(path, residual="magnitude", motion_precision="quarter_pel"):
    priors = Priors({"residual": residual, "motion": motion_precision})
    return [priors(*map(torch.from_numpy, frame)) for frame in motion.read_coded(path)]


@pytest.mark.parametrize(("name", "window"), [("portrait.mp4", (200, 0, 250, 406)), ("bikes.mp4", (0, 0, 272, 636))])
def test_vectors_align_real_footage_better_than_any_other_convention(footage, name, window):
    frames = priors_of(footage(12, window, name))

    def error(convention):
        pairs = pairwise(frames)
        errors = [(warp(old.picture, convention(new.motion), "bilinear") - new.picture).abs() for old, new in pairs]
        return torch.stack(errors).mean()

    wrong = [
        lambda mv: mv * 0,
        lambda mv: -mv,
        lambda mv: mv * 2,
        lambda mv: mv / 2,
        lambda mv: mv.flip(1),
        lambda mv: mv * torch.tensor([1, -1]).view(2, 1, 1),
        lambda mv: mv * torch.tensor([-1, 1]).view(2, 1, 1),
    ]
    assert error(lambda mv: mv) < 0.9 * min(map(error, wrong))


def test_a_known_pan_gives_its_own_vector(video):
    vectors = priors_of(video(4, (62, 90)))[2].motion[0].flatten(1)
    assert vectors.median(dim=1).values.tolist() == [1, 0]


def test_cells_and_luma_equal_a_plain_reading_of_the_stream(footage):
    path = footage(4, (200, 0, 122, 406), "portrait.mp4")
    with av.open(path) as container:
        container.streams.video[0].codec_context.options = {"flags2": "+export_mvs"}
        for frame, ours, rgb in zip(container.decode(video=0), motion.read_coded(path), read_frames(path), strict=True):
            dense = np.zeros((2, 128, 416))
            for block in frame.side_data.get("MOTION_VECTORS") or []:
                top, left = block.dst_y - block.h // 2, block.dst_x - block.w // 2
                dense[0, top : top + block.h, left : left + block.w] = block.motion_x / 4
                dense[1, top : top + block.h, left : left + block.w] = block.motion_y / 4
            assert np.array_equal(ours.cells.repeat(8, 1).repeat(8, 2), dense)
            assert np.array_equal(ours.luma, frame.to_ndarray()[:122])
            assert np.array_equal(ours.rgb, rgb)
    assert dense.any()


def test_conventions_of_residual_and_motion(footage):
    path = footage(3, (100, 200, 96, 128))
    magnitude, signed, zero = (priors_of(path, name)[2] for name in ("magnitude", "signed", "zero"))
    before, after = (frame.luma.astype(float) for frame in list(motion.read_coded(path))[1:])
    assert 0 < magnitude.residual.mean() * 255 < np.abs(after - before).mean()
    assert signed.residual.min() < 0 and torch.equal(signed.residual.abs(), magnitude.residual)
    assert not zero.residual.any()
    whole = priors_of(path, motion_precision="whole_pel")[2].motion
    assert magnitude.motion.frac().any() and torch.equal(whole, magnitude.motion.trunc())


def x264(change, **fields):
    lq = encodings.lq(23)
    return replace(lq, options=lq.options | {"x264-params": f"{lq.options['x264-params']}:{change}"}, **fields)


@pytest.mark.parametrize(
    ("encoding", "name", "reason"),
    [
        (encodings.lq(23), "a.mp4", None),
        (encodings.lq(0), "a.mkv", None),
        (x264("cabac=0:8x8dct=0"), "baseline.ts", None),
        (x264("ref=3"), "a.mp4", "3 reference frames"),
        (x264("ref=2", pixel_format="yuv444p"), "a.ts", "2 reference frames"),
        (x264("bframes=2:b-adapt=0"), "a.mp4", "type B at index 1"),
        (x264("keyint=10"), "a.mp4", "type I at index 10"),
        (x264("keyint=250"), "a.mp4", "type P at index 25"),
        (x264("ref=1", pixel_format="yuv420p10le"), "a.mp4", "8-bit"),
        (encodings.Encoding("mpeg4", "yuv420p", {}), "a.mp4", "is mpeg4"),
    ],
)
def test_only_streams_whose_vectors_point_one_frame_back_are_fit(video, tmp_path, encoding, name, reason):
    path = video(27, (32, 48), encoding, name)
    if reason is None:
        assert motion_stream.unfit(path) is None
        return
    assert reason in motion_stream.unfit(path)
    motion_stream.reencode(path, tmp_path / "again.mp4", 25, 23)
    assert motion_stream.unfit(tmp_path / "again.mp4") is None
