"""Whether an output shows the reference's frames, in the same place and the same colours."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from vsr_shootout.integrity import colour_fit, shift, timing
from vsr_shootout.media.facts import finding
from vsr_shootout.media.signature import Signature, thumbnails_of
from vsr_shootout.records.clips import Finding

_MIN_SHIFT = 0.3  # output pixels
_MIN_PAN = 0.75  # output pixels; see `_shift_explains`


@dataclass(frozen=True)
class Pairing:
    path: Path
    output: Signature
    reference: Signature
    factor: int  # output pixels per pixel of the reference
    read_again: Callable[[], Iterable[np.ndarray]]


def compare(pairing: Pairing) -> list[Finding]:
    output, reference = pairing.output, pairing.reference
    common = min(output.frames, reference.frames)
    if np.array_equal(output.hashes[:common], reference.hashes[:common]):
        message = f"{pairing.path} equals the reference in every pixel. Check that it is the method's output."
        return [finding("warn", "identical_to_reference", message)]

    _, ours, theirs = np.intersect1d(output.keys, reference.keys, return_indices=True)
    found = shift.find_shift(output.patches[ours], reference.patches[theirs])
    moved = found.pixels * pairing.factor if found else np.zeros(2)

    # The LQ lags where its encoder skipped blocks, and that is no fault of a method which follows it.
    baselines = [stack for stack in (reference.thumbnails, reference.input_thumbnails) if len(stack)]
    traced = [(timing.trace(output.thumbnails, stack), stack) for stack in baselines]
    course, baseline = min(traced, key=lambda pair: pair[0].error)
    findings = []
    if course.runs and not (found and _shift_explains(pairing, found, course, baseline)):
        findings.append(_out_of_step(pairing.path, course))
        if findings[0]["severity"] == "fatal":
            return findings  # place and colour mean nothing between different frames
    if found and found.is_sure and np.hypot(*moved) >= _MIN_SHIFT:
        message = (
            f"The picture in {pairing.path} lies {_distance(moved)} of the reference's, which lowers every fidelity "
            "score. Upscale the shared input, with pixel centres aligned, and check any crop."
        )
        findings.append(finding("warn", "spatial_shift", message))
    mix_up = colour_fit.find_mix_up(output.colours[ours], reference.colours[theirs])
    for code, what, tag in [("colour_matrix", mix_up.matrix, "matrix"), ("colour_range", mix_up.range, "range")]:
        if what:
            message = (
                f"The colours of {pairing.path} fit the reference much better as if {what}. "
                f"Check the {tag} tags of both, and that the method obeys them."
            )
            findings.append(finding("warn", code, message))
    return findings


def _shift_explains(pairing: Pairing, found: shift.Shift, course: timing.Course, baseline: np.ndarray) -> bool:
    """In a steady pan, a shifted picture looks like another frame. This decodes the output a second time.

    Where both fit alike, an offset that accounts for the missing frames wins, unless it moves the picture by less than
    a pixel. Otherwise a shift wins if every frame shows it.
    """
    moved = found.pixels * pairing.factor
    distance = np.hypot(*moved)
    if distance < 0.05 or (distance >= _MIN_PAN and not found.in_every_frame):
        return False
    frames = (shift.moved_back(frame, moved) for frame in pairing.read_again())
    after = timing.trace(thumbnails_of(frames, pairing.reference.cell * pairing.factor), baseline)
    missing = pairing.reference.frames - pairing.output.frames
    if distance >= _MIN_PAN and course.offsets[-1] == missing > 0:
        allowance = 0.5
    else:
        allowance = 1.3 if found.in_every_frame else 0.95
    return not after.runs and after.error < allowance * course.error


def _out_of_step(path: Path, course: timing.Course) -> Finding:
    runs = course.runs
    longest = max(runs, key=lambda run: run.stop - run.start)
    if longest.stop - longest.start == 1 and not course.offsets[-1]:
        message = (
            f"{len(runs)} single frames of {path} show a neighbouring frame of the reference, the first being frame "
            f"{runs[0].start}. The rest are in step. Check whether the method freezes."
        )
        return finding("warn", "repeated_frames", message)
    run = longest if longest.stop - longest.start > 1 else runs[-1]
    cause = "missing" if run.offset > 0 else "doubled"
    count = "1 frame is" if abs(run.offset) == 1 else f"{abs(run.offset)} frames are"
    message = (
        f"{path} is out of step: its frame {run.start} shows the reference's frame {run.start + run.offset} "
        f"(offset {run.offset:+d}), so {count} {cause} by then. Make the output again with one frame for each "
        "frame of the input (in FFmpeg: -fps_mode passthrough)."
    )
    return finding("fatal", "temporal_offset", message)


def _distance(moved: np.ndarray) -> str:
    down, right = moved
    return (
        f"{abs(down):.1f} px {'above' if down < 0 else 'below'} and "
        f"{abs(right):.1f} px {'left' if right < 0 else 'right'}"
    )
