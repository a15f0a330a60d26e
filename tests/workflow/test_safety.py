"""Users' text stays text, their files stay theirs, and what is missing is said before anything runs."""

import shutil
import subprocess
import sys

import pytest

from support.footage import save, synthetic_frames
from support.project import REPO, Project, command, function_metric, read_csv

HOSTILE = '=it\'s "a" $(touch x) {input} {b} <b>视频'


def snapshot(folder):
    return {path: (path.stat().st_mtime_ns, path.stat().st_size) for path in [folder, *folder.rglob("*")]}


def test_a_hostile_name_stays_text_in_a_command_the_tables_and_the_site(tmp_path):
    folder = tmp_path / "my project's folder"
    save(folder / "clips" / f"{HOSTILE}.mp4", synthetic_frames(4))
    study = {
        "datasets": {HOSTILE: {"kind": "source", "path": "clips"}},
        "methods": {HOSTILE: command()},
        "metrics": [function_metric(HOSTILE, "brightness", reference=False)],
    }
    project, before = Project(folder, study), snapshot(folder / "clips")
    assert HOSTILE in project.run().text
    assert not list(tmp_path.rglob("x"))
    assert snapshot(folder / "clips") == before

    (table,) = project.results.glob("[!s]*/results_raw.csv")
    (row,) = read_csv(table)
    assert [row[column] for column in ("dataset", "clip", "method", "metric")] == [f"'{HOSTILE}"] * 4
    page = (project.results / "site/index.html").read_text(encoding="utf-8")
    assert "$(touch x) {input} {b} &lt;b&gt;视频" in page
    assert "<b>视频" not in page


def test_a_precomputed_method_turned_into_ours_leaves_the_users_files_alone(finished):
    shutil.copytree(finished.results / "two/outputs/c/bicubic", finished.folder / "vendor/c")
    before = snapshot(finished.folder / "vendor")
    for method in ({"type": "precomputed", "path": "vendor/{clip}"}, {"type": "resize"}):
        finished.study["methods"]["other"] = method
        assert len(finished.run("dataset_two", "-R", "restore_other").cells) == 2
        assert snapshot(finished.folder / "vendor") == before


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"results": "data/one/out"}, "lies inside"),
        ({"results": "data"}, "which the workflow writes"),
        ({"methods": {"vendor": {"type": "precomputed", "path": "nowhere/{clip}"}}}, "no output for any clip of one"),
        (
            {"methods": {"net": {"type": "cdavsr", "variant": "optimised", "checkpoint": "best.pth"}}},
            "best.pth is missing",
        ),
        ({"metrics": [function_metric("error", python="no/python")]}, "cannot start"),
        ({"datasets": {"one": {"kind": "ground_truth", "path": "Data/one"}}}, "letter case counts"),
        ({"metrcs": []}, "did you mean 'metrics'"),
    ],
)
def test_a_study_that_cannot_work_is_refused_before_anything_is_written(fresh, change, words):
    fresh.study |= change
    before = snapshot(fresh.folder / "data")
    run = fresh.run(status=2)
    assert words in run.text
    assert "Traceback" not in run.text
    assert not fresh.results.exists()
    assert snapshot(fresh.folder / "data") == before


def test_wrong_weights_end_the_run_before_any_method_that_needs_the_gpu(fresh, torch_home):
    fresh.study |= {"methods": {"mine": command()}, "metrics": ["lpips"]}
    fresh.study["weights"] = {"alexnet": str(torch_home / "hub/pyiqa/DISTS_weights-f5e65c96.pth")}
    run = fresh.run(status=1)
    assert "alexnet" in run.text.splitlines()[-2]
    assert "Traceback" not in run.text
    assert not run.restored


def test_two_clips_with_one_name_and_an_empty_video_cost_only_themselves(fresh):
    save(fresh.folder / "data/one/a.mkv", synthetic_frames(4))
    (fresh.folder / "data/one/empty.mp4").touch()
    assert {clip for _, clip, _, _ in fresh.run("dataset_one", status=1).cells} == {"b"}
    fatal = [row for row in read_csv(fresh.results / "one/issues.csv") if row["severity"] == "fatal"]
    assert [row["clip"] for row in fatal] == ["a", "empty"]


def test_the_shipped_study_plans_on_stand_in_clips_and_says_what_is_missing(tmp_path):
    (tmp_path / "config").mkdir()
    shutil.copy(REPO / "config/config.yaml", tmp_path / "config")

    def snakemake(*flags):
        command = [sys.executable, "-m", "snakemake", "-s", REPO / "Snakefile", "--profile", REPO / "profiles/gpu8"]
        return subprocess.run([*command, *flags], cwd=tmp_path, capture_output=True, text=True, check=False)

    without_data = snakemake("-n")
    assert without_data.returncode == 2
    assert all(
        f"{tmp_path}/data/{name} does not exist. Put" in without_data.stderr for name in ("minimax20", "UDM10/GT")
    )

    for name, clips in {"minimax20": 2, "UDM10/GT": 1, "YouHQ40": 3}.items():
        (tmp_path / "data" / name).mkdir(parents=True)
        for clip in range(clips):
            (tmp_path / "data" / name / f"{clip}.mp4").touch()
    planned = snakemake("-n")
    assert planned.returncode == 0
    counts = dict(line.split() for line in planned.stdout.splitlines() if len(line.split()) == 2)
    assert [counts[rule] for rule in ("restore_swiftvr_official", "score_dists", "score_dslpips", "score_dover")] == [
        "6",
        "24",
        "12",
        "36",
    ]
