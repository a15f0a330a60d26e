import hashlib
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from support.checked_clips import PreparedClip, codes, message
from support.footage import foreign_video, save, save_images, synthetic_frames
from vsr_shootout import limits, prepare, sources
from vsr_shootout.demo_clips import make_demo_clips
from vsr_shootout.media import encodings, windows
from vsr_shootout.media.probe import probe
from vsr_shootout.media.read import read_footage, read_frames

FRAMES = np.array(synthetic_frames(4, (75, 101)))


@pytest.fixture
def frames(tmp_path):
    return save_images(tmp_path / "clip", FRAMES, [f"{index}.png" for index in range(4)])


def reference(clip):
    return list(read_footage(clip.layout, clip.record["reference"]))


@given(st.integers(1, 5000), st.integers(1, 5000), st.none() | st.integers(1, 128), st.integers(1, 8))
def test_alignment_is_the_largest_centred_window_that_the_lq_allows(height, width, align, scale):
    multiple = windows.alignment(align, scale, makes_lq=True)
    top, left, *size = windows.aligned([0, 0, height, width], multiple)
    for start, kept, whole in zip((top, left), size, (height, width), strict=True):
        assert kept == max(n for n in range(whole + 1) if n % (align or 1) == 0 and n % (2 * scale) == 0)
        assert whole - kept - 2 * start in (0, 1)


@given(
    *[st.integers(1, 200)] * 2,
    st.dictionaries(st.sampled_from(["top", "bottom", "left", "right"]), st.integers(0, 99)),
    st.integers(1, 16),
)
def test_a_declared_crop_is_a_slice_cut_to_a_multiple(height, width, margins, multiple):
    top, left, rows, columns = windows.declared((height, width), {**margins, "multiple": multiple})
    for start, kept, whole, far in [(top, rows, height, "bottom"), (left, columns, width, "right")]:
        assert kept == len(range(start, whole - margins.get(far, 0))) // multiple * multiple
    assert (top, left) == (margins.get("top", 0), margins.get("left", 0))


def test_the_protocols_sizes():
    assert windows.aligned([0, 0, 720, 1272], 32) == [8, 12, 704, 1248]
    assert windows.aligned([0, 0, 1080, 1920], 32) == [12, 0, 1056, 1920]


