import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from support.scored_dataset import by_clip, metric, put, read_rows, scored_dataset, summarised
from vsr_shootout.layout import DatasetLayout
from vsr_shootout.records import store

PSNR, NIQE = metric("psnr"), metric("niqe", higher_is_better=False)
SCORE_TABLES = ["results_raw.csv", "summary.csv", "paired.csv"]


def random_values(methods="abc", clips=7):
    rng = np.random.default_rng(0)
    return {name: {m: by_clip(rng.normal(30, 2, clips).tolist()) for m in methods} for name in ("psnr", "niqe")}


def codes(summary):
    return [(issue["clip"], issue["method"], issue["severity"], issue["code"]) for issue in summary["issues"]]


def test_the_tables_agree_with_pandas_on_the_raw_values(tmp_path):
    values = random_values()
    summary = summarised(scored_dataset(tmp_path, values), [PSNR, NIQE])
    raw, table, paired = (pd.read_csv(tmp_path / name) for name in SCORE_TABLES)

    assert list(raw)[:5] == ["dataset", "clip", "method", "metric", "value"]
    assert ",".join(paired).startswith(
        "metric,method_a,method_b,n,mean_delta,median_delta,wins,ties,losses,ci_low,ci_high,significant,"
    )
    assert len(raw) == 42
    assert raw["value"].tolist() == pytest.approx([values[r.metric][r.method][r.clip] for r in raw.itertuples()], 1e-14)
    table = table.set_index(["metric", "method"]).sort_index()
    expected = raw.groupby(["metric", "method"])["value"].agg(["mean", "median", "std"])
    pd.testing.assert_frame_equal(table[list(expected)], expected)
    for name, ascending in (("psnr", False), ("niqe", True)):
        ranks = expected.loc[name, "mean"].rank(ascending=ascending)
        assert table.loc[name, "rank"].to_dict() == ranks.to_dict()
        assert summary["winners"][name] == [ranks.idxmin()]
    assert paired[["method_a", "method_b"]].sum(axis=1).tolist() == ["ab", "ac", "bc"] * 2
    assert sorted(summary["files"]) == sorted([*SCORE_TABLES, "runtime.csv", "issues.csv"])


