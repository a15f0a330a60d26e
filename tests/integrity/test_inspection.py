import json
from fractions import Fraction

import numpy as np
import pytest

from support.checked_clips import PreparedClip, codes, message
from support.footage import foreign_video, remux, save, synthetic_frames
from support.impairments import enlarged, shifted
from vsr_shootout.media import encodings
from vsr_shootout.media.read import read_footage, read_frames

TRUTH = synthetic_frames(25, (64, 96))
TAGS = {"colorspace": 6, "color_range": 1}


@pytest.fixture(scope="module", params=["ground_truth", "source"])
def clip(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    path = save(folder / "clip.mp4", TRUTH, fps=30000 / 1001, encoding=encodings.LOSSLESS)
    return PreparedClip(folder, path, request.param)


@pytest.fixture(scope="module")
def good(clip):
    return enlarged(read_frames(clip.input))


@pytest.fixture
def inspect(clip, tmp_path):
    return lambda frames: clip.inspect(save(tmp_path / "output", frames))


def video(tmp_path, frames, name="a.mp4", **options):
    return foreign_video(tmp_path / name, frames, **{"rate": Fraction(30000, 1001), "tags": TAGS, **options})


def test_a_good_output_has_no_findings(inspect, clip, good):
    record = json.loads(json.dumps(inspect(good)))
    assert (record["findings"], record["frames"]) == ([], 25)
    assert np.array_equal(list(read_footage(clip.layout, record["footage"])), good)


@pytest.mark.parametrize(("frames", "code"), [(23, "lost_tail"), (17, "lost_tail"), (16, "too_few_frames")])
def test_a_lost_tail(inspect, good, frames, code):
    record = inspect(good[:frames])
    assert codes(record, "warn" if code == "lost_tail" else "fatal") == codes(record) == {code}
    assert f"{frames} frames for the clip's 25" in message(record, code)


def test_the_tolerated_loss_is_an_option(tmp_path):
    clip = PreparedClip(tmp_path, save(tmp_path / "clip", TRUTH[:4]), max_lost_frames=0)
    assert codes(clip.inspect(save(tmp_path / "output", enlarged(read_frames(clip.input))[:3]))) == {"too_few_frames"}


@pytest.mark.parametrize(
    ("shown", "first", "offset"),
    [
        ([*range(2, 25)], 0, "+2"),
        ([*range(12, 25)], 0, "+12"),
        ([*range(1, 22)], 0, "+1"),
        ([0, *range(24)], 1, "-1"),
        ([*range(1, 25), 24], 0, "+1"),
        ([*range(10), *range(11, 25)], 10, "+1"),
        ([*range(10), *range(9, 24)], 10, "-1"),
        ([*range(23), 24], 23, "+1"),
        ([*range(5), *range(6, 15), *range(14, 25)], 5, "+1"),
    ],
)
def test_frames_out_of_step_are_fatal_with_the_offset(inspect, good, shown, first, offset):
    record = inspect([good[index] for index in shown])
    assert codes(record) == codes(record, "fatal") == {"temporal_offset"}
    assert f"its frame {first} " in message(record, "temporal_offset")
    assert f"(offset {offset})" in message(record, "temporal_offset")


def test_a_padded_tail_is_fatal(inspect, good):
    assert codes(inspect(good[:22] + [good[21]] * 3), "fatal") == {"temporal_offset"}


def test_one_frozen_frame_is_a_warning(inspect, good):
    record = inspect([*good[:10], good[9], *good[11:]])
    assert codes(record) == codes(record, "warn") == {"repeated_frames"}


def test_a_longer_output_is_not_cut(inspect, good):
    assert codes(inspect([*good, good[-1]]), "fatal") == {"too_many_frames"}


def test_a_pause_filled_with_copies(inspect, good):
    assert codes(inspect(good[:6] + [good[5]] * 6 + good[6:]), "fatal") == {"too_many_frames", "temporal_offset"}


def test_another_container_changes_nothing(clip, good, tmp_path):
    original = video(tmp_path, good)
    first, second = clip.inspect(original), clip.inspect(remux(original, tmp_path / "a.mkv"))
    assert first["digest"] == second["digest"] and first["findings"] == second["findings"] == []


@pytest.mark.parametrize(("rate", "found"), [(Fraction(2997, 100), set()), (30, {"frame_rate"}), (25, {"frame_rate"})])
def test_frame_rates_are_equal_within_a_tolerance(clip, good, tmp_path, rate, found):
    assert codes(clip.inspect(video(tmp_path, good, rate=rate))) == found


def test_frames_have_no_rate_to_compare_with(tmp_path):
    clip = PreparedClip(tmp_path, save(tmp_path / "clip", TRUTH[:3]), "rated")
    assert not codes(clip.inspect(save(tmp_path / "a.mp4", TRUTH[:3], fps=60)))


@pytest.mark.parametrize(
    ("made", "tags", "found"),
    [
        ({"matrix": "bt709"}, {"colorspace": 1}, set()),
        ({"full_range": True}, {"color_range": 2}, set()),
        ({"matrix": "bt709"}, {}, {"colour_matrix"}),
        ({}, {"colorspace": 1}, {"colour_matrix"}),
        ({"full_range": True}, {}, {"colour_range"}),
        ({}, {"color_range": 2}, {"colour_range"}),
        ({"matrix": "bt709", "full_range": True}, {}, {"colour_matrix", "colour_range"}),
    ],
)
def test_wrong_or_missing_colour_tags_are_found(clip, good, tmp_path, made, tags, found):
    record = clip.inspect(video(tmp_path, good, tags=tags, **made))
    assert codes(record) == codes(record, "warn") == found
    assert ("untagged_matrix" in codes(record, "note")) == ("colorspace" not in tags)


@pytest.mark.parametrize(
    ("colour", "made", "code"),
    [((200, 30, 30), {"matrix": "bt709"}, "colour_matrix"), ((32, 32, 32), {"full_range": True}, "colour_range")],
)
def test_colour_faults_are_found_on_flat_frames(tmp_path, colour, made, code):
    frames = [np.full((32, 32, 3), colour, np.uint8)] * 2
    clip = PreparedClip(tmp_path, save(tmp_path / "clip", frames))
    assert codes(clip.inspect(foreign_video(tmp_path / "a.mp4", frames, **made))) == {code}


@pytest.mark.parametrize(
    ("down", "right", "words"),
    [(0.5, -0.5, "0.5 px below and 0.5 px left"), (-6, 3, "6.0 px above and 3.0 px right")],
)
def test_a_shift_is_measured(tmp_path, down, right, words):
    for kind, frames in [("ground_truth", TRUTH[:4]), ("source", enlarged(TRUTH[:4]))]:
        clip = PreparedClip(tmp_path, save(tmp_path / "clip", TRUTH[:4]), kind)
        record = clip.inspect(save(tmp_path / kind, shifted(frames, down, right)))
        assert codes(record) == codes(record, "warn") == {"spatial_shift"}
        assert words in message(record, "spatial_shift")


@pytest.mark.parametrize("right", [-1, -0.5, 0.5, 1])
def test_a_shift_along_a_pan_is_not_taken_for_an_offset(tmp_path, right):
    frames = synthetic_frames(10, (64, 96), pan=(0, 1))
    clip = PreparedClip(tmp_path, save(tmp_path / "clip", frames))
    assert codes(clip.inspect(save(tmp_path / "output", shifted(frames, 0, right)))) == {"spatial_shift"}


def test_the_ground_truth_as_an_output_is_a_warning(tmp_path):
    clip = PreparedClip(tmp_path, save(tmp_path / "clip", TRUTH[:4]))
    assert codes(clip.inspect(tmp_path / "clip"), "warn") == {"identical_to_reference"}
    assert codes(clip.inspect(save(tmp_path / "short", TRUTH[:3]))) == {"identical_to_reference", "lost_tail"}


def test_a_lossy_output_is_a_warning_only_against_ground_truth(clip, good, tmp_path):
    record = clip.inspect(save(tmp_path / "a.mp4", good, fps=30000 / 1001))
    assert codes(record) == ({"lossy_output"} if clip.dataset["kind"] == "ground_truth" else set())
    assert record["bitrate"] == pytest.approx(8 * (tmp_path / "a.mp4").stat().st_size * 29.97 / 25, rel=0.2)


def test_a_wrong_size_is_fatal_and_other_findings_come_with_it(clip, good, tmp_path):
    height, width = clip.record["output_size"]
    record = clip.inspect(video(tmp_path, [frame[:-8] for frame in good[:23]], rate=25))
    assert codes(record) == {"wrong_size", "lost_tail", "frame_rate"} and codes(record, "fatal") == {"wrong_size"}
    assert f"is {width}x{height - 8}, but must be {width}x{height}" in message(record, "wrong_size")


def test_an_output_that_ignored_the_rotation_tag(tmp_path):
    clip = PreparedClip(tmp_path, video(tmp_path, TRUTH[:2], rotation=(90, False)), "source")
    assert "rotation" in message(clip.inspect(save(tmp_path / "output", enlarged(TRUTH[:2]))), "wrong_size")


def test_an_output_at_the_native_size_gets_the_references_crop(tmp_path):
    native = np.array(synthetic_frames(3, (75, 101)))
    clip = PreparedClip(tmp_path, save(tmp_path / "clip", native), align=32)
    record = clip.inspect(save(tmp_path / "output", native ^ 1))
    assert record["footage"]["crop"] == [5, 2, 64, 96]
    assert codes(record, "note") == {"output_cropped"} and not codes(record)


@pytest.mark.parametrize(("kind", "factor"), [("ground_truth", 1), ("source", 2), ("rated", 1)])
def test_the_crop_that_the_message_suggests_serves_every_method(tmp_path, kind, factor):
    truth = save(tmp_path / "clip", TRUTH[:3])
    frames = np.array(enlarged(TRUTH[:3], factor)) ^ 1
    whole, cut = save(tmp_path / "whole", frames), save(tmp_path / "cut", frames[:, : -6 * factor])
    assert "`crop: {bottom: 6}`" in message(PreparedClip(tmp_path, truth, kind).inspect(cut), "wrong_size")

    clip = PreparedClip(tmp_path, truth, kind, crop={"bottom": 6})
    records = [clip.inspect(whole), clip.inspect(cut)]
    assert records[0]["digest"] == records[1]["digest"] and not any(map(codes, records))
    assert list(next(read_footage(clip.layout, records[0]["footage"])).shape[:2]) == clip.record["output_size"]


def test_an_output_that_breaks_late_is_fatal(clip, good, tmp_path):
    (save(tmp_path / "output", good) / "000024.png").write_bytes(b"")
    assert "000024.png" in message(clip.inspect(tmp_path / "output"), "undecodable")


@pytest.mark.parametrize("kind", ["ground_truth", "source"])
@pytest.mark.parametrize(
    ("size", "scale", "frames"), [((2, 2), 1, 1), ((25, 33), 3, 2), ((6, 700), 3, 3), ((17, 17), 4, 2)]
)
def test_tiny_and_odd_clips(tmp_path, kind, size, scale, frames):
    clip = PreparedClip(tmp_path, save(tmp_path / "clip", synthetic_frames(frames, size)), kind, scale)
    record = clip.inspect(save(tmp_path / "output", enlarged(read_frames(clip.input), scale, "nearest")))
    assert record["frames"] == frames and codes(record) <= {"identical_to_reference"}
