"""Submission files, and the viewers' scores to hold them against."""

import json
from collections.abc import Collection
from pathlib import Path

from vsr_shootout import atomic
from vsr_shootout.agreement.challenge import ScoredSubmission, Submission, score_submission
from vsr_shootout.challenge_layout import Ratings, is_withheld, read_ratings
from vsr_shootout.errors import ShootoutError
from vsr_shootout.records.specs import MetricSpec
from vsr_shootout.user_json import read_json
from vsr_shootout.wording import listed


def metric_type(metric: MetricSpec) -> str:
    return f"{'FR' if metric['needs_reference'] else 'NR'}_{'Video' if metric['is_video'] else 'Image'}"


def write_submission(path: Path, submission: Submission) -> None:
    atomic.write_text(path, json.dumps(submission, indent=4, allow_nan=False) + "\n")


def read_submission(path: Path) -> Submission:
    return {
        group: {video: value.number() for video, value in videos.entries()}
        for group, videos in read_json(path).entries()
    }


def score_file(path: Path, listing: Path, test_scores: Path | None) -> ScoredSubmission:
    """Score a submission that has a value for every video in `listing`."""
    submission, ratings = read_submission(path), viewers_scores(listing, test_scores)
    if not ratings:
        raise ShootoutError(f"Every score in {listing} is 0, as in a test set. Give the test scores with --scores.")
    missing = dict.fromkeys(
        f"{video} (group {group})"
        for (_, group), scores in ratings.items()
        for video in scores
        if video not in submission.get(group, {})
    )
    if missing:
        raise ShootoutError(
            f"{path} has no value for {listed(missing, 3)}. It needs one for every video in {listing}, "
            "under the same group and path."
        )
    return score_submission(path.name, "", submission, ratings)


def viewers_scores(listing: Path, test_scores: Path | None, exclude: Collection[str] = ()) -> Ratings:
    """The scores of the videos in `listing`, from `test_scores` if given. Empty where they are withheld.

    The file of test scores may cover both test sets, so `listing` decides which videos count.
    """
    ratings = {(level, group): own for (level, group), own in read_ratings(listing).items() if group not in exclude}
    if test_scores:
        known = read_ratings(test_scores)
        for (level, group), scores in ratings.items():
            found = known.get((level, group), {})
            if missing := [video for video in scores if video not in found]:
                raise ShootoutError(
                    f"{test_scores} has no score for {listed(missing, 3)} in the level {level}, group {group}. "
                    f"Check that it belongs to {listing}, and that both have the challenge's final levels."
                )
            ratings[level, group] = {video: found[video] for video in scores}
    return {} if is_withheld(ratings) else ratings
