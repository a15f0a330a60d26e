"""Reading the files that the site's voting page saves, and keeping the votes that still apply."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import cast

from vsr_shootout.records.agreement import Vote
from vsr_shootout.records.clips import Manifest
from vsr_shootout.user_json import Node, read_json
from vsr_shootout.wording import counted

_FORMAT_VERSION = 1
LEFT_SHARE = {"left": 1.0, "tie": 0.5, "right": 0.0}  # of a win, by choice


def read_votes(paths: Sequence[Path]) -> list[Vote]:
    """Each vote once, however many files hold it."""
    votes: dict[str, Vote] = {}
    for path in paths:
        root = read_json(path)
        if root["format_version"].value != _FORMAT_VERSION:
            raise root["format_version"].expected(f"{_FORMAT_VERSION}, the format that this vsr-shootout reads")
        for entry in root["votes"].elements():
            vote = _vote(entry)
            if votes.setdefault(vote["id"], vote) != vote:
                raise entry.error(f"another vote has the id {vote['id']!r}. Remove one of the two.")
    return list(votes.values())


def _vote(entry: Node) -> Vote:
    vote = cast(Vote, {field: entry[field].text() for field in Vote.__annotations__})
    if vote["choice"] not in LEFT_SHARE:
        raise entry["choice"].expected('"left", "right" or "tie"')
    if vote["left"] == vote["right"]:
        raise entry["right"].expected("another method than on the left")
    return vote


def applicable(votes: Sequence[Vote], manifest: Manifest) -> tuple[list[Vote], list[str]]:
    """The votes cast on this dataset's present outputs, and notes on those set aside."""
    digests = {
        clip["name"]: {output["name"]: output["digest"] for output in clip["outputs"].values()}
        for clip in manifest["clips"]
        if clip["included"]
    }
    kept = []
    set_aside: Counter[str] = Counter()
    for vote in votes:
        if vote["dataset"] != manifest["dataset"]["name"]:
            continue
        if reason := _outdated(vote, digests.get(vote["clip"])):
            set_aside[reason] += 1
        else:
            kept.append(vote)
    notes = [f"{counted(count, 'vote')} set aside: {reason}." for reason, count in sorted(set_aside.items())]
    if not kept and not notes:
        notes.append(f"The vote files hold no vote on the dataset {manifest['dataset']['name']}.")
    return kept, notes


def _outdated(vote: Vote, digests: dict[str, str] | None) -> str | None:
    if digests is None:
        return f"the clip {vote['clip']} is left out, or no longer in the study"
    for method, shown in ((vote["left"], vote["left_digest"]), (vote["right"], vote["right_digest"])):
        if method not in digests:
            return f"the method {method} is no longer in the study"
        if digests[method] != shown:
            return f"the output of {method} has changed since"
    return None
