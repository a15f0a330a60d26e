"""From a driver's measurement to the cell's record."""

import importlib
import math
from functools import cache
from importlib import metadata
from statistics import fmean
from typing import Any

from vsr_shootout.metrics.contract import Measurement
from vsr_shootout.metrics.scoring.drivers import Weights, device_for
from vsr_shootout.metrics.scoring.failure import Failure
from vsr_shootout.records.clips import Finding, Score
from vsr_shootout.records.specs import MetricSpec


def record(outcome: Measurement | Failure, metric: MetricSpec, driver: Any, weights: Weights) -> Score | dict[str, str]:
    if isinstance(outcome, Failure):
        if outcome.kind != "undefined":
            return {"error": outcome.message}
        outcome = Measurement([], notes=[_undefined(f"{metric['name']} is undefined: {outcome.message}.")])
    value, per_frame, notes = outcome.value, None, list(outcome.notes)
    if outcome.per_frame is not None:
        per_frame = [score if math.isfinite(score) else None for score in outcome.per_frame]
        defined = [score for score in per_frame if score is not None]
        value = fmean(defined) if defined else None
        notes += _frame_notes(per_frame, metric["name"], driver)
    if not all(map(math.isfinite, [value or 0, *outcome.parts.values()])):
        return {"error": f"{metric['name']} gave a score that is not a finite number. Check its weights."}
    return {
        "value": value,
        "frames": outcome.frames,
        "per_frame": per_frame,
        "parts": outcome.parts,
        "notes": notes,
        "recipe": {**_recipe(metric, driver, weights), "frames": outcome.frames},
    }


def _frame_notes(scores: list[float | None], name: str, driver: Any) -> list[Finding]:
    notes = []
    if undefined := scores.count(None):
        reason = getattr(driver, "undefined_when", "it gave no finite number")
        notes.append(_undefined(f"{name} is undefined on {undefined} of {len(scores)} frames: {reason}."))
    cap = getattr(driver, "cap", math.inf)
    if capped := scores.count(cap):
        message = f"{name} is capped at {cap:g} on {capped} of {len(scores)} frames that match the reference."
        notes.append({"severity": "note", "code": "capped_score", "message": message})
    return notes


def _undefined(message: str) -> Finding:
    return {"severity": "warn", "code": "undefined_score", "message": message}


def _recipe(metric: MetricSpec, driver: Any, weights: Weights) -> dict[str, Any]:
    device = device_for(metric)
    return {
        "definition": metric["definition"],
        "version": metric["version"],
        "options": metric["options"],
        "weights": {name: weights[name]["sha256"] for name in metric["weights"]},
        "precision": driver.precision,
        "device": device.type if device else "cpu",
        "libraries": {package: _version(package) for package in metric["packages"]},
        **getattr(driver, "recipe", {}),
    }


@cache
def _version(package: str) -> str:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:  # cv2 and yaml are installed under other names
        return str(importlib.import_module(package).__version__)
