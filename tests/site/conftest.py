import pytest

from support.browser import chromium, visit  # noqa: F401
from support.footage import save, synthetic_frames
from support.project import BICUBIC, NEAREST, Project, function_metric


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """A study that really ran, with names that would break a careless page. Tests that change it take a copy."""
    folder = tmp_path_factory.mktemp("study")
    for seed, name in enumerate(
        ["plain", "<img src=x>", "城市 夜景", '=a&b#c "$(touch x)" {y}\'', "__proto__", "last"]
    ):
        save(folder / "truth" / name, synthetic_frames(4, (48, 64), seed))
    save(folder / "sources" / "pan.mp4", synthetic_frames(20, (48, 64)))
    study = {
        "datasets": {
            "truth": {"kind": "ground_truth", "path": "truth"},
            "<b>源": {"kind": "source", "path": "sources", "methods": ["nearest", "</script>"]},
        },
        "methods": {
            "nearest": NEAREST,
            "</script>": BICUBIC,
            "<img src=x>超分": {"type": "resize", "filter": "lanczos"},
        },
        "metrics": [
            function_metric("error"),
            function_metric("brightness", "brightness", higher_is_better=True, reference=False),
        ],
        "decision": {"metric": "error", "margin": 0.01},
        "site": {"title": "<i>Study</i>", "stills": 2},
    }
    project = Project(folder, study)
    project.run()
    return project


@pytest.fixture(scope="session")
def site(built):
    return built.results / "site"
