"""The eight-GPU study in shape and size, on tiny clips, with work that sleeps."""

import json
from pathlib import Path

from support.project import BICUBIC, NEAREST, REPO, TOOLS, Project, function_metric, write_panning_clip

PROFILE = ["--profile", str(REPO / "profiles/gpu8")]
MODELS = ["swift_official", "swift_optimised", "cda_official", "cda_optimised"]
FRAMES = 2


def simulated_study(folder, clips, restore_seconds, cell_seconds):
    """`clips` of 70 gives 70 x 6 x 11 = 4,620 cells."""
    sizes = {"first": clips // 7, "second": clips * 2 // 7, "third": clips - clips // 7 - clips * 2 // 7}
    for dataset, count in sizes.items():
        for clip in range(count):
            write_panning_clip(folder / "data" / dataset / f"{clip:03}", clip, FRAMES, (16, 16))

    def options(name, seconds):
        return {"options": {"diary": str(folder / "diary.jsonl"), "name": name, "seconds": seconds}}

    adapter = {"type": "python", "restorer": f"{TOOLS}:SleepingRestorer"}
    study = {
        "datasets": {dataset: {"kind": "ground_truth", "path": f"data/{dataset}"} for dataset in sizes},
        "methods": {
            "nearest": NEAREST,
            "bicubic": BICUBIC,
            **{name: {**adapter, **options(name, restore_seconds)} for name in MODELS},
        },
        "metrics": [
            function_metric(name, "sleeping_metric", reference=False, **options(name, cell_seconds / FRAMES))
            for name in (f"metric{index}" for index in range(11))
        ],
    }
    project = Project(folder, study)
    project.environment["CUDA_VISIBLE_DEVICES"] = "0,1,2,3,4,5,6,7"
    return project


def read_lines(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]
