"""Headless Chromium on a built site. Import both fixtures, `chromium` and `visit`, where they are needed."""

import io
import os
import shutil
from urllib.parse import urlencode

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=30_000)  # a busy machine is no failure


@pytest.fixture(scope="module")
def chromium():
    program = shutil.which("chromium")
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs `chromium` on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        yield browser
        browser.close()


@pytest.fixture
def visit(chromium):
    """`visit(file, **state)` opens a page from disk, with `state` after its `#`.

    The test fails if a page logs an error, opens a dialog, or asks for anything outside the file's folder.
    """
    problems, folders = [], []
    context = chromium.new_context(viewport={"width": 1200, "height": 800}, offline=True)

    def check(request):
        if not request.url.startswith((*folders, "data:", "blob:")):
            problems.append(f"outside request: {request.url}")

    context.on("request", check)
    context.on("console", lambda message: message.type == "error" and problems.append(message.text))
    context.on("weberror", lambda failure: problems.append(failure.error.stack))
    context.on("dialog", lambda dialog: (problems.append(f"dialog: {dialog.message}"), dialog.dismiss()))
    page = context.new_page()

    def open_page(file, **state):
        folders.append(f"{file.parent.as_uri()}/")
        page.goto(file.as_uri() + (f"#{urlencode(state)}" if state else ""))
        return page

    yield open_page
    context.close()
    assert not problems


def table_text(table):
    """The body of a table, as rows of its cells' text."""
    return table.evaluate("table => [...table.tBodies[0].rows].map(r => [...r.cells].map(c => c.textContent.trim()))")


def draw_all_charts(page):
    """Charts are drawn when they are scrolled to. Returns how many there are."""
    expect(page.locator("#worst tbody tr").first).to_be_attached()  # the last part to load
    charts = page.locator(".chart:visible").all()
    for chart in charts:
        chart.scroll_into_view_if_needed()
        expect(chart.locator("canvas").first).to_be_attached()
    return len(charts)


def wait_for_frame(page, frame):
    expect(page.locator("#frame")).to_contain_text(f"frame {frame} of")


def screen_pixels(pane, size):
    """What the screen shows in the middle of `pane`, where a frame of `size` (height, width) lies: uint8 RGB."""
    canvas = pane.locator("canvas")
    shot = np.asarray(
        Image.open(io.BytesIO(canvas.screenshot(style="figcaption, #wipe { visibility: hidden }"))).convert("RGB")
    )
    box = canvas.bounding_box()
    corner = [round(box[edge]) - int(box[edge]) for edge in "yx"]  # a screenshot starts at the whole pixel before
    room = canvas.evaluate("canvas => [canvas.height, canvas.width]")
    top, left = (start + (space - side + 1) // 2 for start, space, side in zip(corner, room, size, strict=True))
    return shot[top : top + size[0], left : left + size[1]]
