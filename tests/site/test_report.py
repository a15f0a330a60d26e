"""The pages of a study that really ran, in a browser."""

import shutil

import pytest
from playwright.sync_api import expect

from support.browser import draw_all_charts, table_text, wait_for_frame
from support.project import read_csv

HOSTILE = "<img src=x>超分"


def as_shown(text, exact):
    """Whether `text` is `exact`, rounded to the digits that it shows."""
    mantissa, _, exponent = text.partition("e")
    last_digit = 10.0 ** (int(exponent or 0) - len(mantissa.partition(".")[2]))
    return abs(float(text) - float(exact)) <= 0.501 * last_digit and len(mantissa.partition(".")[2]) > 0


@pytest.fixture
def page(visit, site):
    return visit(site / "dataset-truth.html")


def test_the_site_works_alone_in_another_folder(visit, site, tmp_path):
    moved = shutil.copytree(site, tmp_path / "un zipped 站点", symlinks=True)
    page = visit(moved / "index.html")
    expect(page.locator(".scores")).to_have_count(2)
    page.get_by_role("link", name="More on truth").click()
    assert draw_all_charts(page) == 3
    for address in page.locator(".files a").evaluate_all("links => links.map(link => link.getAttribute('href'))"):
        assert (moved / address).stat().st_size
    page.get_by_role("link", name="Pixel viewer").click()
    wait_for_frame(page, 0)
    assert not [path for path in moved.rglob("*") if path.is_symlink()]


def test_means_and_winners_are_those_of_the_csv(page, built):
    rows = {(row["metric"], row["method"]): row for row in read_csv(built.results / "truth/summary.csv")}
    shown = table_text(page.locator(".scores"))
    assert [row[0] for row in shown] == list(built.study["methods"])
    for place, (method, *means, _) in enumerate(shown):
        cells = page.locator(".scores tbody tr").nth(place).locator("td").all()
        for metric, mean, cell in zip(["error", "brightness"], means, cells, strict=False):
            assert as_shown(mean, rows[metric, method]["mean"])
            assert ("best" in cell.get_attribute("class")) == (rows[metric, method]["winner"] == "True")
    expect(page.get_by_text("Heuristic ranking — not a calibrated quality score")).to_be_visible()
    expect(page.get_by_text("not checked against viewers")).to_have_count(2)


def test_every_pair_is_that_of_the_csv_both_ways_round(page, built):
    for row in read_csv(built.results / "truth/paired.csv"):
        page.select_option("#pair-a", row["method_a"])
        page.select_option("#pair-b", row["method_b"])
        place = ["error", "brightness"].index(row["metric"])
        for sign, wins, losses in [(1, "wins", "losses"), (-1, "losses", "wins")]:
            _, _, mean, interval, median, record, _, significant = table_text(page.locator("#pair-table"))[place]
            ends = sorted(sign * float(row[end]) for end in ("ci_low", "ci_high"))
            assert as_shown(mean, sign * float(row["mean_delta"]))
            assert as_shown(median, sign * float(row["median_delta"]))
            assert all(map(as_shown, interval.strip("[]").split(", "), ends))
            assert record == f"{row[wins]} / {row['ties']} / {row[losses]}"
            assert bool(significant) == (row["significant"] == "True")
            dots = page.locator("#pair-table tbody tr").nth(place).locator(".dot")
            lefts = dots.evaluate_all("dots => dots.map(dot => parseFloat(dot.style.left))")
            assert (len(lefts), sum(left > 50 for left in lefts)) == (int(row["n"]), int(row[wins]))
            page.click("#pair-swap")


def test_values_by_clip_and_speeds_are_those_of_the_csv(page, built):
    rows = read_csv(built.results / "truth/results_raw.csv")
    raw = {
        (row["clip"].removeprefix("'"), row["method"]): row["value"] for row in rows if row["metric"] == "brightness"
    }
    page.select_option("#clips-metric", "brightness")
    shown = {
        (clip, method): value
        for clip, *values, _ in table_text(page.locator("#clips-table table"))
        for method, value in zip(built.study["methods"], values, strict=True)
    }
    assert shown.keys() == raw.keys()
    assert all(as_shown(shown[key], raw[key]) for key in raw)

    runs = read_csv(built.results / "truth/runtime.csv")
    for method, fps, *_ in table_text(page.locator("#cost-table")):
        frames, seconds = (
            sum(float(run[key]) for run in runs if run["method"] == method) for key in ("frames", "seconds")
        )
        assert as_shown(fps, frames / seconds)


def test_a_heading_sorts_best_first_and_then_the_other_way(page):
    def values(column):
        return [float(row[column]) for row in table_text(page.locator(".scores"))]

    page.click(".scores th[data-column=error]")
    assert values(1) == sorted(set(values(1)))
    page.click(".scores th[data-column=error]")
    assert values(1) == sorted(values(1), reverse=True)
    page.click(".scores th[data-column=brightness]")
    assert values(2) == sorted(values(2), reverse=True)


def test_names_stay_text(visit, site):
    for file in site.glob("*.html"):
        page = visit(file)
        expect(page.locator("img[src=x], h1 i, nav b")).to_have_count(0)
    page = visit(site / "dataset-truth.html")
    expect(page.locator("h1")).to_have_text("<i>Study</i>")
    expect(page.locator(".tabs a").last).to_have_text("<b>源")
    for clip in page.locator("#clips-table tbody th").all_inner_texts():
        page.locator("#clips-table").get_by_role("link", name=clip).click()
        wait_for_frame(page, 0)
        expect(page.locator("#clip")).to_have_value(clip)
        page.go_back()


def test_a_point_of_a_curve_names_its_method_and_opens_its_frame(page):
    page.select_option("#curves-clip", "<img src=x>")
    draw_all_charts(page)
    x, y = page.evaluate(
        """async (name) => {
          const chart = CHARTS.get(byId("curves")), view = await chart.view, box = view.el.getBoundingClientRect();
          const { x, y } = chart.spec.series.find((series) => series.name === name).points[2];
          return [box.left + view.frame.x_scale.compute(x), box.top + view.frame.y_scale.compute(y)];
        }""",
        HOSTILE,
    )
    page.mouse.move(x, y, steps=3)
    expect(page.get_by_text(f"{HOSTILE} · frame 2")).to_be_visible()
    page.mouse.click(x, y)
    wait_for_frame(page, 2)
    expect(page.locator("#clip")).to_have_value("<img src=x>")


def test_no_file_names_a_folder_of_this_machine(built, site):
    texts = [path for path in site.rglob("*.*") if path.suffix in {".html", ".js", ".json", ".csv"}]
    assert len(texts) > 20
    assert str(built.folder) in (built.results / "truth/manifest.json").read_text()
    assert not [path for path in texts if str(built.folder.parent) in path.read_text(encoding="utf-8")]
