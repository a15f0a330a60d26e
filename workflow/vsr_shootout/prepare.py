"""From a user's clip to the reference that is scored against, and the one input that every method reads."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import av
import numpy as np

from vsr_shootout import atomic, limits, sources
from vsr_shootout.layout import DatasetLayout
from vsr_shootout.media import encodings, parallel, remarks, signature, windows
from vsr_shootout.media.facts import PreparedClip, SharedInput, finding
from vsr_shootout.media.faults import FootageError
from vsr_shootout.media.probe import MediaInfo, probe
from vsr_shootout.media.read import read_frames, size_text
from vsr_shootout.media.resize import resize
from vsr_shootout.media.signature import Signature, Signer
from vsr_shootout.media.write import write_frames, write_video
from vsr_shootout.records.clips import Finding, Footage
from vsr_shootout.records.specs import DatasetSpec, Named

DEFAULT_FPS = 25.0


def prepare_clip(dataset: DatasetSpec, clip: Named, path: str) -> PreparedClip | dict[str, list[Finding]]:
    """The clip's record, or only a fatal finding if the clip cannot be used."""
    try:
        return _prepare(dataset, _Clip.at(sources.unwrap(Path(path)), dataset, clip["id"]))
    except (FootageError, limits.LimitError) as error:
        return {"findings": [remarks.refusal(error)]}


@dataclass(frozen=True)
class _Clip:
    id: str
    layout: DatasetLayout
    path: Path
    info: MediaInfo
    fps: float
    declared_window: list[int]
    multiple: int
    window: list[int]

    @classmethod
    def at(cls, path: Path, dataset: DatasetSpec, clip_id: str) -> "_Clip":
        layout = DatasetLayout(Path(dataset["root"]))
        for ours in (layout.reference(clip_id).parent, layout.lq(clip_id).parent):
            if path.resolve().is_relative_to(ours.resolve()):
                message = f"{path} lies in {ours}, which this run rewrites. Move the clip, or change `results`."
                raise FootageError("inside_results", message)
        options, info = dataset["options"], probe(path)
        declared = windows.declared(info.size, options.get("crop"))
        multiple = windows.alignment(options.get("align"), dataset["scale"], makes_lq=bool(options.get("lq")))
        window = windows.aligned(declared, multiple)
        if 0 in window[2:]:
            message = (
                f"{path} is {size_text(info.size)}, of which nothing is left after the dataset's `crop` and its "
                f"alignment to a multiple of {multiple}. Lower `align`, crop less, or exclude the clip."
            )
            raise FootageError("too_small", message)
        fps = info.fps or options.get("fps") or DEFAULT_FPS
        return cls(clip_id, layout, path, info, fps, declared, multiple, window)

    @property
    def size(self) -> list[int]:
        return self.window[2:]

    @property
    def in_place(self) -> Footage:
        return {"path": self.layout.stored(self.path), "crop": windows.as_crop(self.window, self.info.size)}

    def frames(self) -> Iterator[np.ndarray]:
        return read_frames(self.path, self.window)


@dataclass(frozen=True)
class _Made:
    reference: Footage
    signature: Signature
    files: list[Path]
    input: Path | None = None
    lq: SharedInput | None = None


