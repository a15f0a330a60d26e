"""Which part of a frame is scored. A window is top, left, height, width."""

import math
from collections.abc import Mapping, Sequence


def declared(size: Sequence[int], crop: Mapping[str, int] | None) -> list[int]:
    """What a dataset's `crop` leaves of a frame. A side is 0 if nothing is left."""
    crop = crop or {}
    top, left, multiple = crop.get("top", 0), crop.get("left", 0), crop.get("multiple", 1)
    height = max(0, size[0] - top - crop.get("bottom", 0))
    width = max(0, size[1] - left - crop.get("right", 0))
    return [top, left, height - height % multiple, width - width % multiple]


def aligned(window: Sequence[int], multiple: int) -> list[int]:
    """The largest centred part of `window` whose sides are a multiple of `multiple`."""
    top, left, height, width = window
    spare_rows, spare_columns = height % multiple, width % multiple
    return [top + spare_rows // 2, left + spare_columns // 2, height - spare_rows, width - spare_columns]


def alignment(align: int | None, scale: int, makes_lq: bool) -> int:
    """The multiple to align to. An LQ needs whole pixels and, for 4:2:0, even sides."""
    return math.lcm(align or 1, 2 * scale if makes_lq else 1)


def as_crop(window: Sequence[int], size: Sequence[int]) -> list[int] | None:
    """`window` as a Footage's crop: None if it is the whole frame."""
    return None if list(window) == [0, 0, *size] else list(window)
