"""The restore step: one method on one clip, timed and delivered."""

import gc
import json
import sys
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from time import perf_counter
from typing import Any

import av.logging

from vsr_shootout import atomic, liveness
from vsr_shootout.errors import ShootoutError
from vsr_shootout.layout import DatasetLayout
from vsr_shootout.loading import load
from vsr_shootout.records.clips import Finding, Prepared, Restored, Runtime
from vsr_shootout.records.specs import DatasetSpec, MethodSpec, Named
from vsr_shootout.restorers import machine
from vsr_shootout.restorers.contract import Job, Restorer, TryAgain
from vsr_shootout.restorers.delivery import Delivery
from vsr_shootout.restorers.meter import Meter, resident_bytes

# These share a worker with other steps, so what torch holds there is not theirs.
_WITHOUT_MODEL = {"resize", "command"}
# A wait for the CPU spoils a timing when it is above both; the kernel counts in hundredths of a second.
_SPOILING_SHARE, _SPOILING_SECONDS = 0.1, 0.25


@dataclass
class _Loaded:
    restorer: Restorer
    unreported_seconds: float  # loading is charged to the first clip that succeeds
    resident_before: int  # bytes that the worker held without it


_model: dict[str, _Loaded] = {}  # at most one, or its peak memory would include another's weights


def restore(dataset: DatasetSpec, clip: Named, method: MethodSpec, prepared: Prepared) -> Restored:
    if prepared["input"] is None:
        raise ShootoutError(
            f"{method['name']} needs an input, but dataset {dataset['name']} has `lq: null`. "
            "Remove that line, or narrow the dataset's `methods` to precomputed ones."
        )
    layout = DatasetLayout(Path(dataset["root"]))
    delivery = Delivery(dataset, layout.output(clip["id"], method["id"]), prepared["fps"])
    scratch = layout.restored(clip["id"], method["id"]).with_name(".scratch")
    height, width = prepared["input_size"]
    loaded = _loaded(method, dataset["scale"])
    for attempt in count():
        atomic.remove(scratch)
        scratch.mkdir(parents=True)
        source = layout.locate(prepared["input"])
        job = Job(source, (height, width), prepared["frames"], prepared["fps"], scratch, delivery.native, attempt)
        try:
            path, runtime = _attempt(loaded, method["type"], job, delivery, prepared)
            break
        except TryAgain as reason:
            print(f"Starting again: {reason}", flush=True)
        finally:
            atomic.remove(scratch)
    loaded.unreported_seconds = 0.0
    stored = layout.stored(path)
    return {"path": stored, "files": [stored], "runtime": runtime, "findings": job.findings + _spoiled(runtime)}


def _loaded(method: MethodSpec, scale: int) -> _Loaded:
    if method["type"] in _WITHOUT_MODEL:
        return _load(method, scale)
    key = json.dumps([method["options"], scale], sort_keys=True)
    if key not in _model:
        _model.clear()
        gc.collect()
        _model[key] = _load(method, scale)
    return _model[key]


def _load(method: MethodSpec, scale: int) -> _Loaded:
    resident, start = resident_bytes(), perf_counter()
    restorer = load(f"vsr_shootout.restorers.{method['type']}:load")(method["options"], scale)
    # Importing torchvision 0.25 routes FFmpeg's log through Python. A decoder that is closed early then deadlocks:
    # its threads wait for the interpreter's lock, which is held by the thread that waits for them.
    av.logging.set_level(None)
    liveness.beat()
    return _Loaded(restorer, perf_counter() - start, resident)


def _attempt(loaded: _Loaded, kind: str, job: Job, delivery: Delivery, prepared: Prepared) -> tuple[Path, Runtime]:
    if hasattr(loaded.restorer, "prepare"):
        loaded.restorer.prepare(job)
    compiled_before = job.seconds.get("compile", 0.0)
    torch = _torch(kind)
    if torch and torch.cuda.is_initialized():
        torch.cuda.reset_peak_memory_stats()

    with Meter() as meter:
        result = loaded.restorer.restore(job)
        if result is None:
            raise ShootoutError("The adapter's `restore` returned nothing. It must yield frames or return a Path.")
        if not isinstance(result, Path):
            path, frames = delivery.encode(result, job)
    if isinstance(result, Path):
        # The method has paid for its own writer. Bringing its files into our form is not its cost.
        path, frames = delivery.adopt(result)

    torch = _torch(kind)
    on_gpu = bool(torch and torch.cuda.is_initialized())
    gpu, driver = machine.gpu() if on_gpu or kind == "command" else (None, None)
    compile_seconds = job.seconds.get("compile", 0.0)
    height, width = prepared["output_size"]
    return path, {
        "frames": frames,
        "output_megapixels": height * width / 1e6,
        "seconds": meter.seconds - (compile_seconds - compiled_before),
        "decode_seconds": job.seconds.get("decode"),
        "device_seconds": job.seconds.get("device"),
        "encode_seconds": job.seconds.get("encode"),
        "load_seconds": loaded.unreported_seconds,
        "compile_seconds": compile_seconds,
        "cpu_wait_seconds": meter.cpu_wait_seconds,
        "peak_vram_gib": torch.cuda.max_memory_allocated() / 2**30 if on_gpu else None,
        "peak_ram_gib": None if meter.peak_bytes is None else max(0, meter.peak_bytes - loaded.resident_before) / 2**30,
        "gpu": torch.cuda.get_device_name() if on_gpu else gpu,
        "driver": driver,
        "cpu": machine.cpu(),
        "torch": str(torch.__version__) if torch else None,
        "revision": getattr(loaded.restorer, "revision", None),
        "details": job.details,
    }


def _torch(kind: str) -> Any:
    """The torch module if the method has imported it, else None."""
    return None if kind in _WITHOUT_MODEL else sys.modules.get("torch")


def _spoiled(runtime: Runtime) -> list[Finding]:
    wait, seconds = runtime["cpu_wait_seconds"], runtime["seconds"]
    if wait is None or wait <= max(_SPOILING_SHARE * seconds, _SPOILING_SECONDS):
        return []
    message = (
        f"Other programs used this job's CPU cores: it waited about {wait:.1f} s of its {seconds:.1f} s. "
        "Its pixels are unaffected. Restore it again on a quiet machine before quoting its timing."
    )
    return [{"severity": "warn", "code": "cpu_contention", "message": message}]
