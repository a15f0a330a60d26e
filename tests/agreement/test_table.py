import numpy as np
import pandas as pd
import pytest
from scipy import stats

from support.analysis_cli import run
from support.scored_dataset import read_rows
from vsr_shootout.errors import ShootoutError

TABLE = """\
video,source,mos,psnr,LPIPS,mine
a,café,1.5,30.5,0.5,7
b,café,2.5,31.5,0.25,7
c,café,3.5,29.5,0.125,7
d,park,4.25,35.5,0.125,1
e,park,2.25,33.5,0.75,2
f,park,1.25,31.5,0.5,2
"""


def agreement(folder, table, *flags, encoding="utf-8"):
    (folder / "table.csv").write_bytes(table.encode(encoding))
    result = run("agreement", folder / "table.csv", "--score", "mos", "--group", "source", "--output", folder, *flags)
    assert result.exit_code == 0
    return {row.pop("metric"): row for row in read_rows(folder / "agreement.csv")}, result.output


@pytest.mark.parametrize(
    ("group", "lpips", "psnr"), [("source", -0.8489, 0.4399), ("source_encoding", -0.4794, -0.0937)]
)
def test_the_avt_study(shared_data, tmp_path, group, lpips, psnr):
    path = shared_data / "viewers" / "avt_vqdb_uhd_1_vsr.csv"
    run("agreement", path, "--score", "mos", "--group", group, "--output", tmp_path)
    found = pd.read_csv(tmp_path / "agreement.csv", index_col="metric")
    assert len(found) == 9
    assert found.loc[["lpips-alex", "psnr-y"], "srocc"].tolist() == pytest.approx([lpips, psnr], abs=5e-5)

    groups = [rows for _, rows in pd.read_csv(path).groupby(group)]
    row = found.loc["lpips-alex"]
    for name, oracle in (("kendall", stats.kendalltau), ("plcc", stats.pearsonr), ("srocc", stats.spearmanr)):
        each = [oracle(rows["mos"], rows["lpips-alex"]).statistic for rows in groups]
        assert row[name] == pytest.approx(np.mean(each))
    interval = stats.bootstrap(
        (each,), np.mean, n_resamples=2000, method="percentile", rng=np.random.default_rng(20260821)
    ).confidence_interval
    assert (row["ci_low"], row["ci_high"]) == pytest.approx(tuple(interval))
    picks = [rows.loc[rows["lpips-alex"].idxmin(), "mos"] == rows["mos"].max() for rows in groups]
    assert row["picks_winner"] == pytest.approx(np.mean(picks))


def test_signs_winners_and_undefined_groups(tmp_path):
    rows, output = agreement(tmp_path, TABLE)
    assert [rows["psnr"][key] for key in ("srocc", "picks_winner")] == ["0.25", "0.5"]
    assert [rows["LPIPS"][key] for key in ("srocc", "picks_winner")] == ["-0.75", "1.0"]
    assert [rows["mine"][key] for key in ("groups", "ci_low", "picks_winner")] == ["1", "", ""]
    assert float(rows["mine"]["srocc"]) == pytest.approx(-(3**0.5) / 2)
    assert "mine is undefined in 1 of 2 groups" in output


def test_a_direction_can_be_given_and_a_tied_pick_is_drawn_by_lot(tmp_path):
    rows, _ = agreement(tmp_path, TABLE, "--lower", "mine", "--metric", "mine")
    assert list(rows) == ["mine"]
    assert float(rows["mine"]["picks_winner"]) == pytest.approx((1 / 3 + 1) / 2)


def test_a_correlation_that_is_nowhere_defined_is_empty(tmp_path):
    rows, output = agreement(tmp_path, "source,mos,psnr\nx,1,5\nx,2,5\n")
    assert [rows["psnr"][key] for key in ("srocc", "kendall", "plcc", "groups")] == ["", "", "", "0"]
    assert "undefined" in output


def test_missing_values_are_left_out_and_infinity_ranks_first(tmp_path):
    rows, output = agreement(tmp_path, "source,mos,psnr\nx,1,30\nx,2,#N/A\nx,3,inf\nx,,99\n")
    assert (rows["psnr"]["srocc"], rows["psnr"]["plcc"]) == ("1.0", "")
    assert "no value for 1 video" in output
    assert "line 5" in output


HEADER, *ROWS = TABLE.splitlines(keepends=True)
SAVED_OTHERWISE = {
    "mark and CRLF": "\ufeff" + TABLE.replace("\n", "\r\n"),
    "semicolons and decimal commas": "sep=;\n" + TABLE.replace(",", ";").replace(".", ","),
    "quoted decimal commas": "".join('"' + '","'.join(r.split(",")).replace(".", ",") + '"\n' for r in TABLE.split()),
    "tabs": TABLE.replace(",", "\t"),
    "title and empty rows": "Our study,,,\n\n" + TABLE.replace("\n", ",,\n,,,\n"),
    "spaces and case": TABLE.replace(",", " , ").replace("mos", "MOS").replace("source", "Source"),
    "unnamed index": "," + HEADER + "".join(f"{index},{row}" for index, row in enumerate(ROWS)),
    "other order and a repeated header": HEADER + "".join(ROWS[:1:-1]) + HEADER + ROWS[1] + ROWS[0],
    "a decomposed accent": TABLE.replace("é", "e\u0301", 1),
}


@pytest.mark.parametrize("table", SAVED_OTHERWISE.values(), ids=SAVED_OTHERWISE)
def test_a_table_saved_by_a_spreadsheet_reads_the_same(tmp_path, table):
    assert agreement(tmp_path, table)[0] == agreement(tmp_path, TABLE)[0]


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_another_encoding_must_be_named(tmp_path, encoding):
    with pytest.raises(ShootoutError, match="--encoding"):
        agreement(tmp_path, TABLE, encoding=encoding)
    assert agreement(tmp_path, TABLE, "--encoding", encoding, encoding=encoding)[0] == agreement(tmp_path, TABLE)[0]


@pytest.mark.parametrize(
    ("table", "words"),
    [
        (TABLE.replace("29.5", "29.5 dB"), "line 4, column psnr: '29.5 dB' is not a number"),
        (TABLE.replace("29.5", '"29,5"'), "line 2, column mos: '1.5' is not a number with a decimal comma"),
        ("source;mos;psnr\nx;1;1,234\nx;2;2,345\n", "'1,234' is not a number.*--decimal-comma"),
        (TABLE.replace("29.5", "29,5"), "line 4: 7 fields under a header of 6"),
        (TABLE.replace("e,park", "e,"), "line 6, column source: the group is empty"),
        (TABLE.replace("e,park", "e,Park"), "differ only in case"),
        (TABLE.replace("e,park", '"e,park'), "quote left open"),
        (TABLE.replace("mine", "psnr"), "two columns called 'psnr'"),
        (TABLE.replace("mos", "dmos"), "Did you mean 'dmos'"),
        (TABLE.replace("source", "clip"), "no column 'source'"),
        (HEADER, "no row with a number"),
        ("source,mos\nx,1\n", "no column of numbers"),
    ],
)
def test_a_doubtful_table_is_refused_with_its_cause(tmp_path, table, words):
    with pytest.raises(ShootoutError, match=words):
        agreement(tmp_path, table)


def test_the_table_is_never_overwritten(tmp_path):
    (tmp_path / "agreement.csv").write_text(TABLE)
    with pytest.raises(ShootoutError, match="would replace"):
        run("agreement", tmp_path / "agreement.csv", "--score", "mos", "--output", tmp_path)
