import json
import math
import uuid
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import optimize, special

from support.scored_dataset import metric, read_rows, scored_dataset, summarised
from vsr_shootout.agreement.bradley_terry import fit
from vsr_shootout.agreement.report import report
from vsr_shootout.errors import ShootoutError

STRENGTHS = {"a": 1.2, "b": 0.4, "c": -0.3, "d": -1.3}
TRUTH = np.array(list(STRENGTHS.values()))
CLIPS = ["x", "y", "z"]
METRICS = [metric("psnr"), metric("niqe", higher_is_better=False)]


def vote(left, right, choice="left", clip="x", **fields):
    return {
        "id": uuid.uuid4().hex,
        "dataset": "set",
        "clip": clip,
        "left": left,
        "right": right,
        "left_digest": f"digest of {left} on {clip}",
        "right_digest": f"digest of {right} on {clip}",
        "choice": choice,
        **fields,
    }


def reported(folder, *files):
    """Both metrics rise with the true strengths, so psnr follows the viewers and niqe opposes them."""
    values = {m["name"]: {method: dict.fromkeys(CLIPS, s) for method, s in STRENGTHS.items()} for m in METRICS}
    dataset = scored_dataset(folder / "set", values)
    summarised(dataset, METRICS)
    paths = [folder / f"votes{index}.json" for index in range(len(files))]
    for path, votes in zip(paths, files, strict=True):
        path.write_text(json.dumps({"format_version": 1, "votes": votes}))
    result = report(dataset, METRICS, list(map(str, paths)))
    json.dumps(result, allow_nan=False)
    return result


def overall(result):
    return {row["method"]: row for row in result["strengths"] if row["clip"] is None}


def simulated_wins(rng, strengths, votes):
    wins = np.triu(rng.binomial(votes, special.expit(strengths[:, None] - strengths)), 1)
    return wins + np.tril(votes - wins.T, -1)


def test_known_strengths_are_recovered_and_feed_the_agreement_table(tmp_path):
    rng = np.random.default_rng(0)
    votes = [
        vote(a, b, "left" if rng.random() < special.expit(STRENGTHS[a] - STRENGTHS[b]) else "right", clip)
        for clip in CLIPS
        for a, b in combinations(STRENGTHS, 2)
        for _ in range(200)
    ]
    result = reported(tmp_path, votes)
    assert {method: row["score"] for method, row in overall(result).items()} == pytest.approx(STRENGTHS, abs=0.12)
    assert [(row["srocc"], row["picks_winner"], row["groups"]) for row in result["rows"]] == [(1, 1, 3), (1, 0, 3)]
    assert [row["votes"] for row in read_rows(tmp_path / "set" / "strengths.csv")] == ["1800"] * 4 + ["600"] * 12
    assert result["notes"] == []


def test_the_scores_maximise_the_likelihood():
    wins = simulated_wins(np.random.default_rng(1), TRUTH, 12)
    best = optimize.minimize(lambda s: -(wins * special.log_expit(s[:, None] - s)).sum(), np.zeros(4)).x
    assert fit(wins[None]).scores == pytest.approx(best - best.mean(), abs=1e-4)


def test_two_methods_give_the_log_odds_and_its_textbook_error():
    result = fit(np.array([[[0, 30], [10, 0]]]))
    assert result.scores[0] - result.scores[1] == pytest.approx(math.log(3))
    assert 2 * result.half_widths[0] == pytest.approx(1.959964 * math.sqrt(1 / 30 + 1 / 10))


@pytest.mark.parametrize(("clips", "spread"), [(1, 0.0), (10, 0.7)])
def test_intervals_cover_the_truth_also_where_clips_disagree(clips, spread):
    rng = np.random.default_rng(2)

    def study(size):
        return np.array([simulated_wins(rng, TRUTH + rng.normal(0, spread, 4), 30) for _ in range(size)])

    truth = fit(study(4000)).scores
    fits = [fit(study(clips)) for _ in range(200)]
    assert 0.92 < np.mean([np.abs(one.scores - truth) <= one.half_widths for one in fits]) < 0.985


@given(arrays(float, (2, 5, 5), elements=st.sampled_from([0, 0, 0, 0.5, 1, 3, 5000])))
def test_any_votes_give_finite_centred_scores(wins):
    wins *= 1 - np.eye(5)
    wins[0, 0, 1] += 1
    result = fit(wins)
    scored = ~np.isnan(result.scores)
    assert scored.sum() >= 2
    assert result.scores[scored].sum() == pytest.approx(0, abs=1e-7)
    assert (result.half_widths[scored] > 0).all()


def test_a_method_that_never_loses_leads_by_a_finite_amount_and_is_reported(tmp_path):
    result = reported(
        tmp_path, [*(vote("a", "b") for _ in range(10)), vote("b", "c"), vote("c", "b"), vote("c", "d", "tie")]
    )
    rows = overall(result)
    assert rows["a"]["score"] - rows["b"]["score"] == pytest.approx(math.log(10.5 / 0.5))
    assert rows["b"]["score"] == rows["c"]["score"] == rows["d"]["score"]
    assert [note.split(" to ")[0] for note in result["notes"]] == ["a never lost"]


def test_methods_never_compared_with_the_rest_get_no_score(tmp_path):
    result = reported(tmp_path, [vote("a", "b"), vote("c", "d"), vote("c", "d", "right")])
    assert [(row["votes"], row["score"]) for row in overall(result).values()] == [(1, None), (1, None), (2, 0), (2, 0)]
    assert result["notes"][0].startswith("No score for a, b: never compared")


def test_votes_count_once_and_only_on_present_outputs(tmp_path):
    good = [vote("a", "b"), vote("a", "b", "right")]
    others = [
        vote("a", "b", right_digest="older"),
        vote("a", "gone"),
        vote("a", "b", clip="w"),
        vote("a", "b", dataset="2"),
    ]
    result = reported(tmp_path, good, good + others)
    assert (overall(result)["a"]["votes"], overall(result)["a"]["score"]) == (2, 0)
    assert "1 vote set aside: the output of b has changed since." in result["notes"]
    assert sum("set aside" in note for note in result["notes"]) == 3


def test_no_vote_on_this_dataset(tmp_path):
    result = reported(tmp_path, [vote("a", "b", dataset="another")])
    assert (result["rows"], result["strengths"]) == ([], [])
    assert "no vote on the dataset set" in result["notes"][0]


@pytest.mark.parametrize(
    ("votes", "words"),
    [
        ([vote("a", "b", "both")], r'votes0.json, at \$\["votes"\]\[0\]\["choice"\]'),
        ([vote("a", "a")], "another method"),
        ([vote("a", "b", id="1"), vote("b", "a", id="1")], "another vote has the id"),
        ([{"id": "1"}], "'dataset' is missing"),
        ({}, "expected a list"),
    ],
)
def test_a_bad_vote_file_is_refused_with_the_place(tmp_path, votes, words):
    with pytest.raises(ShootoutError, match=words):
        reported(tmp_path, votes)
