import csv
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.checked_clips import PreparedClip, named
from support.footage import save, synthetic_frames
from support.impairments import enlarged
from vsr_shootout.integrity.gate import build_manifest
from vsr_shootout.integrity.sampling import evenly_spaced
from vsr_shootout.media.read import read_frames
from vsr_shootout.records import store

AWKWARD = "=a 'b' \"c\" $(touch x) {d} <b>视频.1"


@given(st.integers(0, 5000), st.integers(1, 100))
def test_samples_are_distinct_even_and_span_the_clip(frames, count):
    indices = evenly_spaced(frames, count)
    assert len(indices) == min(frames, count) and indices == sorted(set(indices))
    assert all(0 <= index < frames for index in indices)
    if len(indices) > 1:
        assert abs(indices - np.linspace(0, frames - 1, len(indices))).max() <= 0.5 + 1e-9


class Study:
    """Stores records as the workflow does."""

    def __init__(self, folder, kind, **options):
        self.folder, self.kind, self.options, self.clips = folder, kind, options, {}

    def add_clip(self, name, frames=12):
        path = save(self.folder / "clips" / name, synthetic_frames(frames, (32, 48)))
        self.clip = PreparedClip(self.folder, path, self.kind, name=name, **self.options)
        self.layout, self.id = self.clip.layout, self.clip.named["id"]
        store.write(self.layout.prepared(self.id), self.clip.record)
        self.clips[name] = {**self.clip.named, "methods": []}

    def add_records(self, method, restored, inspected):
        self.clips[self.clip.named["name"]]["methods"].append(named(method))
        store.write(self.layout.restored(self.id, named(method)["id"]), restored)
        if inspected:
            store.write(self.layout.inspected(self.id, named(method)["id"]), inspected)

    def add_output(self, method, shown=slice(None), filter="bicubic", suffix=""):
        frames = enlarged(read_frames(self.clip.input), 2, filter)[shown]
        path = save(self.layout.output(self.id, named(method)["id"], suffix), frames)
        self.add_records(method, {"findings": []}, self.clip.inspect(path))

    def manifest(self):
        return build_manifest(self.clip.dataset, [], list(self.clips.values()))


def issues(manifest):
    return [(issue["clip"], issue["method"], issue["severity"], issue["code"]) for issue in manifest["issues"]]


@pytest.mark.parametrize(
    ("kind", "options", "sampled"), [("ground_truth", {}, list(range(10))), ("source", {"frames": 4}, [0, 3, 6, 9])]
)
def test_the_common_prefix_and_its_samples(tmp_path, kind, options, sampled):
    study = Study(tmp_path, kind, **options)
    study.add_clip("a")
    study.add_output("whole")
    study.add_output("short", slice(10))
    manifest = study.manifest()
    (clip,) = manifest["clips"]
    assert (clip["included"], clip["frames"], clip["sampled_frames"]) == (True, 10, sampled)
    assert {method: output["frames"] for method, output in clip["outputs"].items()} == {"whole": 12, "short": 10}
    assert issues(manifest) == [("a", "short", "warn", "lost_tail")]


def test_all_faults_come_at_once_and_cost_only_their_clip(tmp_path):
    study = Study(tmp_path, "ground_truth")
    study.add_clip(AWKWARD)
    study.add_output("good")
    study.add_output("late", slice(2, None))
    study.add_output("stub", slice(2))
    study.add_records("crashed", {"error": {"message": "Out of memory.", "log": "logs/crashed.log"}}, {"skipped": True})
    study.add_records("unseen", {"findings": []}, None)
    study.add_clip("b")
    study.add_output("good")
    manifest = study.manifest()

    bad, good = manifest["clips"]
    assert (bad["included"], good["included"]) == (False, True)
    assert (list(bad["outputs"]), bad["frames"], bad["sampled_frames"]) == (["good"], 12, list(range(12)))
    assert [issue[1:] for issue in issues(manifest)] == [
        ("late", "fatal", "temporal_offset"),
        ("stub", "fatal", "too_few_frames"),
        ("crashed", "fatal", "restore_failed"),
        ("unseen", "fatal", "no_record"),
    ]
    with study.layout.issues.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["clip"] for row in rows] == [f"'{AWKWARD}"] * 4
    assert rows[2]["message"] == "Out of memory. (log: logs/crashed.log)"


def test_steps_skipped_after_a_failed_prepare_add_nothing(tmp_path):
    study = Study(tmp_path, "source")
    study.add_clip("a", frames=2)
    store.write(study.layout.prepared("a"), {"error": {"message": "The disk is full.", "log": "prepare.log"}})
    study.add_records("method", {"skipped": True}, {"skipped": True})
    manifest = study.manifest()
    assert issues(manifest) == [("a", "", "fatal", "prepare_failed")]
    assert (manifest["clips"][0]["included"], manifest["clips"][0]["prepared"]) == (False, None)


def test_deliveries_are_compared(tmp_path):
    study = Study(tmp_path, "source")
    study.add_clip("a")
    study.add_output("smooth", suffix=".mp4")
    study.add_output("blocky", filter="nearest", suffix=".mp4")
    (spread,) = study.manifest()["issues"]
    assert spread["code"] == "bitrate_spread" and spread["message"].index("smooth") < spread["message"].index("blocky")
    study.add_output("frames")
    study.add_output("twin")
    assert {issue[2:] for issue in issues(study.manifest())} == {
        ("note", "bitrate_spread"),
        ("note", "identical_outputs"),
        ("warn", "mixed_delivery"),
    }


def test_the_manifest_does_not_follow_the_workflows_bookkeeping(tmp_path):
    study = Study(tmp_path, "ground_truth")
    study.add_clip("a", frames=2)
    study.add_output("method")
    before = study.manifest()
    store.write(study.layout.prepared("a"), {**study.clip.record, "key": "follows file times"})
    assert study.manifest() == before


def test_the_gate_and_the_planners_modules_are_light():
    modules = "vsr_shootout.integrity.gate, vsr_shootout.sources, vsr_shootout.limits"
    check = f"import sys, {modules}; assert not {{'av', 'numpy', 'pydantic'}} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)
