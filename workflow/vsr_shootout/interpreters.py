"""Which Python a method's worker runs in."""

import json
import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

from vsr_shootout.config.methods import Method, ModelMethod
from vsr_shootout.errors import ShootoutError


def interpreter_of(method: Method) -> str:
    if isinstance(method, ModelMethod) and method.python:
        return str(method.python)
    if isinstance(method, ModelMethod) and method.conda:
        return str(_conda_prefix(method.conda) / "bin" / "python")
    return sys.executable


@cache
def _conda_prefix(environment: str) -> Path:
    if "/" in environment:
        return Path(environment).expanduser()
    tools = [os.environ.get("CONDA_EXE"), os.environ.get("MAMBA_EXE"), "conda", "mamba", "micromamba"]
    for tool in filter(shutil.which, filter(None, tools)):
        listed = subprocess.run([tool, "env", "list", "--json"], capture_output=True, text=True, check=False)
        for prefix in map(Path, json.loads(listed.stdout)["envs"] if listed.returncode == 0 else []):
            if prefix.name == environment:
                return prefix
    raise ShootoutError(
        f"there is no conda environment {environment!r}. Make it from the matching file in envs/ "
        "(`conda env create -f FILE`), or give its interpreter as `python`."
    )
