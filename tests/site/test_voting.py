"""Blind votes, from the page through the saved file and the workflow back to the site."""

import json

import numpy as np
import pytest
from playwright.sync_api import expect

from support.browser import draw_all_charts, screen_pixels, table_text
from support.project import read_csv
from vsr_shootout.layout import safe_id
from vsr_shootout.media.read import read_frames


def test_votes_for_what_is_on_screen_come_back_as_scores(visit, built, tmp_path):
    """The voter goes by the pixels alone, and always prefers the smoother picture."""
    project = built.copy(tmp_path / "study")
    site, methods = project.results / "site", list(project.study["methods"])
    page = visit(site / "vote-truth.html")
    page.keyboard.press("1")
    page.on("request", lambda request: requested.append(request.url))
    requested, shown = [], []
    for cast in range(18):
        expect(page.locator("#progress")).to_have_text(f"{cast} vote{'s' * (cast != 1)} cast, {18 - cast} to go")
        expect(page.locator("[data-choice=left]")).to_be_enabled()
        given_away = page.locator("main").inner_html() + page.title() + page.url + " ".join(requested)
        assert not [word for word in ("nearest", "script", "超分", *map(safe_id, methods)) if word in given_away]
        shown.append([screen_pixels(pane, (48, 64)) for pane in page.locator(".pane").all()])
        left, right = (np.square(np.diff(side.astype(int), axis=1)).sum() for side in shown[-1])
        page.click(f"[data-choice={'left' if left < right else 'right'}]")
    page.reload()
    expect(page.locator("#finished")).to_be_visible()
    with page.expect_download() as download:
        page.click("#save")
    download.value.save_as(project.folder / "votes.json")

    votes = json.loads((project.folder / "votes.json").read_bytes())["votes"]
    for vote, sides in zip(votes, shown, strict=True):
        for side, pixels in zip(("left", "right"), sides, strict=True):
            output = project.results / "truth/outputs" / safe_id(vote["clip"]) / safe_id(vote[side])
            np.testing.assert_array_equal(pixels, next(read_frames(output)))
    assert len({(vote["clip"], frozenset((vote["left"], vote["right"]))) for vote in votes}) == 18
    assert len({methods.index(vote["left"]) < methods.index(vote["right"]) for vote in votes}) == 2

    project.study["votes"] = ["votes.json"]
    run = project.run()
    assert not [path for path in run.written if path.endswith("assets.json")]
    page = visit(site / "dataset-truth.html")
    rows = table_text(page.locator(".strengths").first)
    assert [(row[0], row[-1]) for row in rows] == [(method, "12") for method in methods]
    assert min(rows, key=lambda row: float(row[1]))[0] == "nearest"
    srocc = float(read_csv(project.results / "truth/agreement.csv")[0]["srocc"])
    assert float(table_text(page.locator(".agreement"))[0][1]) == pytest.approx(srocc, abs=5e-5)
    # Lower is better for this metric, so the note turns the sign.
    expect(page.locator("#winners tbody tr").first).to_contain_text(f"agreement {-srocc:+.2f}")
    assert draw_all_charts(page) == 4


def test_undo_takes_back_the_last_vote(visit, site):
    page = visit(site / "vote-truth.html")
    page.click("[data-choice=tie]")
    expect(page.locator("#save")).to_be_enabled()
    page.click("#undo")
    expect(page.locator("#progress")).to_have_text("0 votes cast, 18 to go")
    expect(page.locator("#save")).to_be_disabled()