def _prepare(dataset: DatasetSpec, clip: _Clip) -> PreparedClip:
    scale, layout = dataset["scale"], clip.layout
    if dataset["kind"] == "source":
        input_size, output_size = clip.size, [side * scale for side in clip.size]
        limits.check_frame_size(clip.path, *output_size)
        made = _source(clip)
    elif dataset["kind"] == "ground_truth":
        input_size, output_size = [max(1, side // scale) for side in clip.size], clip.size
        made = _ground_truth(clip, scale, dataset["options"].get("lq"))
    else:
        input_size = output_size = clip.size
        made = _Made(clip.in_place, Signer(signature.cell_for(clip.size)).sign(clip.frames()), files=[])
    if layout.lq(clip.id) not in made.files:
        atomic.remove(layout.lq(clip.id))
    signature_path = layout.records(clip.id) / "signature.npz"
    with atomic.replacing(signature_path) as partial:
        made.signature.save(partial)
    return {
        "reference": made.reference,
        "input": layout.stored(made.input) if made.input else None,
        "frames": made.signature.frames,
        "fps": clip.fps,
        "fps_is_assumed": not (clip.info.fps or dataset["options"].get("fps")),
        "input_size": input_size,
        "output_size": output_size,
        "native_size": list(clip.info.size),
        "declared_window": clip.declared_window,
        "window": clip.window,
        "crop_yx": clip.window[:2],
        "digest": made.signature.digest,
        "lq": made.lq,
        "signature": layout.stored(signature_path),
        "findings": _findings(clip, is_ground_truth=dataset["kind"] != "source"),
        "files": [layout.stored(path) for path in [*made.files, signature_path]],
    }


def _ground_truth(clip: _Clip, scale: int, lq_options: dict[str, int] | None) -> _Made:
    reference = clip.layout.reference(clip.id)
    signer = Signer(signature.cell_for(clip.size, scale if lq_options else 1))
    with atomic.replacing(reference) as partial:
        write_frames(partial, signer.passing(clip.frames()))
    signed = signer.sign()
    footage: Footage = {"path": clip.layout.stored(reference), "crop": None}
    read_back = _verified(reference, signed)
    if not lq_options:
        for _ in read_back:
            pass
        return _Made(footage, signed, [reference])

    lq, encoding = clip.layout.lq(clip.id), encodings.lq(lq_options["crf"])
    small = parallel.mapped(lambda frame: resize(frame, [side // scale for side in clip.size], "bicubic"), read_back)
    with atomic.replacing(lq) as partial:
        write_video(partial, small, clip.fps, encoding)
    signed = replace(signed, input_thumbnails=signature.thumbnails_of(read_frames(lq), signed.cell // scale))
    return _Made(footage, signed, [reference, lq], lq, _describe(lq, encoding))


def _source(clip: _Clip) -> _Made:
    signer = Signer(signature.cell_for(clip.size))
    if clip.info.is_video and clip.in_place["crop"] is None:
        return _Made(clip.in_place, signer.sign(clip.frames()), [], clip.path)
    # Methods read a whole video, so frames and cropped clips get one that holds exactly the reference's pixels.
    video = clip.layout.lq(clip.id)
    with atomic.replacing(video) as partial:
        write_video(partial, signer.passing(clip.frames()), clip.fps, encodings.LOSSLESS)
    signed = signer.sign()
    for _ in _verified(video, signed):
        pass
    return _Made(clip.in_place, signed, [video], video)


def _verified(path: Path, signed: Signature) -> Iterator[np.ndarray]:
    """The frames at `path`, each proved by its hash to equal the one that was written: max|diff| = 0."""
    for index, frame in enumerate(read_frames(path, indices=range(signed.frames))):
        if signature.frame_hash(frame) != signed.hashes[index].tobytes():
            message = f"Frame {index} of {path} differs from what was written. Check the disk, and reinstall PyAV."
            raise FootageError("round_trip", message)
        yield frame


def _describe(lq: Path, encoding: encodings.Encoding) -> SharedInput:
    with lq.open("rb") as file:
        md5 = hashlib.file_digest(file, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()
    return {
        "md5": md5,
        "downscale": "bicubic (a = -0.5), antialiased",
        "encoder": {
            "codec": encoding.codec,
            "pixel_format": encoding.pixel_format,
            "options": encoding.options,
            "colour": "BT.601, limited range",
            "pyav": av.__version__,
            "libavcodec": ".".join(map(str, av.library_versions["libavcodec"])),
        },
    }


def _findings(clip: _Clip, is_ground_truth: bool) -> list[Finding]:
    findings = remarks.on_reading(clip.path, clip.info)
    if is_ground_truth and clip.info.lossy:
        message = (
            f"{clip.path} is stored in a lossy format ({clip.info.codec}), so its artefacts count as truth. "
            "Use a lossless master if there is one."
        )
        findings.append(finding("warn", "lossy_ground_truth", message))
    for code, before, after, reason in [
        ("declared_crop", clip.info.size, clip.declared_window, "as the dataset's `crop` says"),
        ("aligned", clip.declared_window[2:], clip.window, f"a multiple of {clip.multiple}"),
    ]:
        if list(before) != after[2:]:
            message = (
                f"Cropped from {size_text(before)} to {size_text(after[2:])}, {reason}, "
                f"starting at row {after[0]}, column {after[1]}."
            )
            findings.append(finding("note", code, message))
    return findings
