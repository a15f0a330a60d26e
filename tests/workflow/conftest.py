import pytest

from support.project import BICUBIC, NEAREST, Project, function_metric, write_panning_clip


def small_project(folder):
    """Two datasets, of two clips and of one; two methods; two metrics."""
    for seed, clip in enumerate(["one/a", "one/b", "two/c"]):
        write_panning_clip(folder / "data" / clip, seed)
    return Project(
        folder,
        {
            "datasets": {name: {"kind": "ground_truth", "path": f"data/{name}"} for name in ("one", "two")},
            "methods": {"nearest": dict(NEAREST), "bicubic": dict(BICUBIC)},
            "metrics": [function_metric("error"), function_metric("light", "brightness", reference=False)],
        },
    )


@pytest.fixture
def fresh(tmp_path):
    return small_project(tmp_path / "project")


@pytest.fixture(scope="session")
def _finished(tmp_path_factory):
    project = small_project(tmp_path_factory.mktemp("finished") / "project")
    project.run()
    return project


@pytest.fixture
def finished(_finished, tmp_path):
    """The small project after a run, moved to another folder."""
    return _finished.copy(tmp_path / "moved")
