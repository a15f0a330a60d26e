"""Whatever goes wrong, the rest is done, nothing is left running, and the same command carries on."""

import os
import random
import signal
import subprocess
import time

import pytest

from support.project import cells_among, command, function_metric, read_csv

TABLES = [f"{dataset}/{name}.csv" for dataset in ("one", "two") for name in ("results_raw", "summary", "paired")]


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def faulty_metric(project, fault):
    flag = project.folder / "fault"
    flag.touch()
    project.study["metrics"].append(function_metric("faulty", "faulty", options={"flag": str(flag), "fault": fault}))
    return flag


def start_hanging(project):
    (project.folder / "fault").touch()
    project.study["methods"]["mine"] = command("--only a --while fault --hang")
    process = project.start()
    wait_until((project.folder / "hanging").exists)
    return process


def test_a_failing_method_costs_one_clip_and_is_retried_alone(fresh):
    (fresh.folder / "fault").touch()
    fresh.study["methods"]["mine"] = command("--only b --while fault --fail")
    run = fresh.run(status=1)
    assert {clip for _, clip, _, _ in run.cells} == {"a", "c"}
    assert {row["clip"] for row in read_csv(fresh.results / "one/results_raw.csv")} == {"a"}
    assert fresh.record("one/summary.json")["left_out"] == ["b"]
    assert (fresh.results / "site/index.html").exists()
    log = "results/one/logs/b/restore_mine.log"
    assert all(words in "".join(run.text.splitlines()[-3:]) for words in ("one / b / mine", log))
    assert "the upscaler broke" in (fresh.folder / log).read_text()

    (fresh.folder / "fault").unlink()
    run = fresh.run()
    assert run.restored == {("b", "mine")}
    assert {clip for _, clip, _, _ in run.cells} == {"b"}
    assert fresh.record("one/summary.json")["left_out"] == []


def test_an_output_that_the_gate_rejects_is_made_again_and_costs_no_other_cell(finished):
    (finished.folder / "fault").touch()
    finished.study["datasets"]["one"]["max_lost_frames"] = 1
    finished.study["methods"]["mine"] = command("--only b --while fault --drop 2")
    assert {clip for _, clip, _, _ in finished.run(status=1).cells} == {"a", "c"}

    (finished.folder / "fault").unlink()
    run = finished.run()
    assert run.restored == {("b", "mine")}
    assert run.cells == {("one", "b", "mine", "error"), ("one", "b", "mine", "light")}


@pytest.mark.parametrize("fault", ["crash_once", "hang_once", "freeze_once"])
def test_a_lost_worker_is_replaced(finished, fault):
    flag = faulty_metric(finished, fault)
    finished.study["stall_timeout"] = 8
    assert len(finished.run("dataset_two").cells) == 2
    assert not flag.exists()
    assert not finished.processes()


@pytest.mark.parametrize("fault", ["crash", "raise"])
def test_a_broken_metric_fails_only_its_own_cells(fresh, fault):
    flag = faulty_metric(fresh, fault)
    assert "two / c / nearest" in fresh.run("dataset_two", status=1).text
    assert {row["metric"] for row in read_csv(fresh.results / "two/results_raw.csv") if row["value"]} == {
        "error",
        "light",
    }
    flag.unlink()
    assert {metric for *_, metric in fresh.run("dataset_two").cells} == {"faulty"}


def test_a_second_run_is_refused_and_ctrl_c_leaves_nothing_behind(finished):
    first = start_hanging(finished)
    assert "Another run is using" in finished.run(status=2).text.splitlines()[-1]

    os.killpg(first.pid, signal.SIGINT)
    text, _ = first.communicate(timeout=60)
    assert first.returncode == 1
    assert text.splitlines()[-1] == "Interrupted. The same command resumes."
    assert "Traceback" not in text
    wait_until(lambda: not finished.processes(), 10)

    (finished.folder / "fault").unlink()
    assert {method for _, _, method, _ in finished.run().cells} == {"mine"}


def test_a_commands_children_die_with_a_killed_run(finished):
    process = start_hanging(finished)
    assert "sleep" in {left.name() for left in finished.processes()}
    process.kill()
    process.communicate()
    wait_until(lambda: not finished.processes(), 10)


def test_ten_kills_change_no_byte_of_the_tables(fresh, finished):
    chance = random.Random(20260821)
    moments = sorted(chance.sample(range(1, len(finished.stamps()) - 1), 10))
    scored = {}
    for records in moments:
        process = fresh.start()
        wait_until(lambda: process.poll() is not None or len(list(fresh.results.glob("[!.]*/**/*.json"))) >= records)  # noqa: B023
        time.sleep(chance.random() * 0.02)
        process.kill()
        process.communicate()
        wait_until(lambda: not fresh.processes(), 10)
        for path in fresh.results.glob("*/scores/*/*/[!.]*.json"):
            # Snakemake touches a finished file, so the inode is what shows a rewrite.
            assert scored.setdefault(path, path.stat().st_ino) == path.stat().st_ino
    run = fresh.run()
    assert not run.cells & cells_among(str(path.relative_to(fresh.results)) for path in scored)
    for table in TABLES:
        assert (fresh.results / table).read_bytes() == (finished.results / table).read_bytes()


def test_a_run_resumes_after_a_full_disk(fresh, finished):
    fresh.results.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=200k", "tmpfs", fresh.results], check=False).returncode:
        pytest.skip("needs the right to mount a small file system")
    try:
        assert "No space left on device" in fresh.run(status=1).text
        subprocess.run(["mount", "-o", "remount,size=100m", fresh.results], check=True)
        fresh.run()
        for table in TABLES:
            assert (fresh.results / table).read_bytes() == (finished.results / table).read_bytes()
    finally:
        subprocess.run(["umount", "--lazy", fresh.results], check=True)
