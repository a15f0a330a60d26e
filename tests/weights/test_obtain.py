import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from scipy.io import savemat

from support.standin_weights import random_weights
from vsr_shootout.catalog.weights import WEIGHTS
from vsr_shootout.errors import ShootoutError
from vsr_shootout.weights import contents, locate
from vsr_shootout.weights.obtain import obtain
from vsr_shootout.weights.state import load_state

HEADS = ["lpips_alex", "lpips_vgg", "dists"]


def in_torch_home(name):
    path = Path(os.environ["TORCH_HOME"], "hub", WEIGHTS[name].torch_hub_file)
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


@pytest.mark.parametrize("name", HEADS)
def test_the_heads_come_with_torchmetrics_and_are_the_files_that_pyiqa_names(name):
    record = obtain(name, None)
    assert "torchmetrics" in record["path"]
    assert hashlib.sha256(Path(record["path"]).read_bytes()).hexdigest() == record["sha256"]
    assert f"-{record['sha256'][:8]}.pth" in WEIGHTS[name].torch_hub_file
    contents.check_shapes(name, Path(record["path"]))


def test_a_published_file_is_obtained_without_importing_torch():
    code = "from vsr_shootout.weights.obtain import *; import sys; obtain('dists'); assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("name", ["alexnet", "niqe", *HEADS])
def test_torch_home_is_used_and_left_alone(name, torch_home, monkeypatch):
    monkeypatch.setenv("TORCH_HOME", str(torch_home))
    before = {path: path.stat().st_mtime_ns for path in torch_home.rglob("*")}
    record = obtain(name, None)
    assert Path(record["path"]) == locate.local_file(name) == torch_home / "hub" / WEIGHTS[name].torch_hub_file
    assert record["source"] == "TORCH_HOME"
    assert {path: path.stat().st_mtime_ns for path in torch_home.rglob("*")} == before


def test_torch_home_is_found_where_torch_looks(tmp_path, monkeypatch):
    monkeypatch.delenv("TORCH_HOME")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert locate.local_file("alexnet") is None
    file = Path(torch.hub.get_dir(), "checkpoints", "alexnet-owt-7be5be79.pth")
    file.parent.mkdir(parents=True)
    file.touch()
    assert locate.local_file("alexnet") == file


def test_the_study_outranks_torch_home(tmp_path, monkeypatch):
    in_torch_home("dists").write_text("broken")
    mine = random_weights("dists", tmp_path)
    monkeypatch.chdir(tmp_path)
    expected = {"path": str(mine), "sha256": hashlib.sha256(mine.read_bytes()).hexdigest(), "source": "study"}
    assert obtain("dists", mine.name) == expected


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        (lambda state: {"unrelated": torch.ones(1)}, "lacks alpha and 1 more; it should not have unrelated"),
        (lambda state: {"alpha": state["alpha"]}, "lacks beta"),
        (lambda state: state | {"gamma": torch.ones(1)}, "should not have gamma"),
        (lambda state: state | {"beta": torch.ones(1475)}, "beta ([1475], expected [1, 1475, 1, 1])"),
    ],
)
def test_a_wrong_file_in_torch_home_is_an_error_though_a_good_one_is_at_hand(tmp_path, change, complaint):
    path = in_torch_home("dists")
    torch.save(change(load_state(random_weights("dists", tmp_path))), path)
    with pytest.raises(ShootoutError) as error:
        obtain("dists", None)
    for part in (complaint, str(path), "torchmetrics", str(locate.cached_path("dists"))):
        assert part in str(error.value)
    assert path.exists()


@pytest.mark.parametrize("name", WEIGHTS)
def test_a_named_file_that_is_missing_or_no_checkpoint_is_an_error(name, tmp_path):
    path = tmp_path / "mine.pth"
    with pytest.raises(ShootoutError, match=r"mine\.pth, which the study names, is not a file"):
        obtain(name, str(path))
    path.write_text("<html>Please log in</html>")
    with pytest.raises(ShootoutError, match=r"mine\.pth cannot be read") as error:
        obtain(name, str(path))
    assert WEIGHTS[name].source.address in str(error.value)


def test_niqe_needs_its_two_arrays(tmp_path):
    path = tmp_path / "niqe.mat"
    savemat(path, {"mu_prisparam": np.ones((36, 1)), "cov_prisparam": np.eye(36)})
    assert obtain("niqe", path)["source"] == "study"
    savemat(path, {"pop_mu": np.ones(36), "pop_cov": np.eye(36)})
    with pytest.raises(ShootoutError, match="lacks cov_prisparam"):
        obtain("niqe", path)


def test_dover_from_the_study_needs_its_branches_and_from_the_cache_its_hash(tmp_path):
    path = tmp_path / "dover.pth"
    branches = ["technical_backbone", "technical_head", "aesthetic_backbone", "aesthetic_head"]
    torch.save({f"{branch}.w": torch.ones(1) for branch in branches[1:]}, path)
    with pytest.raises(ShootoutError, match="lacks technical_backbone"):
        obtain("dover", path)
    torch.save({f"{branch}.w": torch.ones(1) for branch in branches}, path)
    assert obtain("dover", path)["source"] == "study"
    locate.cached_path("dover").parent.mkdir(parents=True)
    shutil.copy(path, locate.cached_path("dover"))
    with pytest.raises(ShootoutError, match="should begin with f4a42c0b"):
        obtain("dover", None)


def test_a_file_is_hashed_again_only_when_it_has_changed(tmp_path, monkeypatch):
    path = random_weights("alexnet", tmp_path)
    first = obtain("alexnet", path)
    with monkeypatch.context() as patch:
        patch.delattr(contents, "sha256")
        assert obtain("alexnet", path) == first
    with pytest.raises(ShootoutError, match="does not hold the weights 'vgg16'"):
        obtain("vgg16", path)
    status = path.stat()
    path.write_bytes(path.read_bytes()[:-4] + bytes(4))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert obtain("alexnet", path)["sha256"] == hashlib.sha256(path.read_bytes()).hexdigest() != first["sha256"]


def test_a_cache_that_cannot_be_written_does_not_stop_local_weights(tmp_path):
    (tmp_path / "cache").touch()
    assert obtain("dists", None)["sha256"] == WEIGHTS["dists"].sha256