def test_another_process_writes_the_same_bytes_without_heavy_imports(tmp_path):
    dataset = scored_dataset(tmp_path, random_values(clips=20))
    summarised(dataset, [PSNR, NIQE])
    before = [(tmp_path / name).read_bytes() for name in SCORE_TABLES]
    for name in SCORE_TABLES:
        (tmp_path / name).unlink()
    script = (
        "import sys, vsr_shootout.terminal\n"
        "from vsr_shootout.statistics.summarise import summarise\n"
        f"summarise({dataset!r}, {[PSNR, NIQE]!r}, None)\n"
        "assert not {'pandas', 'scipy', 'torch'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
    assert [(tmp_path / name).read_bytes() for name in SCORE_TABLES] == before


def test_another_metric_leaves_a_pair_as_it_was(tmp_path):
    dataset = scored_dataset(tmp_path, random_values())
    assert summarised(dataset, [NIQE, PSNR])["paired"][3:] == summarised(dataset, [PSNR])["paired"]


def test_tied_methods_share_the_rank_and_the_win(tmp_path):
    values = {"psnr": {"a": by_clip([0.1, 0.2, 0.3]), "b": by_clip([0.3, 0.2, 0.1]), "c": by_clip([0.0] * 3)}}
    summary = summarised(scored_dataset(tmp_path, values), [PSNR])
    assert summary["winners"] == {"psnr": ["a", "b"]}
    assert summary["consensus"]["average_rank"] == {"a": 1.5, "b": 1.5, "c": 3}


def test_parts_get_columns_and_verdicts_but_no_vote(tmp_path):
    def dover(value):
        return by_clip([{"value": value, "parts": {"technical": value - 1, "aesthetic": value - 2}}] * 6)

    values = {"psnr": {"a": by_clip([31] * 6), "b": by_clip([30] * 6)}, "dover": {"a": dover(0.25), "b": dover(0.75)}}
    metrics = [PSNR, metric("dover", parts=["technical", "aesthetic"])]
    summary = summarised(scored_dataset(tmp_path, values), metrics, {"metric": "dover_technical", "margin": 0.1})
    assert summary["statistics"]["dover_aesthetic"]["b"]["mean"] == -1.25
    assert summary["verdicts"] == [{"method_a": "a", "method_b": "b", "verdict": "worse"}]
    assert summary["consensus"] == {
        "label": "Heuristic ranking — not a calibrated quality score",
        "average_rank": {"a": 1.5, "b": 1.5},
    }


def test_a_decision_on_a_metric_that_the_dataset_lacks_gives_no_verdict(tmp_path):
    summary = summarised(scored_dataset(tmp_path, random_values()), [NIQE], {"metric": "psnr", "margin": 0.1})
    assert (summary["decision"], summary["verdicts"]) == (None, [])


def test_a_frame_undefined_for_one_method_is_left_out_for_all(tmp_path):
    values = {"niqe": {"a": {"x": [1, None, 3]}, "b": {"x": [2, 90, 4]}}}
    summary = summarised(scored_dataset(tmp_path, values), [NIQE])
    assert [(row["value"], row["frames"]) for row in read_rows(tmp_path / "results_raw.csv")] == [
        ("2.0", "2"),
        ("3.0", "2"),
    ]
    assert codes(summary) == [("x", "", "warn", "frames_left_out")]
    assert "1 of 3 frames are undefined for a," in summary["issues"][0]["message"]


def test_a_clip_with_no_frame_defined_for_all_has_no_value(tmp_path):
    values = {"niqe": {"a": {"x": [1, None, None]}, "b": {"x": [None, 2, 2]}}}
    assert summarised(scored_dataset(tmp_path, values), [NIQE])["values"]["niqe"] == {m: {"x": None} for m in "ab"}


UNDEFINED = {"severity": "warn", "code": "undefined_score", "message": "Too small."}


@pytest.mark.parametrize(
    ("cell", "severity", "code", "words"),
    [
        ({"value": None, "frames": [], "notes": [UNDEFINED]}, "warn", "undefined_score", "niqe: Too small."),
        ({"error": {"message": "Boom", "log": "logs/score.log"}}, "fatal", "scoring_failed", "logs/score.log"),
        ({"value": 1.0, "frames": [0, 1]}, "fatal", "frames_mismatch", "niqe.json"),
        ({"value": 1.0, "frames": []}, "fatal", "frames_mismatch", "niqe.json"),
        ({"value": 1.0, "per_frame": [1.0]}, "fatal", "frames_mismatch", "niqe.json"),
    ],
)
def test_a_bad_cell_costs_that_clip_in_that_column_for_every_method(tmp_path, cell, severity, code, words):
    values = random_values()
    values["niqe"]["b"]["clip002"] = cell
    summary = summarised(scored_dataset(tmp_path, values), [PSNR, NIQE])

    assert codes(summary) == [("clip002", "b", severity, code), ("clip002", "", "warn", "value_missing")]
    assert words in read_rows(tmp_path / "issues.csv")[0]["message"]
    assert {(pair["metric"], pair["n"]) for pair in summary["paired"]} == {("psnr", 7), ("niqe", 6)}
    rest = [value for clip, value in values["niqe"]["a"].items() if clip != "clip002"]
    assert summary["statistics"]["niqe"]["a"]["mean"] == pytest.approx(np.mean(rest))
    assert [row["left_out"] for row in read_rows(tmp_path / "summary.csv")] == [""] * 3 + ["clip002"] * 3


def test_a_missing_cell_is_fatal(tmp_path):
    dataset = scored_dataset(tmp_path, random_values())
    DatasetLayout(tmp_path).cell("clip001", "a", "psnr").unlink()
    assert codes(summarised(dataset, [PSNR]))[0] == ("clip001", "a", "fatal", "scoring_failed")


@pytest.mark.parametrize(("a", "b", "sound"), [([1, 2], [1, 2], True), ([1, 2], [1], False), ([2, 3], [2, 3], False)])
def test_a_video_metric_picks_the_same_common_frames_for_all(tmp_path, a, b, sound):
    values = {"tof": {"a": {"x": {"value": 1.0, "frames": a}}, "b": {"x": {"value": 2.0, "frames": b}}}}
    summary = summarised(scored_dataset(tmp_path, values), [metric("tof", is_video=True, every_frame=True)])
    assert summary["values"]["tof"]["a"]["x"] == (1.0 if sound else None)
    assert any(issue["code"] == "frames_mismatch" for issue in summary["issues"]) is not sound


def test_sampled_frames_serve_image_metrics_and_not_those_of_every_frame(tmp_path):
    cells = {"a": {"x": {"value": 1.0, "frames": [0, 2]}}}
    dataset = scored_dataset(tmp_path, {"niqe": cells, "dslpips": cells}, kind="source")
    manifest = store.read(DatasetLayout(tmp_path).manifest)
    manifest["clips"][0]["sampled_frames"] = [0, 2]
    put(DatasetLayout(tmp_path).manifest, manifest)
    summary = summarised(dataset, [NIQE, metric("dslpips", every_frame=True)])
    assert summary["values"] == {"niqe": {"a": {"x": 1.0}}, "dslpips": {"a": {"x": None}}}


def test_methods_scored_under_different_recipes_get_a_warning(tmp_path):
    def cell(device):
        return {"x": {"value": 1.0, "recipe": {"device": device, "frames": [0, 1, 2]}}}

    summary = summarised(scored_dataset(tmp_path, {"psnr": {"a": cell("cpu"), "b": cell("cuda")}}), [PSNR])
    assert codes(summary) == [("x", "", "warn", "mixed_recipes")]
    assert summary["columns"][0]["recipe"] == {"device": "cpu"}


def test_a_clip_that_the_gate_left_out_is_never_read_and_is_named_in_the_first_row(tmp_path):
    dataset = scored_dataset(tmp_path, random_values(), left_out=["clip000"])
    DatasetLayout(tmp_path).cell("clip000", "a", "psnr").write_text("half a fi")
    summary = summarised(dataset, [PSNR])
    assert summary["left_out"] == ["clip000"]
    first = read_rows(tmp_path / "summary.csv")[0]
    assert (first["n"], first["clips_left_out"], first["left_out"]) == ("6", "1", "clip000")
    assert read_rows(tmp_path / "paired.csv")[0]["clips_left_out"] == "1"
    assert [row["code"] for row in read_rows(tmp_path / "issues.csv")] == ["broken"]


def test_no_included_clip(tmp_path):
    dataset = scored_dataset(tmp_path, random_values("ab", 1), left_out=["clip000"])
    summary = summarised(dataset, [PSNR], {"metric": "psnr", "margin": 1})
    assert summary["statistics"]["psnr"]["a"] == {"n": 0, "mean": None, "median": None, "std": None, "rank": None}
    assert summary["winners"] == {"psnr": []}
    assert summary["verdicts"][0]["verdict"] == "undecided"


def test_a_single_method(tmp_path):
    summary = summarised(scored_dataset(tmp_path, random_values("a")), [PSNR])
    assert (summary["winners"], summary["paired"]) == ({"psnr": ["a"]}, [])


def test_a_rated_dataset_keeps_each_videos_own_value_and_has_no_pairs(tmp_path):
    values = {"niqe": {"g/1.mp4": {"g": [1, None, 3]}, "g/2.mp4": {"g": [3, 6, 3]}, "h/1.mp4": {"h": None}}}
    summary = summarised(scored_dataset(tmp_path, values, kind="rated"), [NIQE])
    assert summary["values"]["niqe"] == {"g/1.mp4": {"g": 2}, "g/2.mp4": {"g": 4}, "h/1.mp4": {"h": None}}
    assert (summary["paired"], summary["winners"], summary["statistics"]) == ([], {"niqe": []}, {"niqe": {}})


def test_names_stay_text_in_the_tables(tmp_path):
    clips = ['=1+1, "超分"\n', "latin\udce9"]
    summarised(scored_dataset(tmp_path, {"psnr": {"@m": dict.fromkeys(clips, -1.5)}}), [PSNR])
    rows = read_rows(tmp_path / "results_raw.csv")
    assert [row["clip"] for row in rows] == ['\'=1+1, "超分"\n', "latin\\udce9"]
    assert (rows[0]["method"], rows[0]["value"]) == ("'@m", "-1.5")
