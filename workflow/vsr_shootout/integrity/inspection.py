"""One output against its clip, in one decode."""

import math
from functools import partial
from pathlib import Path
from typing import Any

from vsr_shootout import limits, sources
from vsr_shootout.integrity import likeness
from vsr_shootout.layout import DatasetLayout
from vsr_shootout.media import remarks, windows
from vsr_shootout.media.facts import InspectedOutput, PreparedClip, finding
from vsr_shootout.media.faults import FootageError
from vsr_shootout.media.probe import MediaInfo, probe
from vsr_shootout.media.read import read_frames, size_text
from vsr_shootout.media.signature import Signature, Signer
from vsr_shootout.records.clips import Finding, Restored
from vsr_shootout.records.specs import DatasetSpec, MethodSpec, Named

_FPS_TOLERANCE = 5e-4  # relative: 29.97 is 30000/1001, and 30 is not


def inspect_output(
    dataset: DatasetSpec, clip: Named, method: MethodSpec, prepared: PreparedClip, restored: Restored
) -> InspectedOutput | dict[str, Any]:
    """The output's record, with all its findings. Only `findings` if it cannot be paired with the reference."""
    layout = DatasetLayout(Path(dataset["root"]))
    path = sources.unwrap(layout.locate(restored["path"]))
    factor = dataset["scale"] if dataset["kind"] == "source" else 1
    findings: list[Finding] = []
    try:
        info = probe(path)
        findings += remarks.on_reading(path, info) + _on_format(path, info, dataset, prepared)
        window = _window(info, prepared, factor)
        if window is None:
            findings.append(_wrong_size(path, info, prepared, factor))
            return {"findings": findings + _on_length(path, sum(1 for _ in read_frames(path)), dataset, prepared)}
        crop = windows.as_crop(window, info.size)
        reference = Signature.load(layout.locate(prepared["signature"]))
        read = partial(read_frames, path, crop)
        output = Signer(reference.cell, factor).sign(read())
        compared = likeness.compare(likeness.Pairing(path, output, reference, factor, read))
    except (FootageError, limits.LimitError) as error:
        return {"findings": [*findings, remarks.refusal(error)]}

    out_of_step = any(one["code"] == "temporal_offset" for one in compared)
    if not (out_of_step and output.frames < reference.frames):  # then it is not the tail that is missing
        findings += _on_length(path, output.frames, dataset, prepared)
    if crop:
        message = f"{path} is {size_text(info.size)}, and is cropped to {size_text(crop[2:])} as the reference is."
        findings.append(finding("note", "output_cropped", message))
    return {
        "footage": {"path": layout.stored(path), "crop": crop},
        "frames": output.frames,
        "digest": output.digest,
        "size": list(info.size),
        "fps": info.fps,
        "codec": info.codec,
        "lossy": info.lossy,
        "bitrate": (info.bitrate or round(8 * info.bytes * info.fps / output.frames)) if info.fps else None,
        "findings": compared + findings,
    }


def _window(info: MediaInfo, prepared: PreparedClip, factor: int) -> list[int] | None:
    """The part of the output to score. It may come at the scored size, with only the declared crop, or uncropped."""
    top, left, height, width = prepared["window"]
    for shown in (prepared["window"], prepared["declared_window"], [0, 0, *prepared["native_size"]]):
        if list(info.size) == [side * factor for side in shown[2:]]:
            return [value * factor for value in (top - shown[0], left - shown[1], height, width)]
    return None


def _wrong_size(path: Path, info: MediaInfo, prepared: PreparedClip, factor: int) -> Finding:
    expected, native = prepared["output_size"], [side * factor for side in prepared["native_size"]]
    wanted = size_text(expected) + (f" (or, uncropped, {size_text(native)})" if native != expected else "")
    rows, columns = (whole - found for whole, found in zip(native, info.size, strict=True))
    if list(info.size) == expected[::-1]:
        remedy = "It lies on its side: apply the input's rotation tag."
    elif 0 <= rows < native[0] / 3 and 0 <= columns < native[1] / 3 and rows % factor == columns % factor == 0:
        margins = [f"{side}: {lost // factor}" for side, lost in (("bottom", rows), ("right", columns)) if lost]
        remedy = (
            "Make the method keep the whole frame, or declare what it cuts, for every method, in the dataset: "
            f"for example `crop: {{{', '.join(margins)}}}`."
        )
    else:
        remedy = "Check the study's `scale` and the method's."
    return finding("fatal", "wrong_size", f"{path} is {size_text(info.size)}, but must be {wanted}. {remedy}")


def _on_length(path: Path, frames: int, dataset: DatasetSpec, prepared: PreparedClip) -> list[Finding]:
    expected, allowed = prepared["frames"], dataset["options"]["max_lost_frames"]
    counts = f"{path} has {frames} frames for the clip's {expected}"
    if frames > expected:
        message = (
            f"{counts}, so they cannot be paired. Make it again without doubling or padding frames "
            "(in FFmpeg: -fps_mode passthrough)."
        )
        return [finding("fatal", "too_many_frames", message)]
    if expected - frames > allowed:
        message = (
            f"{counts}, and may lose at most {allowed}. Make it again, or raise `max_lost_frames` to score every "
            "method on the shorter clip."
        )
        return [finding("fatal", "too_few_frames", message)]
    if frames < expected:
        return [finding("warn", "lost_tail", f"{counts}. Every method is scored on the frames that all have.")]
    return []


def _on_format(path: Path, info: MediaInfo, dataset: DatasetSpec, prepared: PreparedClip) -> list[Finding]:
    findings = []
    if (
        info.fps
        and not prepared["fps_is_assumed"]
        and not math.isclose(info.fps, prepared["fps"], rel_tol=_FPS_TOLERANCE)
    ):
        message = (
            f"{path} plays at {info.fps:.5g} frames a second, the clip at {prepared['fps']:.5g}. Frames are paired "
            "by their order, so the scores stand. Have the method keep its input's rate."
        )
        findings.append(finding("warn", "frame_rate", message))
    if info.lossy and dataset["kind"] == "ground_truth":
        message = (
            f"{path} is stored in a lossy format ({info.codec}), whose error counts against the method. "
            "Deliver PNG frames to score the upscaler alone."
        )
        findings.append(finding("warn", "lossy_output", message))
    return findings
