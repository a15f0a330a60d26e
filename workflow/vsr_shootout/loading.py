"""Code named by a string, so that light modules can point at heavy ones without importing them."""

import importlib
import importlib.util
import sys
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any


def load(target: str) -> Any:
    """The object that `package.module:name` or `path/to/file.py:name` refers to."""
    location, _, name = target.rpartition(":")
    module = _module_from_file(location) if location.endswith(".py") else importlib.import_module(location)
    return getattr(module, name)


@cache
def _module_from_file(location: str) -> ModuleType:
    spec = importlib.util.spec_from_file_location(f"_user_{Path(location).stem}", location)
    assert spec is not None and spec.loader is not None
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
