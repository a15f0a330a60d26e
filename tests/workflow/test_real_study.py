"""Real clips, as both kinds of dataset, with every type of method that needs no model, against outside oracles."""

import hashlib

import numpy as np
import pytest
from PIL import Image
from scipy import stats
from skimage.color import rgb2ycbcr
from skimage.metrics import peak_signal_noise_ratio, structural_similarity

from support.footage import real_frames, save, save_images
from support.project import BICUBIC, NEAREST, Project, command, read_csv
from support.tools import decoded, enlarge
from vsr_shootout import api

METHODS = ["nearest", "bicubic", "lanczos", "mine", "vendor"]
CLASSICAL = ["psnr", "psnr_y", "ssim", "ssim_y"]


@pytest.fixture(scope="module")
def study(shared_data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("real")
    for video in sorted((shared_data / "clips").glob("*.mp4")):
        for start in (10, 60):
            name = f"{video.stem}{start}"
            truth = real_frames(video, 5, (70, 101), start)
            save_images(folder / "truth" / name, truth, [f"{index + 1}.png" for index in range(5)])
            save(folder / "vendor/bench" / name, [frame // 8 * 8 + 4 for frame in truth])
        source = save(folder / "clips" / video.name, real_frames(video, 26, (36, 48), 40))
        save(folder / "vendor/production" / video.name, map(enlarge, decoded(source)))
    project = Project(
        folder,
        {
            "datasets": {
                "bench": {"kind": "ground_truth", "path": "truth"},
                "production": {"kind": "source", "path": "clips"},
            },
            "methods": {
                "nearest": NEAREST,
                "bicubic": BICUBIC,
                "lanczos": {"type": "resize", "filter": "lanczos"},
                "mine": command(),
                "vendor": {"type": "precomputed", "path": "vendor/{dataset}/{clip}"},
            },
            "metrics": [*CLASSICAL, "clipiqa", {"name": "dspsnr", "type": "downscaled", "metric": "psnr"}],
        },
    )
    project.study["datasets"]["bench"]["metrics"] = CLASSICAL
    project.printed = project.run("--cores", "4", plain=True).text
    return project


def frames_of(folder):
    return [np.asarray(Image.open(file))[1:69, :100] for file in sorted(folder.glob("*.png"))]


def oracle(metric, output, truth):
    if metric.endswith("_y"):
        output, truth = (rgb2ycbcr(frame)[..., :1] for frame in (output, truth))
    if metric.startswith("psnr"):
        return peak_signal_noise_ratio(truth, output, data_range=255)
    wang = {"gaussian_weights": True, "sigma": 1.5, "use_sample_covariance": False}
    return structural_similarity(truth, output, data_range=255, channel_axis=2, **wang)


def test_every_promised_file_is_there(study):
    tables = ["issues.csv", "results_raw.csv", "summary.csv", "paired.csv", "runtime.csv"]
    for dataset in ("bench", "production"):
        for name in ["manifest.json", "summary.json", *tables]:
            assert (study.results / dataset / name).stat().st_size
    for method in METHODS:
        assert len(list((study.results / "bench/outputs/bikes10" / method).glob("*.png"))) == 5
        assert len(decoded(study.results / f"production/outputs/bikes/{method}.mp4")) == 26
        assert method in study.printed.partition("bench: 6 clips")[2]
    assert str(study.results / "site/index.html") in study.printed
    assert len(read_csv(study.results / "bench/runtime.csv")) == 6 * 4


def test_the_manifest_holds_the_crop_the_lq_and_the_frozen_frames(study):
    clip = study.record("bench/manifest.json")["clips"][0]
    lq = study.results / f"bench/lq/{clip['id']}.mp4"
    assert clip["prepared"]["crop_yx"] == [1, 0]
    assert clip["prepared"]["lq"]["md5"] == hashlib.md5(lq.read_bytes()).hexdigest()
    assert decoded(lq)[0].shape == (34, 50, 3)

    sampled = study.record("production/manifest.json")["clips"][1]["sampled_frames"]
    assert (len(set(sampled)), sampled[0], sampled[-1]) == (24, 0, 25)
    for method in METHODS:
        assert study.record(f"production/scores/bikes/{method}/clipiqa.json")["frames"] == sampled
        assert study.record(f"production/scores/bikes/{method}/dspsnr.json")["frames"] == list(range(26))


def test_the_classical_metrics_match_scikit_image(study):
    rows = read_csv(study.results / "bench/results_raw.csv")
    assert len(rows) == 6 * 5 * 4
    for row in rows:
        truth = frames_of(study.folder / "truth" / row["clip"])
        folder = study.results / "bench/outputs" / row["clip"] / row["method"]
        made = [np.asarray(Image.open(file)) for file in sorted(folder.glob("*.png"))]
        outputs = frames_of(folder) if row["method"] == "vendor" else made
        expected = np.mean([oracle(row["metric"], *pair) for pair in zip(outputs, truth, strict=True)])
        assert float(row["value"]) == pytest.approx(expected, rel=1e-5), row


def test_the_intervals_agree_with_scipy_through_the_python_interface(study):
    scores = api.scores(study.results, "bench").pivot(index="clip", columns=["metric", "method"], values="value")
    pairs = api.paired(study.results, "bench")
    assert len(pairs) == 4 * 10
    for pair in pairs.itertuples():
        deltas = (scores[pair.metric, pair.method_a] - scores[pair.metric, pair.method_b]).to_numpy()
        assert pair.mean_delta == pytest.approx(deltas.mean())
        if deltas.any():
            interval = stats.bootstrap([deltas], np.mean, n_resamples=20000, method="percentile", rng=1)
            low, high = interval.confidence_interval
            assert (pair.ci_low, pair.ci_high) == pytest.approx((low, high), abs=0.08 * (high - low))
    assert set(api.scores(study.results)["dataset"]) == {"bench", "production"}


def test_lpips_and_dists_match_their_official_scores(shared_data, torch_home, tmp_path):
    calibration = shared_data / "calibration"
    for kind in ("reference", "distorted"):
        for image in (calibration / kind).iterdir():
            (tmp_path / kind / image.stem).mkdir(parents=True)
            (tmp_path / kind / image.stem / "0.png").symlink_to(image)
    project = Project(
        tmp_path,
        {
            "datasets": {"tid": {"kind": "ground_truth", "path": "reference"}},
            "methods": {"distorted": {"type": "precomputed", "path": "distorted/{clip}"}},
            "metrics": ["lpips", "dists"],
        },
    )
    project.environment["TORCH_HOME"] = str(torch_home)
    project.run("dataset_tid")
    official = {row["pyiqa_name"]: row for row in read_csv(calibration / "official_scores.csv")}
    rows = read_csv(project.results / "tid/results_raw.csv")
    assert len(rows) == 10
    for row in rows:
        assert float(row["value"]) == pytest.approx(float(official[row["metric"]][row["clip"]]), abs=2e-4)
    assert project.record("_weights/vgg16.json")["sha256"] in str(
        project.record("tid/scores/I03/distorted/dists.json")["recipe"]
    )
