import pytest

from support.analysis_cli import run
from support.scored_dataset import by_clip, metric, put, scored_dataset, summarised
from vsr_shootout.errors import ShootoutError

DECISION = {"metric": "lpips", "margin": 0.1}
CLOSE = [0.01, -0.02, 0.03, 0.0, 0.02, 0.01]
WORSE = [0.5, 0.6, 0.4, 0.5, 0.7, 0.5]
BETTER = [-delta for delta in WORSE]
CLOSE_OR_BETTER = [0.0, 0.0, 0.0, 0.0, -0.5, -0.6]
SCATTERED = [1.0, -1.0, 0.9, -0.9, 0.5, -0.5]


def finish(root, deltas, name="lpips", methods=("new", "old"), **options):
    """A dataset in which the first method's values, where lower is better, exceed the second's by `deltas`."""
    values = {name: dict(zip(methods, [by_clip(deltas), by_clip([0.0] * len(deltas))], strict=True))}
    summarised(scored_dataset(root, values, **options), [metric(name, higher_is_better=False)], DECISION)


@pytest.mark.parametrize(
    ("deltas", "flags", "status", "words"),
    [
        (CLOSE, [], 0, "new is no worse than old"),
        (BETTER, [], 0, "margin 0.1, 6 clips"),
        (CLOSE_OR_BETTER, [], 0, "no worse"),
        (WORSE, [], 1, "verdict is worse"),
        (SCATTERED, [], 1, "verdict is undecided"),
        (BETTER[:5], [], 1, "5 clips, and a verdict takes 6"),
        ([*BETTER, None], [], 1, "1 clip left out of lpips: clip006"),
        (WORSE, ["--margin", 1], 0, "margin 1,"),
        (CLOSE, ["--margin", 0], 1, "undecided"),
        (BETTER, ["--demand", "better"], 0, "new is better than old"),
        (CLOSE, ["--demand", "better"], 1, "verdict is equivalent"),
        (CLOSE, ["--demand", "equivalent"], 0, "equivalent to"),
        (BETTER, ["--demand", "equivalent"], 1, "verdict is better"),
    ],
)
def test_exit_status_and_reason(tmp_path, deltas, flags, status, words):
    finish(tmp_path / "one", deltas)
    result = run("assert", tmp_path, "new", "old", *flags)
    assert result.exit_code == status
    [line] = result.output.splitlines()
    assert words in line


def test_either_method_can_be_on_trial_in_a_folder_or_a_file(tmp_path):
    finish(tmp_path / "one", WORSE)
    for place in (tmp_path, tmp_path / "one", tmp_path / "one" / "summary.json"):
        assert run("assert", place, "old", "new").exit_code == 0


def test_it_must_hold_on_every_dataset_that_has_both_methods(tmp_path):
    finish(tmp_path / "good", CLOSE)
    finish(tmp_path / "other_methods", WORSE, methods=("new", "third"))
    finish(tmp_path / "other_metric", WORSE, name="niqe")
    result = run("assert", tmp_path, "new", "old")
    assert result.exit_code == 0
    assert [line.split(":")[0] for line in result.output.splitlines()] == ["PASS good", "SKIP other_metric"]

    finish(tmp_path / "holed", CLOSE, left_out=["broken"])
    assert run("assert", tmp_path, "new", "old").exit_code == 1
    assert run("assert", tmp_path, "new", "old", "--dataset", "good").exit_code == 0
    assert "margin 0," in run("assert", tmp_path, "new", "old", "--metric", "niqe").output


def test_an_unfinished_dataset_fails(tmp_path):
    finish(tmp_path / "good", CLOSE)
    put(tmp_path / "begun" / "manifest.json", {})
    result = run("assert", tmp_path, "new", "old")
    assert result.exit_code == 1
    assert "FAIL begun" in result.output


@pytest.mark.parametrize(
    ("place", "arguments", "words"),
    [
        ("", ["new", "odl"], "The methods there: new, old"),
        ("", ["new", "new"], "two different"),
        ("", ["new", "old", "--dataset", "two"], "no dataset two"),
        ("", ["new", "old", "--metric", "psnr"], "psnr is not scored here"),
        ("", ["new", "old", "--margin", "nan"], "--margin"),
        ("nowhere", ["new", "old"], "no summary.json"),
        ("one/manifest.json", ["new", "old"], "not a dataset's summary.json"),
        ("one/summary.csv", ["new", "old"], "not valid JSON"),
    ],
)
def test_a_question_that_cannot_be_asked_is_an_error_not_a_pass(tmp_path, place, arguments, words):
    finish(tmp_path / "one", CLOSE)
    with pytest.raises(ShootoutError, match=words):
        run("assert", tmp_path / place, *arguments)
