"""The challenge's protocol through real Snakemake, on real clips. The "viewers' scores" are arbitrary numbers."""

import json
from itertools import product

import numpy as np
import pytest
from scipy.stats import spearmanr

from support.footage import real_frames, save
from support.project import Project, read_csv
from vsr_shootout.media import encodings
from vsr_shootout.media.resize import resize

SIZE = (64, 96)
UPSCALERS = list(product(["nearest", "bicubic"], [20, 28, 34]))  # filter, CRF
LEVELS = {"easy": slice(0, 3), "medium": slice(2, 5), "hard": slice(2, 6)}
METRICS = {"psnr": "FR_Image", "flicker": "FR_Video"}


def write_set(folder, clip, seed):
    """One group in the challenge's layout, as a test set. Returns its scores by level and video."""
    frames, group = real_frames(clip, 4, SIZE, start=10), clip.stem
    save(folder / "GroundTruthVideos" / group, frames)
    paths = [f"DistortedVideos/{group}/{name}_x2_libx264_crf={crf}.mp4" for name, crf in UPSCALERS]
    (folder / paths[0]).parent.mkdir(parents=True)
    for path, (name, crf) in zip(paths, UPSCALERS, strict=True):
        upscaled = [resize(resize(frame, (32, 48), "bicubic"), SIZE, name) for frame in frames]
        save(folder / path, upscaled, encoding=encodings.lq(crf))
    info = {
        level: {group: {"distorted_videos": dict.fromkeys(paths[span], 0.0), "gt_frames": f"GroundTruthVideos/{group}"}}
        for level, span in LEVELS.items()
    }
    (folder / "videos_info.json").write_text(json.dumps(info))
    rng = np.random.default_rng(seed)
    return {level: {path: rng.random() for path in paths[span]} for level, span in LEVELS.items()}


def test_two_test_sets_run_to_a_final_score_that_scipy_confirms(shared_data, tmp_path):
    groups = {"public": "bigbuckbunny", "private": "bikes"}
    scores = {
        split: write_set(tmp_path / split, shared_data / "clips" / f"{group}.mp4", seed)
        for seed, (split, group) in enumerate(groups.items())
    }
    published = {
        level: [
            {
                "group": group,
                "dist_videos": [{"path": p, "subjective_score": s} for p, s in scores[split][level].items()],
            }
            for split, group in groups.items()
        ]
        for level in LEVELS
    }
    (tmp_path / "scores.json").write_text(json.dumps(published))
    datasets = {split: {"kind": "rated", "path": split, "split": split, "scores": "scores.json"} for split in groups}
    project = Project(tmp_path, {"datasets": datasets, "metrics": list(METRICS)})

    assert len(project.run().cells) == len(groups) * len(UPSCALERS) * len(METRICS)

    def scipys_score(split, metric):
        values = project.record(f"{split}/submissions/{metric}.json")[groups[split]]
        easy, medium, hard = (
            spearmanr(list(own.values()), [values[path] for path in own]).correlation for own in scores[split].values()
        )
        return (0.3 * easy + 0.4 * medium + 0.5 * hard) / 1.2

    finals = {row["metric"]: float(row["final"]) for row in read_csv(project.results / "challenge.csv")}
    assert finals == pytest.approx(
        {m: (scipys_score("public", m) + 2 * scipys_score("private", m)) / 3 for m in METRICS}
    )
    levels = read_csv(project.results / "public" / "challenge_levels.csv")
    assert {row["metric"]: row["metric_type"] for row in levels} == METRICS
    psnr = list(project.record("public/submissions/psnr.json")["bigbuckbunny"].values())
    assert psnr[3] > psnr[4] > psnr[5]  # bicubic, compressed ever harder
