import pytest

from vsr_shootout import limits, sources
from vsr_shootout.errors import ShootoutError


def touch(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()


def test_clips_come_in_natural_order_without_clutter(tmp_path):
    touch(
        tmp_path, "c10.MP4", "c2/1.png", "c1.v2.mkv", "c2.jpg", "._c3.mp4", ".DS_Store", "__MACOSX/c2/._1.png", "README"
    )
    assert list(sources.find_clips(tmp_path).items()) == [
        ("c1.v2", [tmp_path / "c1.v2.mkv"]),
        ("c2", [tmp_path / "c2"]),
        ("c10", [tmp_path / "c10.MP4"]),
    ]


def test_clips_with_one_name_are_all_reported(tmp_path):
    touch(tmp_path, "a.mp4", "a.mkv", "a/1.png")
    assert sources.find_clips(tmp_path) == {"a": [tmp_path / "a", tmp_path / "a.mkv", tmp_path / "a.mp4"]}


def test_one_video_or_one_folder_of_frames_is_a_single_clip(tmp_path):
    touch(tmp_path, "film.mov", "take/1.png", "take/2.png", "take/preview.mp4")
    assert sources.find_clips(tmp_path / "film.mov") == {"film": [tmp_path / "film.mov"]}
    assert sources.find_clips(tmp_path / "take") == {"take": [tmp_path / "take"]}


@pytest.mark.parametrize(
    ("files", "found"),
    [
        (["a.1/1.png", "a.10.mp4", "a.mp4"], ["a.1"]),
        (["a.1.MoV", "a.1.txt"], ["a.1.MoV"]),
        (["a.1/out.mp4", "a.1/log.txt"], ["a.1/out.mp4"]),
        (["a.1/frames/1.png"], ["a.1/frames"]),
        (["a.1/1.png", "a.1.mp4"], ["a.1", "a.1.mp4"]),
        (["b.mp4"], []),
    ],
)
def test_find_output(tmp_path, files, found):
    touch(tmp_path, *files)
    assert sources.find_output(tmp_path / "a.1") == [tmp_path / name for name in found]


def test_find_output_never_names_a_file_behind_a_link(tmp_path):
    touch(tmp_path, "theirs/only.mp4")
    (tmp_path / "link").symlink_to(tmp_path / "theirs")
    assert sources.find_output(tmp_path / "link") == [tmp_path / "link"]
    assert sources.footage_files(tmp_path / "link") == [tmp_path / "link" / "only.mp4"]


def test_footage_files(tmp_path):
    touch(tmp_path, "a/2.png", "a/1.PNG", "a/Thumbs.db", "a/._1.png", "b.mp4")
    (tmp_path / "loop").mkdir()
    (tmp_path / "loop" / "again").symlink_to(tmp_path / "loop")
    assert sources.footage_files(tmp_path / "a") == [tmp_path / "a/1.PNG", tmp_path / "a/2.png"]
    assert sources.footage_files(tmp_path / "b.mp4") == [tmp_path / "b.mp4"]
    assert sources.footage_files(tmp_path / "gone") == sources.footage_files(tmp_path / "loop") == []


def test_limits_on_clips_and_studies(tmp_path):
    study = tmp_path / "study.yaml"
    study.write_bytes(b"#" * limits.MAX_STUDY_BYTES)
    limits.check_study_size(study)
    limits.check_clip_count(tmp_path, limits.MAX_CLIPS_PER_DATASET)
    study.write_bytes(b"#" * (limits.MAX_STUDY_BYTES + 1))
    with pytest.raises(ShootoutError, match=r"study\.yaml"):
        limits.check_study_size(study)
    with pytest.raises(ShootoutError, match="10,001 clips"):
        limits.check_clip_count(tmp_path, limits.MAX_CLIPS_PER_DATASET + 1)
