"""Every frame driver on torch's fake CUDA tensors, which have shapes, types and a device but no values.

They raise if a tensor is left on the CPU, or if a value is read, which on a real GPU would wait for it.
"""

import pytest
import torch
from torch._subclasses import FakeTensorMode

from support.standin_weights import CLASSICAL, PYIQA, random_weights
from vsr_shootout import loading
from vsr_shootout.catalog.metrics import METRICS
from vsr_shootout.metrics import layers
from vsr_shootout.metrics.contract import Setup
from vsr_shootout.weights.shapes import REQUIRED

NETWORKS = [name for name in PYIQA if METRICS[name].takes_precision]
PRECISIONS = ["as_pyiqa", "split", "float16"]


@pytest.mark.parametrize(
    ("name", "precision"),
    [*((name, None) for name in [*CLASSICAL, "niqe"]), *((name, p) for name in NETWORKS for p in PRECISIONS)],
)
def test_a_driver_stays_on_the_device_and_never_waits_for_it(name, precision, monkeypatch, tmp_path):
    facts = METRICS[name]
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda _: (12, 0))
    monkeypatch.setattr(layers, "load_state", lambda key: {k: torch.empty(s) for k, s in REQUIRED[key]().items()})
    weights = {key: random_weights(key, tmp_path) if key == "niqe" else key for key in facts.weights}
    load = loading.load(f"vsr_shootout.metrics.{facts.driver}:load")
    with FakeTensorMode(allow_non_fake_inputs=True):
        driver = load(Setup(torch.device("cuda:0"), weights, facts.options | {"precision": precision}))
        frames = torch.empty(2, 230, 301, 3, dtype=torch.uint8, device="cuda:0").permute(0, 3, 1, 2)
        scores = driver.score(frames, driver.reference_features(frames) if facts.needs_reference else None)
    assert (scores.shape, scores.device.type) == ((2,), "cuda")
    assert scores.dtype in (torch.float32, torch.float64)
