"""The site's words: both languages, the verdict's sentences, and the copies of the summary."""

import re
from pathlib import Path

import pytest

from support.made_up_results import made_up_dataset, runtime
from support.scored_dataset import by_clip, metric
from vsr_shootout import site
from vsr_shootout.site import exports
from vsr_shootout.site.numbers import signed
from vsr_shootout.site.private_paths import PathFilter
from vsr_shootout.site.results import Results
from vsr_shootout.site.text import Text
from vsr_shootout.site.verdict import outcome
from vsr_shootout.statistics.pairs import MIN_CLIPS

EN, ZH = Text("en"), Text("zh")
METRICS = [metric("psnr"), metric("niqe", higher_is_better=False, family="no_reference")]


def results_of(tmp_path, values, **settings):
    values = {name: {method: by_clip(own) for method, own in methods.items()} for name, methods in values.items()}
    return Results.read(made_up_dataset(tmp_path / "set", values, METRICS[: len(values)], **settings), False)


def test_both_languages_have_the_same_keys_and_fields():
    def fields(text):
        return {key: set(re.findall(r"{(\w+)}", words)) - {"s"} for key, words in text.strings.items()}

    assert fields(EN) == fields(ZH)


def test_every_key_that_the_code_spells_out_exists():
    sources = [path for path in Path(site.__file__).parent.rglob("*") if path.suffix in {".py", ".html", ".js"}]
    keys = {key for path in sources for key in re.findall(r"""\bt\(["'](\w+\.\w+)["'][,)]""", path.read_text("utf-8"))}
    assert len(keys) > 100
    assert keys <= EN.strings.keys()


def test_the_words_name_the_real_least_number_of_clips():
    assert f"至少有 {MIN_CLIPS} 条" in ZH.strings["verdict.basis"]


@pytest.mark.parametrize(
    ("rival", "headline"),
    [
        ([29.0] * 6, "b is better than every other method on PSNR."),
        ([29.95] * 6, "b is equivalent to a on PSNR, and no method is better."),
        ([28.0, 31.9] * 3, "b has the best PSNR, but whether it leads a by more than the margin is undecided."),
        ([28.0, 32.0] * 3, "The best PSNR is a tie, and a against b is undecided."),
    ],
)
def test_the_headline_follows_the_verdicts(tmp_path, rival, headline):
    runtimes = {"a": by_clip([runtime(1.0)] * 6), "b": by_clip([runtime(3.0)] * 6)}
    decision = {"metric": "psnr", "margin": 0.1}
    found = outcome(
        results_of(tmp_path, {"psnr": {"a": rival, "b": [30.0] * 6}}, decision=decision, runtimes=runtimes), EN
    )
    assert found.headline == headline
    assert ("a is equivalent to b and 3.00× as fast." in found.remarks) == ("equivalent" in headline)


@pytest.mark.parametrize(("niqe_of_b", "disagree"), [(3.0, True), (4.0, False), (5.0, False)])
def test_disagreement_is_said_only_when_the_leaders_differ(tmp_path, niqe_of_b, disagree):
    found = outcome(
        results_of(tmp_path, {"psnr": {"a": [30.0], "b": [25.0]}, "niqe": {"a": [4.0], "b": [niqe_of_b]}}), EN
    )
    assert ("the first favour a, the second b" in (found.disagreement or "")) == disagree
    assert found.headline == (
        "No method is best on every metric." if disagree else "a has the best mean on every metric."
    )


def test_markdown_and_latex_escape_names(tmp_path):
    results = results_of(tmp_path, {"psnr": {"a|<b>_\n*": [30.0], r"[x]\input{y} 5% & $": [25.0]}})
    assert exports.markdown(results, EN).splitlines() == [
        "| Method | PSNR ↑ |",
        "| :-- | --: |",
        r"| a\|\<b\>\_ \* | **30.00** |",
        r"| \[x\]\\input{y} 5% \& \$ | 25.00 |",
    ]
    assert exports.latex(results, EN).splitlines()[3:7] == [
        r"Method & PSNR $\uparrow$ \\",
        r"\midrule",
        r"a\textbar{}\textless{}b\textgreater{}\_ {*} & \textbf{30.00} \\",
        r"{[}x{]}\textbackslash{}input\{y\} 5\% \& \$ & 25.00 \\",
    ]


def test_a_small_difference_does_not_read_as_zero():
    assert [signed(value, 2) for value in (0.126, -0.0004, 0.0, None)] == ["+0.13", "-4.0e-04", "0.00", "–"]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("/mnt/team data/GT/clip 1 is missing", "…/GT/clip 1 is missing"),
        ("see /srv/study/results/set/logs/a.log", "see …/results/set/logs/a.log"),
        ("/srv/vendor/x2/{clip}", "…/x2/{clip}"),
        ("/opt/env/bin/python up.py --model=/nfs/me/x2.pth", "…/python up.py --model=…/x2.pth"),
        ("../../../../home/someone/GT/clip", "…/GT/clip"),
        ("</script> 1/2 outputs/a/b", "</script> 1/2 outputs/a/b"),
    ],
)
def test_private_folders_are_cut(text, shown):
    command = "/opt/env/bin/python up.py --model=/nfs/me/x2.pth {input} {output}"
    options = [{"path": "/mnt/team data/GT"}, {"path": "/srv/vendor/x2/{clip}"}, {"command": command}]
    private = PathFilter(Path("/srv/study/results"), options)
    assert private({"key": [text]}) == {"key": [shown]}
