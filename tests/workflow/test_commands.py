"""The other ways in: `compare`, `init`, `check`, a Snakemake module, a second environment, and the wheel."""

import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import numpy as np
import pytest
import yaml
from skimage.metrics import peak_signal_noise_ratio

from support.footage import save, synthetic_frames
from support.project import CLI, REPO, TOOLS, read_csv, write_panning_clip
from support.simulation import read_lines
from support.tools import enlarge


def call(*command, cwd, status=0):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True, check=False)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


def empty_environment(folder):
    venv.create(folder)
    return folder / "bin/python", next(folder.glob("lib/*/site-packages"))


def test_compare_scores_single_clips_under_any_names(tmp_path):
    truth = synthetic_frames(3, (25, 33))
    coarse = [frame // 16 * 16 + 8 for frame in truth]
    save(tmp_path / "truth", truth)
    save(tmp_path / "coarse", coarse)
    save(tmp_path / "my video.mp4", truth)
    text = call(*CLI, "compare", "--reference", "truth", "coarse", "my video.mp4", "--metrics", "psnr", cwd=tmp_path)
    values = {
        row["method"]: float(row["value"]) for row in read_csv(tmp_path / "compare-results/compare/results_raw.csv")
    }
    expected = np.mean([peak_signal_noise_ratio(*pair) for pair in zip(truth, coarse, strict=True)])
    assert values.keys() == {"coarse", "my video"}
    assert values["coarse"] == pytest.approx(expected, rel=1e-5)
    assert f"{expected:.2f}" in text


def test_compare_finds_the_scale_of_folders_of_clips(tmp_path):
    for seed in range(2):
        frames = synthetic_frames(3, (24, 32), seed)
        save(tmp_path / f"sources/{seed}", frames)
        for method in "ab":
            save(tmp_path / f"{method}/out/{seed}.mp4", [enlarge(frame, 3) for frame in frames])
    call(*CLI, "compare", "--source", "sources", "a/out", "b/out", "--results", "r", cwd=tmp_path)
    rows = read_csv(tmp_path / "r/compare/paired.csv")
    assert [(row["method_a"], row["method_b"], row["ties"]) for row in rows] == [("a", "b", "2")] * 2


def test_compare_does_not_write_among_other_files(tmp_path):
    save(tmp_path / "truth", synthetic_frames(1))
    save(tmp_path / "other", synthetic_frames(1))
    assert "--reference" in call(*CLI, "compare", "truth", cwd=tmp_path, status=2)
    for results in ("other", "truth/out"):
        assert "--results" in call(
            *CLI, "compare", "--reference", "truth", "truth", "--results", results, cwd=tmp_path, status=2
        )


def test_check_names_all_that_is_missing_at_once(tmp_path):
    python, _ = empty_environment(tmp_path / "bare")
    study = {
        "datasets": {"absent": {"kind": "ground_truth", "path": "nowhere"}},
        "methods": {"net": {"type": "cdavsr", "variant": "official", "checkpoint": "best.pth", "python": str(python)}},
        "metrics": ["dover"],
    }
    (tmp_path / "study.yaml").write_text(yaml.safe_dump(study))
    text = call(*CLI, "check", "--gpus", "99", cwd=tmp_path, status=1)
    for words in (
        "nowhere does not exist",
        "best.pth is missing",
        "set `repo`",
        "pip install torch",
        "metrics.dover",
        "99 GPUs",
    ):
        assert words in text


def test_planning_loads_no_heavy_library(tmp_path):
    code = "import sys, vsr_shootout.running.entry, vsr_shootout.cli.main; print(*sys.modules)"
    assert not {"torch", "av", "pandas", "numpy"} & set(call(sys.executable, "-c", code, cwd=tmp_path).split())


def test_another_workflow_uses_ours_as_a_module(fresh):
    fresh.dry_run()
    host = fresh.folder.parent / "host"
    host.mkdir()
    (host / "Snakefile").write_text(
        f"""
from vsr_shootout import bundle

rule report:
    input: "{fresh.results}/two/summary.json"
    output: "report.csv"
    shell: "cp {fresh.results}/two/results_raw.csv {{output}}"

module shootout:
    snakefile: str(bundle.root() / "Snakefile")
    config: {{"study": "{fresh.file}"}}

use rule * from shootout as shootout_*
"""
    )
    call(sys.executable, "-m", "snakemake", "--cores", "2", "--scheduler", "shootout", cwd=host)
    assert len(read_csv(host / "report.csv")) == 4
    assert not fresh.processes()


def test_a_method_runs_in_an_environment_with_only_av_and_numpy(fresh):
    python, packages = empty_environment(fresh.folder / "env")
    for name in ("av", "av.libs", "numpy", "numpy.libs"):
        (packages / name).symlink_to(Path(sysconfig.get_path("purelib"), name))
    call(python, "-c", "import snakemake", cwd=fresh.folder, status=1)
    options = {"diary": str(fresh.folder / "diary"), "name": "own", "seconds": 0}
    adapter = {"type": "python", "restorer": f"{TOOLS}:SleepingRestorer", "options": options}
    fresh.study["methods"]["own"] = {**adapter, "python": "env/bin/python"}
    assert ("two", "c", "own", "error") in fresh.run("dataset_two").cells
    assert read_lines(fresh.folder / "diary")[0]["python"] == str(fresh.folder / "env")


def test_the_wheel_runs_a_study_outside_the_checkout(tmp_path):
    call(sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, REPO, cwd=tmp_path)
    (wheel,) = tmp_path.glob("*.whl")
    assert not [name for name in zipfile.ZipFile(wheel).namelist() if "__pycache__" in name]
    # The dependencies come from this environment. A .pth line does not bring the editable install along.
    python, packages = empty_environment(tmp_path / "env")
    call(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", "--no-index", wheel, cwd=tmp_path)
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))

    folder, command = tmp_path / "empty", tmp_path / "env/bin/vsr-shootout"
    folder.mkdir()
    call(command, "init", cwd=folder)
    assert "already exists" in call(command, "init", cwd=folder, status=2)
    assert "swiftvr" in call(command, "list", cwd=folder)
    write_panning_clip(folder / "data/ground_truth/clip", seed=0)
    assert "Ready to run" in call(command, "check", cwd=folder)
    assert f"profile {packages}/vsr_shootout/_bundle" in call(command, "run", "study.yaml", cwd=folder)
    assert len(read_csv(folder / "results/test/results_raw.csv")) == 8
    assert (folder / "results/site/index.html").exists()
