"""Which frame of the reference each frame of an output shows.

Thumbnails are compared at every offset within reach, and the likeliest course of offsets is traced through the clip.
An offset has to fit much better than none, so where nothing moves none is found, and none matters. Errors enter as
ratios, which makes the test the same for a faithful method and for one that repaints.
"""

from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import numpy as np

REACH = 24  # the largest offset looked for, in frames

# Costs are natural logarithms of a frame's mean squared error.
_COST_OF_OFFSET = 0.25  # for each frame: below this gain, an offset is not worth assuming
_COST_OF_CHANGE = 1.5  # for each change of offset
# Frames that are missing went missing somewhere, so offsets which they account for need less proof.
_COST_OF_LIKELY_OFFSET = 0.03
_COST_OF_LIKELY_CHANGE = 1.0
_COST_OF_LIKELY_START = 0.4
_MIN_CONTRAST = 4.0  # levels; flatter thumbnails are not stretched
_NOISE_FLOOR = 0.15  # levels; differences below it are rounding


class Run(NamedTuple):
    """Output frames `start` to `stop` (exclusive) show the reference's frames `offset` later."""

    start: int
    stop: int
    offset: int


@dataclass(frozen=True)
class Course:
    offsets: np.ndarray  # per output frame
    error: float  # mean squared, along the course

    @property
    def runs(self) -> list[Run]:
        """The stretches at an offset other than 0."""
        runs, start = [], 0
        for offset, frames in groupby(self.offsets.tolist()):
            stop = start + len(list(frames))
            if offset:
                runs.append(Run(start, stop, offset))
            start = stop
        return runs


def trace(output: np.ndarray, reference: np.ndarray) -> Course:
    """Match two stacks of a signature's thumbnails. Frames beyond the reference's reach are ignored."""
    ours, _ = _structure(output[: len(reference) + REACH])
    theirs, floors = _structure(reference)
    errors = np.full((len(ours), 2 * REACH + 1), np.inf, np.float32)
    for index, thumbnail in enumerate(ours):
        first, stop = max(0, index - REACH), min(len(theirs), index + REACH + 1)
        differences = theirs[first:stop] - thumbnail
        found = np.einsum("ij,ij->i", differences, differences) / thumbnail.size
        errors[index, first - index + REACH : stop - index + REACH] = found + floors[min(index, len(theirs) - 1)]
    # An output that runs on after the reference is judged on the frames that both have.
    errors = errors[: len(theirs)]
    offsets = _cheapest_course(np.log(errors), missing=len(reference) - len(output))
    for one_way in (offsets.clip(max=0), offsets.clip(min=0)):
        if one_way.any() and _is_mixture(ours, theirs, one_way):
            offsets -= one_way
    along = errors[np.arange(len(errors)), offsets + REACH]
    return Course(offsets, float(along.mean()))


def _structure(thumbnails: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each thumbnail without its broad shading and its contrast, which a method may change, and its rounding error."""
    detail = np.empty((len(thumbnails), thumbnails[0].size), np.float32)
    blur_rows, blur_columns = (_blur(side) for side in thumbnails.shape[1:])
    for index, thumbnail in enumerate(thumbnails):
        levels = thumbnail / np.float32(256)
        detail[index] = (levels - blur_rows @ levels @ blur_columns.T).ravel()
    contrast = np.sqrt(np.einsum("ij,ij->i", detail, detail) / detail.shape[1] + _MIN_CONTRAST**2)
    detail /= contrast[:, None]
    return detail, np.square(_NOISE_FLOOR / contrast)


def _blur(side: int) -> np.ndarray:
    weights = np.exp(-0.5 * np.square(np.subtract.outer(np.arange(side), np.arange(side)) / 3))
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)


def _cheapest_course(costs: np.ndarray, missing: int) -> np.ndarray:
    """Viterbi's algorithm over [frames, offsets], starting from no offset. Returns an offset for each frame."""
    offsets = np.arange(-REACH, REACH + 1)
    likely = (offsets > 0) & (offsets <= missing)
    costs = costs + np.where(likely, _COST_OF_LIKELY_OFFSET, _COST_OF_OFFSET) * (offsets != 0)
    # Indexed [to, from].
    changes = np.where(likely[:, None] & (offsets[:, None] > offsets), _COST_OF_LIKELY_CHANGE, _COST_OF_CHANGE)
    np.fill_diagonal(changes, 0)
    totals = np.select([offsets == 0, likely], [0.0, _COST_OF_LIKELY_START], np.inf)
    came_from = np.empty(costs.shape, np.int8)
    for index, row in enumerate(costs):
        ways = totals + changes
        came_from[index], totals = ways.argmin(axis=1), ways.min(axis=1) + row
    course = np.empty(len(costs), int)
    column = int(totals.argmin())
    for index in reversed(range(len(costs))):
        course[index], column = offsets[column], came_from[index, column]
    return course


def _is_mixture(ours: np.ndarray, theirs: np.ndarray, offsets: np.ndarray) -> bool:
    """Whether the frames that seem out of step still hold a share of the reference's same frame.

    A frame that is really out of step holds none. A method that ghosts, or an encoder that skips blocks, lags just as
    far but mixes frames. This is a least-squares fit of the same frame, the matched one and the two beyond that.
    """
    normal, target, total, unmixed = np.zeros((3, 3)), np.zeros(3), 0.0, 0.0
    for index in np.flatnonzero(offsets):
        others = index + offsets[index] + np.sign(offsets[index]) * np.arange(3)
        steps, found = theirs.take(others, axis=0, mode="clip") - theirs[index], ours[index] - theirs[index]
        normal += steps @ steps.T
        target += steps @ found
        total += found @ found
        unmixed += np.square(found - steps[0]).sum()
    weights = np.linalg.lstsq(normal, target, rcond=1e-6)[0]
    own_share, mixed = 1 - weights.sum(), total - weights @ target
    if offsets.max() > 0:  # nothing honest runs ahead for long
        return bool(own_share > 0.6)
    return bool(own_share > 0.3 or (own_share > 0.1 and mixed < 0.7 * unmixed and unmixed > 0.03 * total))
