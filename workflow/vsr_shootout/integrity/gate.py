"""Gathers a dataset's findings, decides which clips are scored, and freezes the frames that are."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from vsr_shootout import tables
from vsr_shootout.integrity.sampling import evenly_spaced
from vsr_shootout.layout import DatasetLayout
from vsr_shootout.media.facts import InspectedOutput, finding
from vsr_shootout.records import store
from vsr_shootout.records.clips import Clip, Finding, Issue, Manifest, Output
from vsr_shootout.records.specs import DatasetSpec, MethodSpec, Named

# The workflow's own fields follow file times, and a manifest must not.
_BOOKKEEPING = ("format_version", "key", "files", "sizes")


class ClipToCheck(Named):
    methods: list[Named]


def build_manifest(
    dataset: DatasetSpec, methods: list[MethodSpec], clips: list[ClipToCheck], is_shard: bool = False
) -> Manifest:
    """Read the clips' records and, given all clips, write issues.csv. The same records give the same manifest."""
    layout = DatasetLayout(Path(dataset["root"]))
    checked = [_check(dataset, layout, clip) for clip in clips]
    issues = [issue for _, found in checked for issue in found]
    if not is_shard:
        tables.write_issues(layout.issues, issues)
    return {
        "dataset": {"name": dataset["name"], "id": dataset["id"]},
        "kind": dataset["kind"],
        "scale": dataset["scale"],
        "options": dataset["options"],
        "methods": methods,
        "clips": [clip for clip, _ in checked],
        "issues": issues,
    }


def _check(dataset: DatasetSpec, layout: DatasetLayout, clip: ClipToCheck) -> tuple[Clip, list[Issue]]:
    issues: list[Issue] = []

    def sound(path: Path, method: str, step: str) -> Any:
        """The record if it can be built on, else None. Its findings go to `issues`."""
        record = _read(path, step)
        found = record.get("findings", [])
        issues.extend({"clip": clip["name"], "method": method, **one} for one in found)  # type: ignore[typeddict-item]
        return None if record.get("skipped") or any(one["severity"] == "fatal" for one in found) else record

    prepared = sound(layout.prepared(clip["id"]), "", "prepare")
    outputs: dict[str, Output] = {}
    inspections: dict[str, InspectedOutput] = {}
    for method in clip["methods"]:
        name, method_id = method["name"], method["id"]
        restored = sound(layout.restored(clip["id"], method_id), name, "restore")
        if prepared and restored and (inspected := sound(layout.inspected(clip["id"], method_id), name, "inspect")):
            inspections[name] = inspected
            footage, frames, digest = inspected["footage"], inspected["frames"], inspected["digest"]
            outputs[method_id] = {"name": name, "id": method_id, "footage": footage, "frames": frames, "digest": digest}

    frames = min([prepared["frames"], *(output["frames"] for output in outputs.values())]) if prepared else 0
    together = [*_twins(inspections), *(_deliveries(inspections) if dataset["kind"] == "source" else ())]
    issues.extend({"clip": clip["name"], "method": "", **one} for one in together)
    entry: Clip = {
        "name": clip["name"],
        "id": clip["id"],
        "included": prepared is not None and len(outputs) == len(clip["methods"]),
        "prepared": prepared,
        "outputs": outputs,
        "frames": frames,
        "sampled_frames": evenly_spaced(frames, dataset["options"].get("frames")),
    }
    return entry, issues


def _read(path: Path, step: str) -> dict[str, Any]:
    """A step's record. A failure, or a record that is not there, is a fatal finding."""
    try:
        record = store.read(path)
    except (FileNotFoundError, ValueError):
        return {"findings": [finding("fatal", "no_record", f"{path} is missing or damaged. Run the study again.")]}
    if error := record.get("error"):
        log = "" if error["log"] in error["message"] else f" (log: {error['log']})"
        return {"findings": [finding("fatal", f"{step}_failed", error["message"] + log)]}
    return {name: value for name, value in record.items() if name not in _BOOKKEEPING}


def _twins(inspections: dict[str, InspectedOutput]) -> Iterator[Finding]:
    by_digest = defaultdict(list)
    for name, inspected in inspections.items():
        by_digest[inspected["digest"]].append(name)
    for names in by_digest.values():
        if len(names) > 1:
            yield finding("note", "identical_outputs", f"{' and '.join(names)} gave the same pixels, and will tie.")


def _deliveries(inspections: dict[str, InspectedOutput]) -> Iterator[Finding]:
    """Without ground truth the delivered file is scored, so its encode counts for or against the method."""
    lossless = [name for name, inspected in inspections.items() if not inspected["lossy"]]
    if 0 < len(lossless) < len(inspections):
        message = (
            f"Scored without a lossy encode, unlike the other methods: {', '.join(lossless)}. "
            "Deliver all methods alike, or the encode may pick the winner."
        )
        yield finding("warn", "mixed_delivery", message)
    rates = sorted((rate, name) for name, one in inspections.items() if one["lossy"] and (rate := one["bitrate"]))
    if len(rates) > 1:
        listed = ", ".join(f"{name} {rate / 1e6:.3g}" for rate, name in rates)
        message = f"Delivered bitrates span a factor of {rates[-1][0] / rates[0][0]:.2f}. In Mbit/s: {listed}."
        yield finding("note", "bitrate_spread", message)
