"""A dataset's results folder as scoring leaves it, made from a table of numbers."""

import csv
import json
from pathlib import Path

from vsr_shootout.layout import DatasetLayout, safe_id
from vsr_shootout.records import store
from vsr_shootout.statistics.summarise import summarise


def named(name):
    return {"name": name, "id": safe_id(name)}


def metric(name, higher_is_better=True, **facts):
    return {
        **named(name),
        "label": name.upper(),
        "higher_is_better": higher_is_better,
        "family": "fidelity",
        "needs_reference": True,
        "is_video": False,
        "every_frame": False,
        "parts": [],
        "licence": "none",
        **facts,
    }


def put(path, record):
    """As `store.write`, without waiting for the disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({"format_version": 1, **record}))


def scored_dataset(
    root, values, *, kind="ground_truth", left_out=(), frames=3, runtimes=None, specs=None, options=None
):
    """Write the manifest and cells for `values[metric][method][clip]`, and return the dataset's spec.

    A value is a number or None, a list of per-frame scores, or a dict of fields to put in the cell.
    """
    layout = DatasetLayout(root)
    methods = next(iter(values.values()))
    clips = {}
    for name, by_method in values.items():
        for method, by_clip in by_method.items():
            for clip, value in by_clip.items():
                output = {**named(method), "frames": frames, "digest": f"digest of {method} on {clip}"}
                clips.setdefault(clip, {})[output["id"]] = output
                put(layout.cell(safe_id(clip), output["id"], safe_id(name)), _cell(value, frames))
    for clip, outputs in clips.items():
        for output in outputs.values():
            runtime = (runtimes or {}).get(output["name"], {}).get(clip)
            put(layout.restored(safe_id(clip), output["id"]), {"runtime": runtime})
    manifest = {
        "dataset": named(root.name),
        "kind": kind,
        "methods": [{**named(m), "type": "command", "options": {}, **(specs or {}).get(m, {})} for m in methods],
        "clips": [
            {
                **named(clip),
                "included": clip not in left_out,
                "outputs": clips.get(clip, {}),
                "frames": frames,
                "sampled_frames": list(range(frames)),
            }
            for clip in dict.fromkeys([*clips, *left_out])
        ],
        "issues": [
            {"clip": clip, "method": "", "severity": "fatal", "code": "broken", "message": "Broken."}
            for clip in left_out
        ],
    }
    put(layout.manifest, manifest)
    return {**named(root.name), "root": str(root), "kind": kind, "scale": 2, "options": options or {}}


def _cell(value, frames):
    cell = {"frames": list(range(frames)), "per_frame": None, "parts": {}, "notes": [], "recipe": {"version": 1}}
    if isinstance(value, dict):
        return value if "error" in value else cell | value
    if isinstance(value, list):
        defined = [score for score in value if score is not None]
        return cell | {"per_frame": value, "value": sum(defined) / len(defined) if defined else None}
    return cell | {"value": value}


def by_clip(values):
    return {f"clip{index:03}": value for index, value in enumerate(values)}


def read_rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def summarised(dataset, metrics, decision=None):
    """Run the step, and store its record as the workflow does."""
    summary = summarise(dataset, metrics, decision)
    store.write(DatasetLayout(Path(dataset["root"])).summary, summary)
    return summary
