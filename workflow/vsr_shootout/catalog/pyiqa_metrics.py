"""The metrics that the installed pyiqa offers."""

import importlib.util
import runpy
from functools import cache
from pathlib import Path
from typing import NamedTuple

# These judge a set of images, or an image with its caption.
_NOT_PER_FRAME = {"fid", "sfid", "fid_dinov2", "inception_score", "clipscore"}


class PyiqaMetric(NamedTuple):
    higher_is_better: bool
    needs_reference: bool


@cache
def pyiqa_metrics() -> dict[str, PyiqaMetric]:
    """Those that score a frame, by name. Empty without pyiqa."""
    package = importlib.util.find_spec("pyiqa")
    if package is None or package.origin is None:
        return {}
    # Importing the table as part of its package would load torch.
    table = runpy.run_path(str(Path(package.origin).with_name("default_model_configs.py")))["DEFAULT_CONFIGS"]
    return {
        name: PyiqaMetric(not entry.get("lower_better", False), entry["metric_mode"] == "FR")
        for name, entry in table.items()
        if name not in _NOT_PER_FRAME
    }
