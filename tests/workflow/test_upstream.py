"""The four variants through the workflow, on upstream's real code and random weights."""

from support.footage import cut_real_clips
from support.project import Project, read_csv
from support.standin_restorers import cdavsr_checkpoint, swiftvr_checkpoint


def test_all_four_variants_run_on_both_kinds_of_dataset(shared_data, swiftvr_repo, cdavsr_repo, tmp_path):
    cut_real_clips(shared_data / "clips", tmp_path / "truth", frames=7, size=(52, 76))
    cut_real_clips(shared_data / "clips", tmp_path / "sources", frames=7, size=(26, 38), suffix=".mp4")
    families = {
        "swiftvr": {
            "repo": swiftvr_repo,
            "checkpoint": swiftvr_checkpoint(swiftvr_repo, tmp_path / "swift"),
            "precision": "fp32",  # not every CPU has bf16
        },
        "cdavsr": {"repo": cdavsr_repo, "checkpoint": cdavsr_checkpoint(tmp_path / "cda")},
    }
    methods = {
        f"{type_}_{variant}": {
            "type": type_,
            "variant": variant,
            "compile": False,
            **{k: str(v) for k, v in paths.items()},
        }
        for type_, paths in families.items()
        for variant in ("official", "optimised")
    }
    datasets = {
        "bench": {"kind": "ground_truth", "path": "truth"},
        "production": {"kind": "source", "path": "sources", "delivery": "native"},
    }
    metrics = ["psnr", {"name": "dspsnr", "type": "downscaled", "metric": "psnr"}]
    project = Project(tmp_path, {"datasets": datasets, "methods": methods, "metrics": metrics})
    assert len(project.run().cells) == 2 * 3 * 4
    for dataset in datasets:
        frames = {row["method"]: int(row["frames"]) for row in read_csv(project.results / dataset / "runtime.csv")}
        assert frames == {name: 5 if name == "swiftvr_official" else 7 for name in methods}
        assert len(project.record(f"{dataset}/summary.json")["speedups"]) == 2
