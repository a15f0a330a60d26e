"""The asset steps, and what the workflow redoes."""

import numpy as np
import pytest
from PIL import Image, PngImagePlugin

from support.checked_clips import PreparedClip, named
from support.footage import save, save_images, synthetic_frames
from support.project import BICUBIC
from vsr_shootout.config.site import Site
from vsr_shootout.layout import safe_id
from vsr_shootout.media.read import read_frames
from vsr_shootout.site import paths, tracks
from vsr_shootout.site.assets import clip_assets, output_assets

FRAMES = synthetic_frames(10, (50, 66))
NAMES = [f"{index}.png" for index in range(10)]


@pytest.fixture
def clip(tmp_path):
    """Aligned to 64x48, so an output at the native size is cropped."""
    return PreparedClip(tmp_path, save(tmp_path / "truth", FRAMES))


def assets_of(clip, output, **options):
    """The track, and its folder."""
    options = Site(**options).model_dump()
    made = output_assets(clip.dataset, clip.named, named("method"), clip.record, clip.inspect(output), options)
    return made["output"], clip.layout.locate(made["files"][0])


def test_our_frames_are_linked_and_a_users_are_copied(clip, tmp_path):
    made = clip_assets(clip.dataset, clip.named, clip.record, Site().model_dump())
    site = tmp_path / "results/site"
    assert (site / made["reference"]["folder"] / "3-0.png").samefile(clip.layout.reference("clip") / "000003.png")
    assert made["input"]["stills"] == list(range(10))

    theirs = save_images(tmp_path / "theirs", FRAMES, NAMES)
    track, folder = assets_of(clip, theirs)
    assert (track["stills"], track["segment_frames"], track["origin"]) == (list(range(10)), None, [1, 1])
    assert (folder / "3-0.png").read_bytes() == (theirs / "3.png").read_bytes()
    assert not (folder / "3-0.png").samefile(theirs / "3.png")


def _with_gamma():
    chunks = PngImagePlugin.PngInfo()
    chunks.add(b"gAMA", (100_000).to_bytes(4, "big"))
    return {"pnginfo": chunks}


@pytest.mark.parametrize(
    ("saved_as", "options"), [(_with_gamma(), {}), ({"mode": "RGBA"}, {}), ({}, {"keep_png_frames": False})]
)
def test_other_frames_become_stills_of_the_scored_pixels_and_a_video(clip, tmp_path, saved_as, options):
    track, folder = assets_of(clip, save_images(tmp_path / "theirs", FRAMES, NAMES, **saved_as), stills=2, **options)
    assert sorted(path.name for path in folder.iterdir()) == ["0.mp4", "2-0.png", "7-0.png"]
    with Image.open(folder / "7-0.png") as still:
        np.testing.assert_array_equal(still, FRAMES[7][1:49, 1:65])
        assert "gamma" not in still.info
    assert len(list(read_frames(folder / "0.mp4"))) == track["segment_frames"] == 10


def test_a_short_output_has_the_same_stills_as_the_others(clip, tmp_path):
    track, _ = assets_of(clip, save(tmp_path / "short.mp4", FRAMES[:8]), stills=3)
    assert track["stills"] == [1, 5]


def test_no_file_passes_the_limit_even_for_noise(tmp_path, monkeypatch):
    monkeypatch.setattr(tracks, "MAX_FILE_BYTES", 20_000)
    noise = save(tmp_path / "noise", np.random.default_rng(0).integers(0, 256, (12, 96, 128, 3), np.uint8))
    track, folder = assets_of(PreparedClip(tmp_path, noise), noise, stills=1)
    assert max(path.stat().st_size for path in folder.iterdir()) <= 20_000
    assert track["strips"] == 2
    assert track["segment_frames"] < 12
    assert sum(len(list(read_frames(segment))) for segment in folder.glob("*.mp4")) == 12


def test_a_new_method_makes_only_its_own_assets_and_removed_ones_leave_nothing(built, tmp_path):
    project = built.copy(tmp_path / "study")
    del project.study["methods"]["nearest"], project.study["datasets"]["<b>源"]
    project.study["methods"]["new"] = BICUBIC
    project.study["datasets"]["truth"]["exclude"] = ["last"]
    project.study["site"]["language"] = "zh"
    remade = [path for path in project.run().written if path.endswith("assets.json")]
    assert len(remade) == 5
    assert all(path.endswith("/new/assets.json") for path in remade)

    site = project.results / "site"
    assert "启发式排名" in (site / "index.html").read_text(encoding="utf-8")
    gone = ["last", safe_id("<b>源"), paths.output_folder("plain", "nearest"), "dataset-truth"]
    before, after = ([path.name for path in folder.rglob("*")] for folder in (built.results / "site", site))
    assert [word for word in gone if any(word in name for name in before)] == gone
    assert [word for word in gone if any(word in name for name in after)] == []
