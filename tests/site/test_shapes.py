"""Studies of awkward shapes and sizes, from made-up scores."""

import pytest
from playwright.sync_api import expect

from support.browser import draw_all_charts, table_text
from support.made_up_results import build, made_up_dataset, random_values, runtime
from support.scored_dataset import by_clip, metric, put
from vsr_shootout.layout import DatasetLayout, Layout

PSNR, MUSIQ = metric("psnr"), metric("musiq", family="no_reference")


def index_of(tmp_path, values, metrics=(PSNR,), **settings):
    return build(tmp_path, [made_up_dataset(tmp_path / "set", values, list(metrics), **settings)]) / "index.html"


def test_left_out_clips_come_first(visit, tmp_path):
    page = visit(index_of(tmp_path, random_values(["psnr"], "ab", ["good"]), left_out=["bad"]))
    expect(page.locator("main > *").first).to_contain_text("set: 1 of 2 clips left out")
    expect(page.locator("main > *").first).to_contain_text("bad Broken.")
    expect(page.get_by_text("No method was timed")).to_be_visible()


def test_no_clip_at_all(visit, tmp_path):
    page = visit(index_of(tmp_path, random_values(["psnr"], "ab", ["bad"]), left_out=["bad"]))
    expect(page.get_by_role("alert")).to_contain_text("no clip could be scored")
    expect(page.locator(".scores")).to_have_count(0)


def test_one_method_wins_nothing(visit, tmp_path):
    page = visit(index_of(tmp_path, {"psnr": {"a": {"clip": 30.0}}}, runtimes={"a": {"clip": runtime(1.0)}}))
    expect(page.locator(".headline")).to_have_text("Only a was scored.")
    expect(page.locator(".best, #pair, #votes")).to_have_count(0)
    expect(page.get_by_text("no values per frame")).to_be_visible()
    assert draw_all_charts(page) == 2


def test_ties_and_missing_values(visit, tmp_path):
    failed = {"error": {"message": "It broke.", "log": "log"}}
    values = {
        "musiq": {"a": by_clip([None, failed]), "b": by_clip([1.0, 2.0]), "c": by_clip([1.0, 2.0])},
        "psnr": {"a": by_clip([[30.0, None, 32.0], 31.0]), "b": by_clip([31.0, 31.0]), "c": by_clip([20.0, 21.0])},
    }
    page = visit(index_of(tmp_path, values, [MUSIQ, PSNR], decision={"metric": "musiq", "margin": 1}))
    assert [row[1:3] for row in table_text(page.locator(".scores"))] == [["–", "31.00"], ["–", "31.00"], ["–", "20.50"]]
    expect(page.locator(".scores .tied")).to_have_count(2)
    assert [row[1:3] for row in table_text(page.locator("#winners"))] == [["no value", ""], ["a b", "tie"]]
    page.select_option("#clips-metric", "psnr")
    assert draw_all_charts(page) == 1
    assert not [word for word in ("NaN", "null", "None", "undefined ·") if word in page.inner_text("main")]


def test_two_machines_are_compared_on_the_clips_that_both_timed(visit, tmp_path):
    def timed(folder, runs):
        return made_up_dataset(
            tmp_path / folder / "set", random_values(["psnr"], "a", runs), [PSNR], runtimes={"a": runs}
        )

    here = timed("here", {"x": runtime(1.0, 30, 1.0, 14.5, "5090"), "y": runtime(9.0, 30, 3.0, 19.5, "5090")})
    timed("there", {"x": runtime(2.0, 30, 1.0, 14.0, "4090"), "z": runtime(50.0, 30, 1.0, 14.0, "4090")})
    page = visit(build(tmp_path / "here", [here], compare_with=[tmp_path / "there"]) / "index.html")
    assert table_text(page.locator(".machines")) == [
        ["a", "1", "5090", "30.00", "14.50", "4090", "15.00", "14.00", "2.00"]
    ]
    expect(page.get_by_text("12.00 GiB +2.50 per Mpx")).to_be_visible()
    assert draw_all_charts(page) == 5


