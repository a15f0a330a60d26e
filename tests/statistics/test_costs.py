import json

import numpy as np
import pytest

from support.scored_dataset import by_clip, metric, read_rows, scored_dataset, summarised

MEGAPIXELS = [1.0, 2.0, 4.0]


def runtime(seconds, megapixels=1.0, vram=None, **fields):
    return {
        "frames": 30,
        "output_megapixels": megapixels,
        "seconds": seconds,
        "decode_seconds": seconds / 10,
        "device_seconds": seconds / 2,
        "encode_seconds": None,
        "load_seconds": 100.0,
        "compile_seconds": 50.0,
        "cpu_wait_seconds": 0.0,
        "peak_vram_gib": vram,
        "peak_ram_gib": 1.0,
        "gpu": "GPU A",
        "driver": "1",
        "cpu": "CPU A",
        "torch": "2",
        "revision": None,
        "details": {"clip_len": 24},
        **fields,
    }


def summary_of(root, runtimes, **options):
    specs = {name: {"type": name.split("_")[0], "options": {"variant": name.split("_")[1]}} for name in runtimes}
    values = {"psnr": {name: by_clip([30.0] * 3) for name in [*runtimes, "vendor"]}}
    runtimes = {name: by_clip(rows) for name, rows in runtimes.items()}
    return summarised(scored_dataset(root, values, runtimes=runtimes, specs=specs, **options), [metric("psnr")])


def test_totals_rates_and_the_vram_fit(tmp_path):
    vram = [14.4, 17.0, 21.8]
    summary = summary_of(tmp_path, {"x_official": list(map(runtime, [2, 3, 10], MEGAPIXELS, vram))})
    assert list(summary["costs"]) == ["x_official"]
    cost = summary["costs"]["x_official"]
    assert (cost["seconds"], cost["device_seconds"], cost["encode_seconds"]) == (15, 7.5, None)
    assert (cost["fps"], cost["megapixels_per_second"], cost["peak_vram_gib"]) == (6, 14, 21.8)
    slope, intercept = fit = np.polyfit(MEGAPIXELS, vram, 1)
    residual = np.abs(np.polyval(fit, MEGAPIXELS) - vram).max()
    assert cost["vram_fit"] == pytest.approx(
        {"intercept_gib": intercept, "gib_per_megapixel": slope, "max_residual_gib": residual}
    )
    row = read_rows(tmp_path / "runtime.csv")[1]
    assert (row["fps"], row["megapixels_per_second"], json.loads(row["details"])) == ("10.0", "20.0", {"clip_len": 24})


def test_optimised_meets_official_of_its_own_type_on_the_included_clips(tmp_path):
    runtimes = {
        "x_official": [runtime(6, vram=20), runtime(6, vram=20), runtime(999, vram=99)],
        "x_optimised": [runtime(2, vram=12)] * 3,
        "y_official": [runtime(1)] * 3,
    }
    summary = summary_of(tmp_path, runtimes, left_out=["clip002"])
    assert summary["speedups"] == [
        {"optimised": "x_optimised", "official": "x_official", "ratio": 3, "vram_saved_gib": 8}
    ]
    assert summary["costs"]["x_official"]["vram_fit"] is None


def test_a_speed_up_across_machines_gets_a_warning(tmp_path):
    summary = summary_of(tmp_path, {"x_official": [runtime(6)] * 3, "x_optimised": [runtime(2, gpu="GPU B")] * 3})
    assert [(issue["method"], issue["code"]) for issue in summary["issues"]] == [("x_optimised", "mixed_hardware")]
