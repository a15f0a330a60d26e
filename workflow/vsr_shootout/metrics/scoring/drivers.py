"""The worker's loaded drivers. Metrics that differ only in a downscale share one."""

import gc
import json
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from vsr_shootout import hardware, liveness, loading
from vsr_shootout.catalog.metrics import DOWNSCALE
from vsr_shootout.metrics.contract import Setup
from vsr_shootout.records.specs import MetricSpec

Weights = Mapping[str, Mapping[str, str]]  # by name, the record of each checked file

_loaded: dict[str, Any] = {}


def device_for(metric: MetricSpec) -> Any:
    """The lane's device; None for a metric that does without torch."""
    return hardware.torch_device() if "torch" in metric["packages"] else None


def driver_for(metric: MetricSpec, weights: Weights) -> Any:
    key = _key(metric, weights)
    if key not in _loaded:
        print(f"Loading {metric['name']}", flush=True)
        files = {name: Path(weights[name]["path"]) for name in metric["weights"]}
        _loaded[key] = loading.load(metric["loader"])(Setup(device_for(metric), files, _own_options(metric)))
        liveness.beat()
    return _loaded[key]


def evict_all_but(metric: MetricSpec, weights: Weights) -> None:
    """Give the GPU's memory back."""
    for key in _loaded.keys() - {_key(metric, weights)}:
        del _loaded[key]
    gc.collect()
    sys.modules["torch"].cuda.empty_cache()


def _own_options(metric: MetricSpec) -> dict[str, Any]:
    return {name: value for name, value in metric["options"].items() if name != DOWNSCALE}


def _key(metric: MetricSpec, weights: Weights) -> str:
    hashes = [weights[name]["sha256"] for name in metric["weights"]]
    return json.dumps([metric["loader"], _own_options(metric), hashes], sort_keys=True)
