import pytest


@pytest.fixture(autouse=True)
def empty_caches(tmp_path, monkeypatch):
    """No test sees this machine's weights."""
    monkeypatch.setenv("VSR_SHOOTOUT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("TORCH_HOME", str(tmp_path / "torch"))
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
