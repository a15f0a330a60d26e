"""Where things stand in the site. Paths are relative to its folder, and so serve as URLs. Arguments are ids."""

import hashlib
from typing import Literal

MAX_FILE_BYTES = 25 * 2**20  # what static hosts accept

MEDIA = "media"  # made by the asset steps; the rest is made by each build
STATIC = "static"
DATA = "data"
DOWNLOADS = "downloads"

INDEX = "index.html"

# What a clip's media folder holds besides the outputs.
INPUT = "input"
REFERENCE = "reference"
THUMBNAIL = "thumbnail.jpg"


def page(kind: Literal["dataset", "viewer", "vote"], dataset: str) -> str:
    return f"{kind}-{dataset}.html"


def clip_media(dataset: str, clip: str) -> str:
    return f"{MEDIA}/{dataset}/{clip}"


def output_folder(clip: str, method: str) -> str:
    """The name of an output's folder in `clip_media`. It tells a voter nothing, and differs from clip to clip."""
    return hashlib.sha256(f"{clip}/{method}".encode()).hexdigest()[:16]


def results_script(dataset: str) -> str:
    return f"{DATA}/{dataset}/results.js"


def footage_script(dataset: str) -> str:
    return f"{DATA}/{dataset}/footage.js"


def curves_script(dataset: str, clip: str) -> str:
    return f"{DATA}/{dataset}/curves/{clip}.js"
