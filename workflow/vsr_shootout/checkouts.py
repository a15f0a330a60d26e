"""Upstream code lives in checkouts that the user names; a run records what it found there."""

import shutil
import subprocess
import sys
from pathlib import Path


def keep_clean() -> None:
    """Write no __pycache__ into a user's folder. Imports can come at any later time, so this is for good."""
    sys.dont_write_bytecode = True


def make_importable(folder: Path) -> None:
    keep_clean()
    if str(folder) not in sys.path:
        sys.path.insert(0, str(folder))


def revision(repo: Path) -> str | None:
    """The checkout's commit, marked if tracked files were edited. None if it is not under git."""
    if not (repo / ".git").exists() or shutil.which("git") is None:
        return None

    def git(*arguments: str) -> str:
        command = ["git", "--no-optional-locks", "-C", str(repo), *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=False).stdout.strip()

    commit = git("rev-parse", "--short=12", "HEAD")
    return (commit + ("-modified" if git("diff", "--name-only", "--diff-filter=M", "HEAD") else "")) or None
