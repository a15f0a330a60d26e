"""The built-in study, from an empty folder to its pages in a browser."""

import subprocess

import pytest
from playwright.sync_api import expect

from support.browser import chromium, draw_all_charts, table_text, visit, wait_for_frame  # noqa: F401
from support.project import CLI, read_csv


def test_the_demo_runs_on_real_weights_and_its_site_works(visit, tmp_path):  # noqa: F811
    printed = subprocess.run([*CLI, "demo"], cwd=tmp_path, stdout=subprocess.PIPE, text=True, check=True).stdout
    results = tmp_path / "demo/results"
    assert f"Site: {results}/site/index.html" in printed
    rows = read_csv(results / "photos/summary.csv")
    dists = {row["method"]: float(row["mean"]) for row in rows if row["metric"] == "dists"}
    assert max(dists, key=dists.get) == "nearest"

    page = visit(results / "site/index.html")
    page.get_by_role("link", name="More on photos").click()
    assert draw_all_charts(page)
    page.click(".scores th[data-column=dists]")
    shown = {row[0]: float(row[5]) for row in table_text(page.locator(".scores"))}
    assert list(shown) == sorted(dists, key=dists.get)
    assert shown == pytest.approx(dists, abs=5.1e-5)

    page.select_option("#pair-a", "nearest")
    page.select_option("#pair-b", "lanczos")
    delta = next(row[2] for row in table_text(page.locator("#pair-table")) if row[0].startswith("DISTS"))
    assert float(delta) == pytest.approx(dists["nearest"] - dists["lanczos"], abs=5.1e-5)

    page.get_by_role("link", name="Pixel viewer").click()
    wait_for_frame(page, 0)
    wipe = page.locator("#wipe")
    before = wipe.bounding_box()
    wipe.hover()
    page.mouse.down()
    page.mouse.move(before["x"] - 40, before["y"] + 50, steps=2)
    page.mouse.up()
    assert wipe.bounding_box()["x"] < before["x"] - 30
    page.keyboard.press("ArrowRight")
    expect(page.locator("#frame")).to_contain_text("frame 1 of")
