"""Names of the hardware that a timing came from, found without torch."""

import os
import platform
import re
import subprocess
from functools import cache
from pathlib import Path

from vsr_shootout import hardware


@cache
def gpu() -> tuple[str | None, str | None]:
    """The name and driver version of the lane's GPU, if it has one."""
    device = os.environ.get("CUDA_VISIBLE_DEVICES", "0").split(",")[0]
    if device in ("", "-1"):
        return None, None
    query = ["nvidia-smi", f"--id={device}", "--query-gpu=name,driver_version", "--format=csv,noheader"]
    try:
        answer = subprocess.run(query, capture_output=True, text=True, check=True, timeout=30).stdout
    except (OSError, subprocess.SubprocessError):
        return None, None
    name, _, driver = answer.strip().rpartition(", ")
    return name, driver


@cache
def cpu() -> str:
    """The processor's model, and how many of its cores the lane has."""
    table = Path("/proc/cpuinfo")
    model = re.search(r"^model name\s*: (.+)$", table.read_text(), re.MULTILINE) if table.exists() else None
    cores = len(hardware.cores())
    return f"{model[1] if model else platform.machine()} ({cores} {'core' if cores == 1 else 'cores'})"
