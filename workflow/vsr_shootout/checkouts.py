"""Upstream code lives in checkouts that the user names; a run records what it found there."""

import subprocess
from pathlib import Path


def revision(repo: Path) -> str | None:
    """The checkout's commit, marked if tracked files were edited. None if it is not under git."""
    if not (repo / ".git").exists():
        return None

    def git(*arguments: str) -> str:
        command = ["git", "--no-optional-locks", "-C", str(repo), *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=False).stdout.strip()

    commit = git("rev-parse", "--short=12", "HEAD")
    return (commit + ("-modified" if git("diff", "--name-only", "--diff-filter=M", "HEAD") else "")) or None
