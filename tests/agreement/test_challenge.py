import json

import numpy as np
import pytest
from scipy import stats

from support.analysis_cli import run
from support.scored_dataset import metric, read_rows, scored_dataset, summarised
from vsr_shootout.agreement.challenge import final, weighted
from vsr_shootout.agreement.report import combine, report
from vsr_shootout.challenge_layout import read_groups, read_ratings
from vsr_shootout.errors import ShootoutError
from vsr_shootout.records import store

# Video 2 of each group stands under two levels.
LEVELS = {"easy": [0, 1, 2], "medium": [2, 3, 4, 5], "hard": [6, 7, 8, 9]}
GROUPS = ["animation", "sports"]
METRICS = [metric("lpips", higher_is_better=False), metric("dover", needs_reference=False, is_video=True)]


def video(group, index):
    return f"DistortedVideos/{group}/RealESRGAN_x4_libx264_bitrate={index}000.mp4"


def opinion(level, index):
    return float(index * 7 % 5 + len(level) * index % 3)


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content))
    return path


def info(withheld=False):
    return {
        level: {
            group: {
                "distorted_videos": {video(group, i): 0.0 if withheld else opinion(level, i) for i in indices},
                "gt_frames": f"GroundTruthVideos/{group}",
            }
            for group in GROUPS
        }
        for level, indices in LEVELS.items()
    }


def separate_scores():
    """With a group of the other test set, as one file covers both."""
    return {
        level: [
            {"group": g, "dist_videos": [{"path": video(g, i), "subjective_score": opinion(level, i)} for i in indices]}
            for g in [*GROUPS, "elsewhere"]
        ]
        for level, indices in LEVELS.items()
    }


def values(seed):
    rng = np.random.default_rng(seed)
    return {m["name"]: {video(g, i): {g: rng.random()} for g in GROUPS for i in range(10)} for m in METRICS}


def reported(root, scored, withheld=False, left_out=(), **options):
    folder = write(root / "data" / "videos_info.json", info(withheld)).parent
    dataset = scored_dataset(root, scored, kind="rated", left_out=left_out, options={"path": str(folder), **options})
    summarised(dataset, METRICS)
    result = report(dataset, METRICS, [])
    store.write(root / "agreement.json", result)
    return dataset, result


def scipys_score(path, groups=GROUPS):
    submission = json.loads(path.read_text())
    easy, medium, hard = (
        np.mean(
            [
                stats.spearmanr([opinion(level, i) for i in own], [submission[g][video(g, i)] for i in own]).correlation
                for g in groups
            ]
        )
        for level, own in LEVELS.items()
    )
    return (0.3 * easy + 0.4 * medium + 0.5 * hard) / 1.2


def test_the_weights():
    assert weighted({"easy": 0.9, "medium": 0.6, "hard": 0.3}) == pytest.approx(0.55)
    assert final("m", 0.55, 0.70)["final"] == pytest.approx(0.65)
    assert weighted({"easy": 0.9, "medium": None, "hard": 0.3}) is None
    assert final("m", 0.55, None)["final"] is None


def test_submissions_point_upward_and_scipy_confirms_their_scores(tmp_path):
    scored = values(0)
    _, result = reported(tmp_path, scored)
    for name, sign in (("lpips", -1), ("dover", 1)):
        assert json.loads((tmp_path / "submissions" / f"{name}.json").read_text()) == {
            g: {video(g, i): sign * scored[name][video(g, i)][g] for i in range(10)} for g in GROUPS
        }
    assert [row["metric_type"] for row in result["challenge"]] == ["FR_Image", "NR_Video"]
    for row in read_rows(tmp_path / "challenge_levels.csv"):
        assert float(row["score"]) == pytest.approx(scipys_score(tmp_path / "submissions" / f"{row['metric']}.json"))
    groups = [float(row["srocc"]) for row in read_rows(tmp_path / "challenge_groups.csv") if row["metric"] == "lpips"]
    assert len(groups) == 6
    assert result["rows"][0]["srocc"] == pytest.approx(-np.mean(groups))
    assert all((tmp_path / name).is_file() for name in result["files"])


def test_a_test_set_gets_submissions_and_no_correlation_until_its_scores_are_given(tmp_path):
    _, blind = reported(tmp_path, values(0), withheld=True)
    assert (blind["rows"], [row["score"] for row in blind["challenge"]]) == ([], [None, None])
    expected = scipys_score(tmp_path / "submissions" / "lpips.json")
    scores = write(tmp_path / "scores.json", separate_scores())
    _, result = reported(tmp_path, values(0), withheld=True, scores=str(scores))
    assert result["challenge"][0]["score"] == pytest.approx(expected)


