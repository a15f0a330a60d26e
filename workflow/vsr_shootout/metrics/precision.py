"""The arithmetic that a network runs in, and the torch settings that make it so."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import torch

from vsr_shootout.catalog.metrics import PrecisionName
from vsr_shootout.metrics.contract import Setup


@dataclass(frozen=True)
class Precision:
    description: str
    dtype: torch.dtype = torch.float32  # of convolutions and matrix products; sums and norms are always float32
    convolutions: str = "ieee"  # torch's fp32_precision
    products: str = "ieee"
    split_products: bool = False  # see `layers.split`

    @contextmanager
    def applied(self) -> Iterator[None]:
        """Settle every switch that changes a score, whatever other code in this process has set, and put it back."""
        backends: Any = torch.backends
        settings = [
            # The benchmark mode picks kernels by their timing, so scores would differ from run to run.
            (backends.cudnn, "benchmark", False),
            (backends.cudnn, "deterministic", True),
            (backends.cudnn.conv, "fp32_precision", self.convolutions),
            (backends.cuda.matmul, "fp32_precision", self.products),
            (backends.cuda.matmul, "allow_fp16_reduced_precision_reduction", False),
            (backends.mkldnn.conv, "fp32_precision", "ieee"),
            (backends.mkldnn.matmul, "fp32_precision", "ieee"),
        ]
        before = [(owner, key, getattr(owner, key)) for owner, key, _ in settings]
        try:
            for setting in settings:
                setattr(*setting)
            yield
        finally:
            for setting in before:
                setattr(*setting)


FLOAT32 = Precision("float32")
PRECISIONS: dict[PrecisionName, Precision] = {
    "float32": FLOAT32,
    "as_pyiqa": Precision("TF32 convolutions", convolutions="tf32"),
    "split": Precision("TF32 convolutions, split bfloat16 products", convolutions="tf32", split_products=True),
    "tf32": Precision("TF32", convolutions="tf32", products="tf32"),
    "float16": Precision("float16 convolutions and products", torch.float16),
}


def choose_precision(setup: Setup) -> Precision:
    """The option `precision`, by default torch's own choice. CPUs, and GPUs from before TF32, use float32."""
    if setup.device.type == "cuda" and torch.cuda.get_device_capability(setup.device) >= (8, 0):
        return PRECISIONS[setup.options.get("precision", "as_pyiqa")]
    return FLOAT32
