"""A results folder of any size with made-up scores and no pictures, summarised by the real step."""

import numpy as np

from support.scored_dataset import put, scored_dataset
from vsr_shootout.config.site import Site
from vsr_shootout.layout import DatasetLayout
from vsr_shootout.records import store
from vsr_shootout.site.build import build_site
from vsr_shootout.statistics.summarise import summarise


def random_values(metrics, methods, clips, frames=3):
    """Per-frame scores by metric, method and clip, which grow with the method's place."""
    random = np.random.default_rng(0)
    return {
        metric: {
            method: {clip: (25 + 0.2 * place + random.normal(0, 1, frames)).tolist() for clip in clips}
            for place, method in enumerate(methods)
        }
        for metric in metrics
    }


def runtime(seconds, frames=3, megapixels=1.0, vram=None, gpu=None):
    return {
        **dict.fromkeys(["cpu_wait_seconds", "driver", "torch", "revision", "encode_seconds"]),
        "frames": frames,
        "output_megapixels": megapixels,
        "seconds": seconds,
        "decode_seconds": seconds / 10,
        "device_seconds": seconds / 2,
        "load_seconds": 1.0,
        "compile_seconds": 0.0,
        "peak_vram_gib": vram,
        "peak_ram_gib": 1.0,
        "gpu": gpu,
        "cpu": "a CPU",
        "details": {},
    }


def made_up_dataset(root, values, metrics, decision=None, frames=3, **settings):
    """`values` and `settings` are those of `scored_dataset`. Returns the dataset's spec."""
    dataset = scored_dataset(root, values, frames=frames, **settings)
    layout = DatasetLayout(root)
    manifest = store.read(layout.manifest) | {"scale": 2, "options": {"delivery": "shared", **dataset["options"]}}
    for clip in manifest["clips"]:
        sizes = dict.fromkeys(["input_size", "output_size", "native_size"], (48, 64))
        clip["prepared"] = {
            **sizes,
            "frames": frames,
            "fps": 25,
            "input": None,
            "lq": None,
            "crop_yx": [0, 0],
            "digest": "",
        }
        put(layout.clip_assets(clip["id"]), {"skipped": True})
        for method in clip["outputs"]:
            put(layout.output_assets(clip["id"], method), {"skipped": True})
    put(layout.manifest, manifest)
    put(layout.summary, summarise(dataset, metrics, decision))
    return dataset


def build(results, datasets, with_agreement=(), **options):
    """Returns the site's folder."""
    build_site(str(results), datasets, Site(**options).model_dump(mode="json"), list(with_agreement))
    return results / "site"