def test_an_undefined_correlation_is_reported_and_is_not_zero(tmp_path):
    scored = values(0)
    scored["dover"] = {path: dict.fromkeys(own, 0.5) for path, own in scored["dover"].items()}
    scored["lpips"][video("sports", 9)] = {"sports": None}
    _, result = reported(tmp_path, scored)
    lpips, dover = result["challenge"]
    assert (dover["score"], set(dover["levels"].values())) == (None, {None})
    assert [group["srocc"] for group in lpips["groups"][-2:]] == [lpips["levels"]["hard"], None]
    assert any("lpips" in note and "hard/sports" in note for note in result["notes"])


def test_a_group_that_is_left_out_is_named(tmp_path):
    _, result = reported(tmp_path, values(0), left_out=["sports"])
    expected = scipys_score(tmp_path / "submissions" / "lpips.json", ["animation"])
    assert result["challenge"][0]["score"] == pytest.approx(expected)
    assert read_rows(tmp_path / "challenge_levels.csv")[0]["groups_undefined"] == "3"
    assert "sports" in result["notes"][0]


def test_the_workflow_and_the_command_give_scipys_final_score(tmp_path):
    splits = ["public", "private"]
    datasets = [reported(tmp_path / s, values(seed), split=s)[0] for seed, s in enumerate(splits)]
    public, private = (tmp_path / split / "submissions" / "lpips.json" for split in splits)
    expected = (scipys_score(public) + 2 * scipys_score(private)) / 3
    assert combine(str(tmp_path), datasets)["rows"][0]["final"] == pytest.approx(expected)

    listing = write(tmp_path / "videos_info.json", info(withheld=True))
    scores = write(tmp_path / "scores.json", separate_scores())
    result = run(
        "challenge", public, listing, "--private", private, listing, "--scores", scores, "--output", tmp_path / "o"
    )
    assert f"{expected:.4f}" in result.output
    for folder in (tmp_path, tmp_path / "o"):
        assert float(read_rows(folder / "challenge.csv")[0]["final"]) == pytest.approx(expected)


def test_the_command_refuses_withheld_scores_and_an_incomplete_submission(tmp_path):
    submission = write(tmp_path / "s.json", {g: {video(g, i): i for i in range(9)} for g in GROUPS})
    with pytest.raises(ShootoutError, match="--scores"):
        run("challenge", submission, write(tmp_path / "videos_info.json", info(withheld=True)))
    with pytest.raises(ShootoutError, match=r"no value for .*bitrate=9000"):
        run("challenge", submission, write(tmp_path / "videos_info.json", info()))


def test_a_video_under_two_levels_is_listed_once(tmp_path):
    (tmp_path / "videos_info.json").write_text(json.dumps(info()).replace("easy", "Easy"), encoding="utf-8-sig")
    group = read_groups(tmp_path)["sports"]
    assert group.reference == tmp_path / "GroundTruthVideos" / "sports"
    assert group.videos == {video("sports", i): tmp_path / video("sports", i) for i in range(10)}


def test_a_level_of_test_scores_may_be_a_single_record(tmp_path):
    path = write(tmp_path / "s.json", {"hard": {"group": "g", "dist_videos": [{"path": "p", "subjective_score": 2}]}})
    assert read_ratings(path) == {("hard", "g"): {"p": 2}}


FIRST = video("animation", 0)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (FIRST, "../other/a.mp4", r'at \$\["easy"\]\["animation"\]\["distorted_videos"\].*not inside'),
        (FIRST, "/videos/a.mp4", "not inside"),
        (FIRST, "D:\\\\videos\\\\a.mp4", "not inside"),
        (FIRST, video("animation", 1), "twice"),
        ("GroundTruthVideos/animation", "GroundTruthVideos/../..", r'\["gt_frames"\].*not inside'),
        ("GroundTruthVideos/animation", "Other", "another level gives this group"),
        ("gt_frames", "frames", "'gt_frames' is missing"),
        ("easy", "simple", "easy, medium, hard"),
        ("0.0", "NaN", "finite number"),
        ("0.0", "0,0", "not valid JSON"),
    ],
)
def test_a_bad_listing_is_refused_with_the_place(tmp_path, old, new, words):
    (tmp_path / "videos_info.json").write_text(json.dumps(info()).replace(old, new, 1))
    with pytest.raises(ShootoutError, match=words):
        read_groups(tmp_path)