def test_rated_datasets_show_agreement_and_lend_it_to_the_others(visit, tmp_path):
    videos = {"g1/x.mp4": {"g1": [1.0, 2.0, 3.0]}, "g1/y.mp4": {"g1": 3.0}, "g2/x.mp4": {"g2": 4.0}}
    row = {"metric": "psnr", "higher_is_better": True, "groups": 2, "srocc": -0.25, "picks_winner": 0.0}
    report = {
        "rows": [row | dict.fromkeys(["ci_low", "ci_high", "kendall", "plcc"])],
        "opinions": [{"group": "easy/g1", "item": "g1/x.mp4", "score": 3.0, "values": {"psnr": 2.0}}],
        "challenge": [
            {"metric": "psnr", "metric_type": "FR_Image", "levels": {"easy": 0.9, "hard": None}, "score": None}
        ],
        "strengths": [],
        "notes": [],
    }
    datasets = [made_up_dataset(tmp_path / "own", random_values(["psnr"], "ab", "xy"), [PSNR])]
    for split in ("public", "private"):
        datasets.append(
            made_up_dataset(tmp_path / split, {"psnr": videos}, [PSNR], kind="rated", options={"split": split})
        )
        put(DatasetLayout(tmp_path / split).agreement, report)
    put(Layout(tmp_path).challenge, {"rows": [{"metric": "psnr", "public": 0.55, "private": 0.7, "final": 0.65}]})
    (tmp_path / "challenge.csv").write_text("metric,final\npsnr,0.65\n")
    site = build(tmp_path, datasets, ["public", "private"])
    assert "psnr,0.65" in (site / "downloads/public/challenge_final.csv").read_text()

    assert table_text(visit(site / "index.html").locator("#challenge-final")) == [
        ["psnr", "0.5500", "0.7000", "0.6500"]
    ]
    page = visit(site / "dataset-public.html")
    assert table_text(page.locator("#challenge")) == [["psnr", "FR_Image", "0.9000", "–", "–"]]
    expect(page.locator("#worst tbody th")).to_have_text(["g1/x.mp4", "g1/y.mp4"])
    expect(page.locator(".scores, #pair")).to_have_count(0)
    assert draw_all_charts(page) == 2
    expect(visit(site / "dataset-own.html").locator("#winners")).to_contain_text("on public: agreement -0.25")


def test_a_thinned_curve_keeps_its_worst_frame(visit, tmp_path):
    curve = [30.0] * 5000
    curve[3333] = 12.0
    page = visit(index_of(tmp_path, {"psnr": {"a": {"long": curve}}}, frames=5000))
    expect(page.locator("#worst tbody")).to_contain_text("frame 3333 · 12.00")


@pytest.mark.parametrize("language", ["en", "zh"])
def test_twelve_methods_differ_in_colour_and_fit_a_phone(visit, tmp_path, language):
    methods = [f"a_method_with_a_long_name_{number}" for number in range(12)]
    runtimes = {method: {"clip": runtime(1.0 + place)} for place, method in enumerate(methods)}
    dataset = made_up_dataset(tmp_path / "set", random_values(["psnr"], methods, ["clip"]), [PSNR], runtimes=runtimes)
    site = build(tmp_path, [dataset], language=language)
    page = visit(site / "index.html")
    looks = page.locator(".method").evaluate_all(
        "all => all.map(one => [one.textContent, one.firstChild.style.cssText])"
    )
    assert len(set(map(tuple, looks))) == len({colour for _, colour in looks}) == 12
    page.set_viewport_size({"width": 360, "height": 700})
    for file in site.glob("*.html"):
        assert visit(file).evaluate("document.documentElement.scrollWidth") == 360


def test_the_first_page_is_under_3_mb_at_70_clips_6_methods_and_14_columns(visit, tmp_path):
    names, methods, clips = (
        [f"{kind}_number_{n}" for n in range(count)] for kind, count in [("metric", 14), ("method", 6), ("clip", 70)]
    )
    runtimes = {method: {clip: runtime(1 / 3, vram=1 / 7) for clip in clips} for method in methods}
    index = index_of(tmp_path, random_values(names, methods, clips), map(metric, names), runtimes=runtimes)
    page = visit(index)
    expect(page.locator("#worst tbody tr")).to_have_count(6)
    loaded = page.locator("script[src], link[rel=stylesheet]").evaluate_all(
        "all => all.map(one => one.getAttribute('src') ?? one.getAttribute('href'))"
    )
    assert "static/bokeh.min.js" in loaded
    assert sum((index.parent / file).stat().st_size for file in [index.name, *loaded]) < 3_000_000