@pytest.mark.parametrize(
    ("scale", "align", "window"),
    [
        (1, None, [0, 0, 74, 100]),
        (2, None, [1, 0, 72, 100]),
        (3, None, [1, 2, 72, 96]),
        (2, 32, [5, 2, 64, 96]),
        (3, 16, [13, 2, 48, 96]),
    ],
)
def test_ground_truth_is_aligned_and_gets_its_lq(tmp_path, frames, scale, align, window):
    clip = PreparedClip(tmp_path, frames, scale=scale, align=align)
    record, (top, left, height, width) = clip.record, window
    aligned = FRAMES[:, top : top + height, left : left + width]
    assert np.array_equal([Image.open(path) for path in sorted(clip.layout.reference("clip").iterdir())], aligned)
    assert (record["native_size"], record["crop_yx"], record["frames"]) == ([75, 101], [top, left], 4)
    assert (record["output_size"], record["input_size"]) == ([height, width], [height // scale, width // scale])

    small = [np.asarray(Image.fromarray(frame).resize(record["input_size"][::-1], Image.BICUBIC)) for frame in aligned]
    expected = save(tmp_path / "expected.mp4", small, encoding=encodings.lq(23)).read_bytes()
    assert clip.input == clip.layout.lq("clip") and clip.input.read_bytes() == expected
    assert record["lq"]["md5"] == hashlib.md5(expected).hexdigest()
    assert record["lq"]["encoder"]["options"]["crf"] == "23"
    assert codes(record, "note") == {"aligned"} and not codes(record)


def test_a_second_run_over_leftovers_gives_the_same_files(tmp_path, frames):
    def state():
        clip = PreparedClip(tmp_path, frames)
        return json.dumps(clip.record), {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    first = state()
    for leftover in ("reference/clip/000009.png", "reference/.partial.clip", "lq/.partial.clip.mp4"):
        (tmp_path / "results/set" / leftover).write_text("left by a killed run")
    assert state() == first


def test_without_an_lq_nothing_is_aligned(tmp_path, frames):
    PreparedClip(tmp_path, frames)
    clip = PreparedClip(tmp_path, frames, lq=None)
    assert np.array_equal(reference(clip), FRAMES)
    assert clip.record["input"] is None and not clip.layout.lq("clip").exists()


def test_the_digest_follows_pixels_not_storage(tmp_path, frames):
    def digest(path):
        return PreparedClip(tmp_path, path, lq=None).record["digest"]

    edited = FRAMES.copy()
    edited[3, 70, 100, 2] ^= 1
    assert digest(frames) == digest(save(tmp_path / "a.mkv", FRAMES, encoding=encodings.LOSSLESS))
    assert digest(frames) != digest(save(tmp_path / "edited", edited))


def test_a_reference_that_is_off_by_one_level_fails_the_round_trip(tmp_path, frames, monkeypatch):
    write = prepare.write_frames
    monkeypatch.setattr(prepare, "write_frames", lambda folder, frames: write(folder, (frame | 1 for frame in frames)))
    assert codes(PreparedClip(tmp_path, frames).record) == {"round_trip"}


def test_a_source_video_is_both_reference_and_input(tmp_path):
    video = save(tmp_path / "a.mp4", FRAMES, fps=24)
    clip = PreparedClip(tmp_path, video, "source", scale=3, fps=50)
    assert clip.input == video == clip.layout.locate(clip.record["reference"]["path"])
    assert (clip.record["output_size"], clip.record["fps"], clip.record["findings"]) == ([225, 303], 24, [])


@pytest.mark.parametrize("crop", [None, {"top": 3, "multiple": 8}])
def test_source_frames_get_a_lossless_video(tmp_path, frames, crop):
    clip = PreparedClip(tmp_path, frames, "source", fps=50, crop=crop)
    expected = FRAMES[:, 3:, :96] if crop else FRAMES
    assert np.array_equal(list(read_frames(clip.input)), expected) and np.array_equal(reference(clip), expected)
    assert probe(clip.input).fps == 50


def test_rated_frames_are_read_in_place(tmp_path, frames):
    clip = PreparedClip(tmp_path, frames, "rated", scale=4)
    assert clip.record["reference"] == {"path": "../../clip", "crop": None}
    assert (clip.record["input"], clip.record["output_size"]) == (None, [75, 101])


def test_lossy_ground_truth_is_a_warning(tmp_path):
    jpegs = save_images(tmp_path / "jpegs", FRAMES[:2], ["1.jpg", "2.jpg"])
    for path in (jpegs, save(tmp_path / "a.mp4", FRAMES)):
        assert codes(PreparedClip(tmp_path, path).record) == {"lossy_ground_truth"}


def test_what_reading_assumed_is_noted(tmp_path):
    video = foreign_video(tmp_path / "a.mp4", FRAMES[:, :64, :96], depth=10, rotation=(90, False))
    record = PreparedClip(tmp_path, video).record
    assert codes(record, "note") == {"untagged_matrix", "bit_depth", "rotation"} and not codes(record)
    assert record["output_size"] == [96, 64]


@pytest.mark.parametrize("kind", ["ground_truth", "source", "rated"])
def test_a_corrupt_last_frame_is_fatal_and_leaves_nothing(tmp_path, frames, kind):
    (frames / "3.png").write_bytes(b"broken")
    record = PreparedClip(tmp_path, frames, kind).record
    assert codes(record, "fatal") == {"undecodable"} and "3.png" in message(record, "undecodable")
    assert not [path for path in (tmp_path / "results").rglob("*") if path.is_file()]


def test_a_clip_where_the_results_go_is_refused_and_kept(tmp_path):
    video = save(tmp_path / "results/set/lq/clip.mp4", FRAMES)
    assert codes(PreparedClip(tmp_path, video, "source").record) == {"inside_results"}
    assert video.exists()


def test_too_small_and_too_large(tmp_path, frames, monkeypatch):
    assert "101x75" in message(PreparedClip(tmp_path, frames, align=128).record, "too_small")
    monkeypatch.setattr(limits, "MAX_FRAME_PIXELS", 20_000)
    assert "202x150" in message(PreparedClip(tmp_path, frames, "source").record, "over_limit")


def test_demo_clips_move_and_are_made_once(tmp_path):
    make_demo_clips(tmp_path)
    for kind in ("ground_truth", "source"):
        clips = sources.find_clips(tmp_path / kind)
        assert len(clips) == 6
        for (path,) in clips.values():
            shown = np.array(list(read_frames(path)), float)
            assert len(shown) == 5 and abs(np.diff(shown, axis=0)).mean() > 1
    times = {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")}
    make_demo_clips(tmp_path)
    assert times == {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")}
