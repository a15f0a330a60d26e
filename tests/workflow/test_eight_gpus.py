"""What the work itself saw, with eight simulated devices and a study of the real size."""

from collections import Counter, defaultdict

from support.simulation import MODELS, PROFILE, read_lines, simulated_study


def test_workers_keep_to_their_device_and_load_each_model_once(tmp_path):
    project = simulated_study(tmp_path, clips=70, restore_seconds=0.05, cell_seconds=0.004)
    run = project.run(*PROFILE, plain=True)
    assert len(run.cells) == 4620
    assert len(run.text.splitlines()) < 150
    assert "ETA" in run.text
    diary = read_lines(tmp_path / "diary.jsonl")

    assert {entry["gpu"] for entry in diary} == set("01234567")
    assert set(Counter(pid for pid, _ in {(entry["pid"], entry["gpu"]) for entry in diary}).values()) == {1}
    assert set(Counter((entry["gpu"], entry["name"]) for entry in diary if entry["event"] == "load").values()) == {1}

    work = defaultdict(list)
    for entry in diary:
        if entry["event"] == "work":
            work[entry["gpu"]].append(entry)
    assert sum(entry["name"] in MODELS for entries in work.values() for entry in entries) == 280
    for entries in work.values():
        for timed in (entry for entry in entries if entry["name"] in MODELS):
            assert [other for other in entries if other["start"] < timed["end"] and timed["start"] < other["end"]] == [
                timed
            ]
