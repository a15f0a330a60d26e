"""The arithmetic that a network runs in, and the torch settings that make it so."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import torch

from vsr_shootout.errors import ShootoutError
from vsr_shootout.metrics.contract import Setup

_CHOICES = ("float32", "tf32", "float16")


@dataclass(frozen=True)
class Precision:
    name: str

    @classmethod
    def choose(cls, setup: Setup, on_gpu: str) -> "Precision":
        """The option `precision`, or else the metric's default. A CPU always uses float32."""
        name = setup.options.get("precision", on_gpu)
        if name not in _CHOICES:
            raise ShootoutError(f"The option precision is '{name}'. Use one of: {', '.join(_CHOICES)}.")
        return cls(name if setup.device.type == "cuda" else "float32")

    @property
    def dtype(self) -> torch.dtype:
        return torch.float16 if self.name == "float16" else torch.float32

    @contextmanager
    def applied(self) -> Iterator[None]:
        """Settle every switch that changes a score, whatever other code in this process has set, and put it back."""
        cudnn, matmul = torch.backends.cudnn, torch.backends.cuda.matmul
        tf32 = self.name == "tf32"
        # cuDNN's benchmark mode picks kernels by their timing, so scores would differ from run to run.
        settings = [
            (cudnn, "benchmark", False),
            (cudnn, "deterministic", True),
            (cudnn, "allow_tf32", tf32),
            (matmul, "allow_tf32", tf32),
            (matmul, "allow_fp16_reduced_precision_reduction", False),
        ]
        changed = [(owner, key, getattr(owner, key), new) for owner, key, new in settings if getattr(owner, key) != new]
        try:
            for owner, key, _, new in changed:
                setattr(owner, key, new)
            yield
        finally:
            for owner, key, old, _ in changed:
                setattr(owner, key, old)
