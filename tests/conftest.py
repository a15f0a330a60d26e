"""Fixtures for data that is not in the repository: real clips, weights and upstream checkouts."""

import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs the test data in {SHARED_DATA}")
    return SHARED_DATA


@pytest.fixture(scope="session")
def torch_home(shared_data, tmp_path_factory):
    """A writable TORCH_HOME with AlexNet, the LPIPS and DISTS heads and NIQE's parameters."""
    home = tmp_path_factory.mktemp("torch") / "home"
    shutil.copytree(shared_data / "torch_home", home, copy_function=shutil.copyfile)
    for folder in [home, *home.rglob("*/")]:
        folder.chmod(0o755)
    return home


def _checkout(variable):
    if variable not in os.environ:
        pytest.skip(f"set {variable} to the upstream checkout")
    return Path(os.environ[variable])


@pytest.fixture(scope="session")
def swiftvr_repo():
    return _checkout("SWIFTVR_REPO")


@pytest.fixture(scope="session")
def cdavsr_repo():
    return _checkout("CDAVSR_REPO")


@pytest.fixture(scope="session")
def dover_repo():
    return _checkout("DOVER_REPO")
