"""Signs of progress, by which the pool tells a slow worker from a hung one."""

beats = 0


def beat() -> None:
    """Say that the current task has moved on. Cheap enough to call for every frame."""
    global beats  # noqa: PLW0603
    beats += 1
