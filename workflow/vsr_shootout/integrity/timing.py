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
_COST_OF_OFFSET = 0.35  # for each frame: below this gain, an offset is not worth assuming
_COST_OF_CHANGE = 1.5  # for each change of offset
_MIN_CONTRAST = 4.0  # levels; flatter thumbnails are not stretched
_NOISE_FLOOR = 0.15  # levels; differences below it are rounding
_MAX_OWN_SHARE = 0.3


class Run(NamedTuple):
    """Output frames `start` to `stop` (exclusive) show the reference's frames `offset` later."""

    start: int
    stop: int
    offset: int


@dataclass(frozen=True)
class Course:
    offsets: np.ndarray  # per output frame
    error: float  # mean squared, along the course
    error_in_step: float  # likewise, at no offset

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
    offsets = _cheapest_course(np.log(errors)) - REACH
    if offsets.any() and _own_share(ours, theirs, offsets) > _MAX_OWN_SHARE:
        offsets[:] = 0
    along = errors[np.arange(len(errors)), offsets + REACH]
    return Course(offsets, float(along.mean()), float(errors[:, REACH].mean()))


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


def _cheapest_course(costs: np.ndarray) -> np.ndarray:
    """Viterbi's algorithm over [frames, offsets], starting from no offset. Returns a column for each frame."""
    columns = np.arange(costs.shape[1])
    costs = costs + _COST_OF_OFFSET * (columns != REACH)
    totals = np.where(columns == REACH, 0.0, np.inf)
    came_from = np.empty(costs.shape, np.int8)
    for index, row in enumerate(costs):
        best = totals.argmin()
        changed = totals[best] + _COST_OF_CHANGE
        came_from[index] = np.where(changed < totals, best, columns)
        totals = np.minimum(totals, changed) + row
    course = np.empty(len(costs), int)
    column = int(totals.argmin())
    for index in reversed(range(len(costs))):
        course[index], column = column, came_from[index, column]
    return course


def _own_share(ours: np.ndarray, theirs: np.ndarray, offsets: np.ndarray) -> float:
    """How much of the reference's same frame is in the output frames that seem out of step.

    A frame that is really out of step holds none. A method that ghosts, or an encoder that skips blocks, lags just as
    far but mixes frames. This is a least-squares fit of the own frame, the matched one and the two around that.
    """
    normal, target = np.zeros((3, 3)), np.zeros(3)
    for index in np.flatnonzero(offsets):
        matched, away = index + offsets[index], np.sign(offsets[index])
        others = np.clip([matched, matched + away, matched + 2 * away], 0, len(theirs) - 1)
        steps = theirs[others] - theirs[index]
        normal += steps @ steps.T
        target += steps @ (ours[index] - theirs[index])
    return 1 - float(np.linalg.lstsq(normal, target, rcond=1e-6)[0].sum())
