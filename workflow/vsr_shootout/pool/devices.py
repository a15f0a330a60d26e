"""Sharing the machine out into lanes: each gets one GPU, or none, and CPU cores of its own."""

import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from vsr_shootout import hardware
from vsr_shootout.errors import ShootoutError

_MAX_CPU_LANES = 8
_BYTES_PER_CPU_LANE = 8 * 2**30  # DISTS at 1080p fits in this


@dataclass(frozen=True)
class Device:
    gpu: str | None  # as CUDA_VISIBLE_DEVICES spells it
    cores: tuple[int, ...]

    def variables(self) -> dict[str, str]:
        threads = str(len(self.cores))
        variables = {"CUDA_VISIBLE_DEVICES": self.gpu or "", "OMP_NUM_THREADS": threads, "MKL_NUM_THREADS": threads}
        if "CUDA_VISIBLE_DEVICES" not in os.environ:
            variables["CUDA_DEVICE_ORDER"] = "PCI_BUS_ID"  # the ids came from nvidia-smi, which counts this way
        return variables


def visible_gpus() -> list[str]:
    if (listed := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:
        return [gpu for gpu in map(str.strip, listed.split(",")) if gpu and not gpu.startswith("-")]
    if not shutil.which("nvidia-smi"):
        return []
    query = ["nvidia-smi", "--query-gpu=index", "--format=csv,noheader"]
    answer = subprocess.run(query, capture_output=True, text=True, check=False)
    return answer.stdout.split() if answer.returncode == 0 else []


def find_devices(gpus: int | None, cores: int | None, clips: int) -> list[Device]:
    """`gpus` and `cores` limit what is used; None takes all. Without a GPU, lanes are groups of cores."""
    found = visible_gpus()
    if gpus is not None and gpus > len(found):
        raise ShootoutError(
            f"The run asks for {gpus} GPUs, and {len(found)} are visible. Check nvidia-smi and CUDA_VISIBLE_DEVICES, "
            f"or add `--resources gpus={len(found)}`."
        )
    usable = sorted(hardware.cores(), key=_physical_core)[:cores]
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    cpu_lanes = max(1, min(len(usable), clips, _MAX_CPU_LANES, memory // _BYTES_PER_CPU_LANE))
    lanes: list[str | None] = [*found[:gpus]] or [None] * cpu_lanes
    # Equal shares, so that a timing does not depend on its lane.
    share = max(1, len(usable) // len(lanes))
    starts = [index * share % len(usable) for index in range(len(lanes))]
    return [Device(gpu, tuple(usable[start : start + share])) for gpu, start in zip(lanes, starts, strict=True)]


def _physical_core(core: int) -> tuple[int, int]:
    """Sorts hyperthreads of one core together, so that they land in the same lane."""
    siblings = Path(f"/sys/devices/system/cpu/cpu{core}/topology/thread_siblings_list")
    first = int(siblings.read_text().replace("-", ",").split(",")[0]) if siblings.exists() else core
    return first, core
