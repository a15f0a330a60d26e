"""Why a cell has no measurement."""

from __future__ import annotations

import sys
import traceback
from dataclasses import dataclass
from typing import Literal

from vsr_shootout.errors import ShootoutError
from vsr_shootout.metrics.contract import Undefined


@dataclass(frozen=True)
class Failure:
    """Kept in place of the exception, whose traceback would hold on to the device's memory."""

    kind: Literal["undefined", "memory", "error"]
    message: str

    @staticmethod
    def of(error: Exception) -> Failure:
        if isinstance(error, Undefined):
            return Failure("undefined", str(error))
        traceback.print_exception(error)
        torch = sys.modules.get("torch")
        if torch is not None and isinstance(error, torch.cuda.OutOfMemoryError):
            return Failure(
                "memory",
                "The GPU ran out of memory, even for one frame at a time and with no other metric loaded. "
                "Free the GPU, use a larger one, or leave this metric out.",
            )
        return Failure("error", str(error) if isinstance(error, ShootoutError) else f"{type(error).__name__}: {error}")
