"""What the methods that we ran cost in time and memory."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from math import fsum
from statistics import linear_regression

from vsr_shootout.layout import DatasetLayout
from vsr_shootout.records import store
from vsr_shootout.records.clips import Clip, Issue, Runtime
from vsr_shootout.records.specs import MethodSpec
from vsr_shootout.records.summary import MethodCost, RuntimeRow, Speedup, VramFit


def read_runtimes(layout: DatasetLayout, clips: Sequence[Clip], methods: Sequence[MethodSpec]) -> list[RuntimeRow]:
    rows: list[RuntimeRow] = []
    for clip, method in product(clips, methods):
        runtime: Runtime | None = store.read(layout.restored(clip["id"], method["id"]))["runtime"]
        if runtime:
            fps = _rate(runtime["frames"], runtime["seconds"])
            rows.append(
                {
                    "clip": clip["name"],
                    "method": method["name"],
                    **runtime,
                    "fps": fps,
                    "megapixels_per_second": fps * runtime["output_megapixels"],
                }
            )
    return rows


def costs(rows: Sequence[RuntimeRow]) -> dict[str, MethodCost]:
    methods = dict.fromkeys(row["method"] for row in rows)
    return {method: _cost([row for row in rows if row["method"] == method]) for method in methods}


def _cost(rows: Sequence[RuntimeRow]) -> MethodCost:
    seconds = fsum(row["seconds"] for row in rows)
    return {
        "clips": len(rows),
        "seconds": seconds,
        "decode_seconds": _total([row["decode_seconds"] for row in rows]),
        "device_seconds": _total([row["device_seconds"] for row in rows]),
        "encode_seconds": _total([row["encode_seconds"] for row in rows]),
        "load_seconds": fsum(row["load_seconds"] for row in rows),
        "compile_seconds": fsum(row["compile_seconds"] for row in rows),
        "fps": _rate(sum(row["frames"] for row in rows), seconds),
        "megapixels_per_second": _rate(fsum(row["frames"] * row["output_megapixels"] for row in rows), seconds),
        "peak_vram_gib": _peak(row["peak_vram_gib"] for row in rows),
        "peak_ram_gib": _peak(row["peak_ram_gib"] for row in rows),
        "vram_fit": _vram_fit(rows),
        "hardware": "; ".join(sorted({_hardware(row) for row in rows})),
    }


def _hardware(row: RuntimeRow) -> str:
    return row["gpu"] or row["cpu"]


def _rate(amount: float, seconds: float) -> float:
    return amount / seconds if seconds else 0.0


def _total(parts: Sequence[float | None]) -> float | None:
    """None unless every clip has the part: a sum over some clips would not go with `seconds`."""
    known = [part for part in parts if part is not None]
    return fsum(known) if len(known) == len(parts) else None


def _peak(peaks: Iterable[float | None]) -> float | None:
    return max((peak for peak in peaks if peak is not None), default=None)


def _vram_fit(rows: Sequence[RuntimeRow]) -> VramFit | None:
    """Least squares of peak VRAM on the megapixels of an output frame. It takes two sizes."""
    points = [(row["output_megapixels"], row["peak_vram_gib"]) for row in rows if row["peak_vram_gib"] is not None]
    if len({megapixels for megapixels, _ in points}) < 2:
        return None
    slope, intercept = linear_regression(*zip(*points, strict=True))
    return {
        "intercept_gib": intercept,
        "gib_per_megapixel": slope,
        "max_residual_gib": max(abs(gib - intercept - slope * megapixels) for megapixels, gib in points),
    }


def speedups(methods: Sequence[MethodSpec], by_method: Mapping[str, MethodCost]) -> list[Speedup]:
    """Each optimised method against each official one of its type, over the same clips."""

    def variants(variant: str) -> list[MethodSpec]:
        return [m for m in methods if m["options"].get("variant") == variant and m["name"] in by_method]

    found: list[Speedup] = []
    for optimised, official in product(variants("optimised"), variants("official")):
        if optimised["type"] == official["type"]:
            after, before = by_method[optimised["name"]], by_method[official["name"]]
            vram_after, vram_before = after["peak_vram_gib"], before["peak_vram_gib"]
            found.append(
                {
                    "optimised": optimised["name"],
                    "official": official["name"],
                    "ratio": _rate(before["seconds"], after["seconds"]),
                    "vram_saved_gib": None if vram_after is None or vram_before is None else vram_before - vram_after,
                }
            )
    return found


def hardware_issues(found: Sequence[Speedup], by_method: Mapping[str, MethodCost]) -> list[Issue]:
    """A resumed study may have timed the two sides of a speed-up on different machines."""
    issues: list[Issue] = []
    for speedup in found:
        after, before = (by_method[name]["hardware"] for name in (speedup["optimised"], speedup["official"]))
        if after != before:
            message = (
                f"Timed on {after}, and {speedup['official']} on {before}: the speed-up compares hardware as well. "
                "Run both on one machine."
            )
            issues.append(
                {
                    "clip": "",
                    "method": speedup["optimised"],
                    "severity": "warn",
                    "code": "mixed_hardware",
                    "message": message,
                }
            )
    return issues
