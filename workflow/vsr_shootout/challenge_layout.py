"""The files of the AIM 2024 challenge on video super-resolution quality assessment. Light: the planner reads them."""

from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from vsr_shootout.user_json import Node, read_json

INFO_FILE = "videos_info.json"
LEVEL_WEIGHTS = {"easy": 0.3, "medium": 0.4, "hard": 0.5}

# Viewers' scores by (level, group), then by the video's path as written. A group may stand under several levels.
Ratings = dict[tuple[str, str], dict[str, float]]


@dataclass(frozen=True)
class Group:
    reference: Path  # the ground-truth frames
    videos: dict[str, Path]  # by the path as written; those of all levels, each once


def read_groups(folder: Path) -> dict[str, Group]:
    """The groups in `folder`'s videos_info.json. Whether their files exist is for the gate to say."""
    groups: dict[str, Group] = {}
    for _, level in _levels(read_json(folder / INFO_FILE)):
        for name, entry in level.entries():
            frames = entry["gt_frames"]
            reference = _inside(folder, frames.text(), frames)
            group = groups.setdefault(name, Group(reference, {}))
            if group.reference != reference:
                raise frames.error(f"another level gives this group the frames {group.reference}. Use one folder.")
            for path, score in _videos(entry).entries():
                score.number()  # a bad score is better found now than after a night of scoring
                group.videos[path] = _inside(folder, path, score)
    return groups


def read_ratings(path: Path) -> Ratings:
    """Viewers' scores from a videos_info.json, from the folder that holds one, or from a file of test scores."""
    ratings: Ratings = {}
    for name, level in _levels(read_json(path / INFO_FILE if path.is_dir() else path)):
        if isinstance(level.value, list) or (isinstance(level.value, dict) and "dist_videos" in level.value):
            for record in level.elements() if isinstance(level.value, list) else [level]:
                _add_test_scores(ratings.setdefault((name, record["group"].text()), {}), record["dist_videos"])
        else:
            for group, entry in level.entries():
                ratings[name, group] = {video: score.number() for video, score in _videos(entry).entries()}
    return ratings


def is_withheld(ratings: Ratings) -> bool:
    """Test sets carry 0.0 in place of every score."""
    return not any(score for scores in ratings.values() for score in scores.values())


def _levels(root: Node) -> list[tuple[str, Node]]:
    levels: dict[str, Node] = {}
    for written, level in root.entries():
        name = written.strip().lower()
        if name not in LEVEL_WEIGHTS or name in levels:
            raise level.error(f"expected the levels {', '.join(LEVEL_WEIGHTS)}, each at most once.")
        levels[name] = level
    if not any(level.value for level in levels.values()):
        raise root.error("there is no group of videos.")
    return list(levels.items())


def _videos(entry: Node) -> Node:
    videos = entry["distorted_videos"]
    if not videos.value:
        raise videos.expected("at least one video")
    return videos


def _add_test_scores(scores: dict[str, float], videos: Node) -> None:
    for video in videos.elements():
        path, score = video["path"].text(), video["subjective_score"].number()
        if scores.setdefault(path, score) != score:
            raise video.error(f"{path} already has the score {scores[path]} in this level. Keep one.")


def _inside(folder: Path, written: str, node: Node) -> Path:
    """Judged by the text alone, so that a dataset may be made of links to another disk."""
    path = PurePosixPath(written.replace("\\", "/"))
    if path.is_absolute() or not path.parts or ".." in path.parts or ":" in path.parts[0] or "\0" in written:
        raise node.error(f"{written!r} is not inside {folder}. Give a path from that folder, without '..'.")
    return folder / path
