"""What the viewer puts on the screen, against the frames that were scored."""

import shutil

import numpy as np
import pytest
from playwright.sync_api import expect

from support.browser import screen_pixels, wait_for_frame
from support.made_up_results import build
from support.scored_dataset import named
from vsr_shootout.layout import DatasetLayout, safe_id
from vsr_shootout.media.read import read_frames
from vsr_shootout.records import store
from vsr_shootout.site import tracks
from vsr_shootout.site.assets import output_assets

SOURCES, BICUBIC = safe_id("<b>源"), safe_id("</script>")
SIZE, DELIVERED_SIZE = (48, 64), (96, 128)


def frames_at(path):
    return np.stack(list(read_frames(path)))


def likeliest(pixels, frames):
    """Which of `frames` the lossy `pixels` show."""
    errors = np.abs(frames.astype(int) - pixels).mean(axis=(1, 2, 3))
    assert errors.min() < 5
    return errors.argmin()


@pytest.fixture
def truth(built):
    folder = built.results / "truth"
    places = {
        "input": "lq/plain.mp4",
        "a": "outputs/plain/nearest",
        "b": f"outputs/plain/{BICUBIC}",
        "reference": "reference/plain",
    }
    return {name: frames_at(folder / place) for name, place in places.items()}


@pytest.fixture
def page(visit, site):
    page = visit(site / "viewer-truth.html", clip="plain", a="nearest", b="</script>", zoom=1)
    wait_for_frame(page, 0)
    return page


def test_all_four_step_together_and_are_exact(page, truth):
    page.keyboard.press("ArrowRight")
    page.click("#next")
    wait_for_frame(page, 2)
    page.keyboard.press("s")
    truth["input"] = truth["input"].repeat(2, axis=1).repeat(2, axis=2)
    for pane, frames in zip(page.locator("#panes .pane").all(), truth.values(), strict=True):
        np.testing.assert_array_equal(screen_pixels(pane, SIZE), frames[2])
        expect(pane).to_contain_text("lossless")


def test_dragging_the_wipe_moves_the_edge_between_a_and_b(page, truth):
    box = page.locator("#wipe").bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + 50
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x - 20, y, steps=2)
    page.mouse.up()
    expected = np.concatenate([truth["a"][0][:, :12], truth["b"][0][:, 12:]], axis=1)
    np.testing.assert_array_equal(screen_pixels(page.locator("#stage"), SIZE), expected)


def test_flip_difference_and_zoom(page, truth):
    stage, a, b = page.locator("#stage"), truth["a"][0], truth["b"][0]
    for expected in (a, b, a):
        page.keyboard.press("f")
        np.testing.assert_array_equal(screen_pixels(stage, SIZE), expected)
    page.keyboard.press("4")
    np.testing.assert_array_equal(screen_pixels(stage, (192, 256)), a.repeat(4, axis=0).repeat(4, axis=1))
    page.keyboard.press("1")
    page.keyboard.press("d")
    page.select_option("#gain", "8")
    np.testing.assert_array_equal(screen_pixels(stage, SIZE), np.minimum(255, 8 * np.abs(a.astype(int) - b)))


def test_the_address_brings_back_a_panned_view(visit, site):
    page = visit(site / "viewer-truth.html", clip="城市 夜景", zoom=16, frame=3, mode="flip")
    wait_for_frame(page, 3)
    stage = page.locator("#stage")
    before = screen_pixels(stage, (200, 200))
    page.mouse.move(400, 300)
    page.mouse.down()
    page.mouse.move(400, 340, steps=2)
    page.mouse.up()
    panned = screen_pixels(stage, (200, 200))
    np.testing.assert_array_equal(panned[40:], before[:-40])
    page.wait_for_url(lambda url: "&y=0.4" in url)
    page.reload()
    wait_for_frame(page, 3)
    np.testing.assert_array_equal(screen_pixels(stage, (200, 200)), panned)


def test_a_worst_frame_link_opens_that_frame_of_a_video(visit, built, site):
    layout = DatasetLayout(built.results / SOURCES)
    cell = store.read(layout.cell("pan", BICUBIC, "brightness"))
    worst = cell["frames"][np.argmin(cell["per_frame"])]
    page = visit(site / f"dataset-{SOURCES}.html")
    page.locator("#worst tr", has_text="</script>").get_by_role("link").first.click()
    wait_for_frame(page, worst)
    page.keyboard.press("f")
    page.keyboard.press("1")
    shown = screen_pixels(page.locator("#stage"), DELIVERED_SIZE)
    assert likeliest(shown, frames_at(layout.output("pan", BICUBIC, ".mp4"))) == worst


@pytest.fixture
def in_pieces(built, tmp_path, monkeypatch):
    """The viewer of the source dataset, with one output cut up as a long 8K clip would be, and that output's frames."""
    layout = DatasetLayout(shutil.copytree(built.results / SOURCES, tmp_path / SOURCES))
    shutil.copytree(built.results / "site", tmp_path / "site")
    monkeypatch.setattr(tracks, "MAX_FILE_BYTES", 15_000)
    monkeypatch.setattr(tracks, "_SEGMENT_PIXELS", 7 * 96 * 128)
    dataset = {**named("<b>源"), "root": str(layout.root), "kind": "source"}
    records = store.read(layout.prepared("pan")), store.read(layout.inspected("pan", BICUBIC))
    assets = output_assets(dataset, named("pan"), named("</script>"), *records, {"stills": 2, "keep_png_frames": True})
    assert assets["output"]["strips"] == 3
    assert assets["output"]["segment_frames"] <= 7
    store.write(layout.output_assets("pan", BICUBIC), assets)
    return build(tmp_path, [dataset]) / f"viewer-{SOURCES}.html", frames_at(layout.output("pan", BICUBIC, ".mp4"))


def test_stepping_through_video_is_frame_exact_and_says_what_is_lossy(visit, in_pieces):
    viewer, frames = in_pieces
    page = visit(viewer, a="</script>", mode="flip", zoom=1)
    stage = page.locator("#stage")
    wait_for_frame(page, 5)
    np.testing.assert_array_equal(screen_pixels(stage, DELIVERED_SIZE), frames[5])
    expect(stage).to_contain_text("lossless")
    for frame in (6, 7, 19, 0, 14, 13):
        page.fill("#scrub", str(frame))
        wait_for_frame(page, frame)
        assert likeliest(screen_pixels(stage, DELIVERED_SIZE), frames) == frame
        expect(stage).to_contain_text("lossy preview")
    page.keyboard.press("Shift+ArrowRight")
    wait_for_frame(page, 15)


def test_playback_keeps_both_sides_in_step(visit, in_pieces):
    viewer, frames = in_pieces
    page = visit(viewer, a="nearest", b="</script>", zoom=1, frame=0)
    wait_for_frame(page, 0)
    page.keyboard.press(" ")
    seen, slips = set(), 0
    for _ in range(40):
        shown = screen_pixels(page.locator("#stage"), DELIVERED_SIZE).astype(int)
        errors = np.abs(frames - shown)
        left, right = (half.mean(axis=(1, 2, 3)).argmin() for half in np.split(errors, 2, axis=2))
        slips += left != right
        seen.add(left)
        if len(seen) == 5:
            break
    assert len(seen) == 5
    assert slips <= 1  # a starved browser can hand over a frame late; only a paused view is promised to be exact
