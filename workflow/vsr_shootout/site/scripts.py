"""The data that the pages' scripts read. It comes as scripts too, since a page on disk may not fetch."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from vsr_shootout.records import store
from vsr_shootout.records.clips import Clip
from vsr_shootout.site import paths
from vsr_shootout.site.curves import clip_curves
from vsr_shootout.site.palette import Look, looks
from vsr_shootout.site.results import Results, heading


def script(target: str, data: Any) -> bytes:
    """Assigns `data` to `target`. It is parsed as JSON, where a name such as `__proto__` is a key like any other."""
    return f"{target} = JSON.parse({json.dumps(json.dumps(data, separators=(',', ':')))});\n".encode()


def dataset_scripts(results: Results, study_looks: Mapping[str, Look]) -> Iterator[tuple[str, bytes]]:
    """Paths in the site, with their contents."""
    worst: dict[tuple[str, str], dict[str, Any]] = {}
    for clip in results.clips:
        curves = clip_curves(results, clip)
        yield paths.curves_script(results.id, clip["id"]), script(f"CURVES[{json.dumps(clip['id'])}]", curves)
        for curve in curves:
            key, value = (curve["column"], curve["method"]), curve["worst_value"]
            sign = 1 if results.columns[curve["column"]]["higher_is_better"] else -1
            if key not in worst or sign * value < sign * worst[key]["value"]:
                place = {"clip": clip["name"], "frame": curve["worst_frame"], "value": value}
                worst[key] = {"column": curve["column"], "method": curve["method"], **place}
    methods = _methods(results, study_looks)
    data = {**_results(results), "methods": methods, "worst": [] if results.is_rated else list(worst.values())}
    yield paths.results_script(results.id), script("const RESULTS", data)
    footage = {"dataset": results.name, "methods": methods, "clips": [_footage(results, c) for c in results.clips]}
    yield paths.footage_script(results.id), script("const FOOTAGE", footage)


def _methods(results: Results, study_looks: Mapping[str, Look]) -> list[dict[str, Any]]:
    if not results.is_rated:
        return [{"name": name, **study_looks[name]} for name in results.methods]
    by_name: dict[str, Look] = {}
    for clip in results.clips:  # a rated video is only ever seen among those of its group
        by_name = looks(output["name"] for output in clip["outputs"].values()) | by_name
    return [{"name": name, **look} for name, look in by_name.items()]


def _results(results: Results) -> dict[str, Any]:
    summary = results.summary
    timed = ("clip", "method", "frames", "seconds", "output_megapixels", "peak_vram_gib")
    return {
        "rated": results.is_rated,
        "viewer": paths.page("viewer", results.id),
        "columns": [
            {
                "name": name,
                "heading": heading(column),
                "higher_is_better": column["higher_is_better"],
                "decimals": results.decimals[name],
                "ranked": results.ranked(name) if results.methods else [],
                "means": {method: results.mean(name, method) for method in results.methods},
            }
            for name, column in results.columns.items()
        ],
        "clips": [_clip(results, clip) for clip in results.clips],
        "pairs": list(results.pairs.values()),
        "decision": summary["decision"],
        "verdicts": [{"a": a, "b": b, "verdict": verdict} for (a, b), verdict in results.verdicts.items()],
        "costs": [{"method": method, **cost} for method, cost in summary["costs"].items()],
        "runtime": [{key: value for key, value in row.items() if key in timed} for row in summary["runtime"]],
        "opinions": results.agreement["opinions"] if results.agreement else [],
    }


def _clip(results: Results, clip: Clip) -> dict[str, Any]:
    methods = results.methods or [output["name"] for output in clip["outputs"].values()]
    values = results.summary["values"]
    return {
        "name": clip["name"],
        "id": clip["id"],
        "thumbnail": _thumbnail(results, clip),
        "curves": paths.curves_script(results.id, clip["id"]),
        "methods": methods,
        "values": [[values[name][method].get(clip["name"]) for method in methods] for name in results.columns],
    }


def _thumbnail(results: Results, clip: Clip) -> str | None:
    made = "files" in store.read(results.layout.clip_assets(clip["id"]))
    return f"{paths.clip_media(results.id, clip['id'])}/{paths.THUMBNAIL}" if made else None


def _footage(results: Results, clip: Clip) -> dict[str, Any]:
    """An asset step that failed leaves a record without tracks. That costs its pictures, and no number."""
    assert clip["prepared"]
    own = store.read(results.layout.clip_assets(clip["id"]))
    outputs = {
        output["name"]: store.read(results.layout.output_assets(clip["id"], output["id"])).get("output")
        for output in clip["outputs"].values()
    }
    return {
        "name": clip["name"],
        "frames": clip["frames"],
        "fps": clip["prepared"]["fps"],
        "size": clip["prepared"]["output_size"],
        "input": own.get("input"),
        "reference": own.get("reference"),
        "outputs": [{"method": method, "track": track} for method, track in outputs.items()],
    }
