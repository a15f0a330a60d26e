"""Which frames image metrics see."""


def evenly_spaced(frames: int, count: int | None) -> list[int]:
    """`count` ascending indices from the first frame to the last; all if there are no more, or if `count` is None."""
    if count is None or frames <= count:
        return list(range(frames))
    if count == 1:
        return [frames // 2]
    return [round(step * (frames - 1) / (count - 1)) for step in range(count)]
