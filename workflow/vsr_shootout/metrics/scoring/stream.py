"""A clip's reference and outputs, decoded ahead and in lockstep."""

from __future__ import annotations

from collections.abc import Generator, Iterator, Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from vsr_shootout.layout import DatasetLayout
from vsr_shootout.media.prefetch import prefetched
from vsr_shootout.media.read import read_footage
from vsr_shootout.metrics.scoring.failure import Failure
from vsr_shootout.records.clips import Footage

if TYPE_CHECKING:
    import torch

REFERENCE = ""  # the reference's place among the methods' ids, none of which is empty
_FRAMES_AHEAD = 3


class Frame:
    """A decoded frame, copied to the device once however many metrics ask."""

    def __init__(self, array: np.ndarray, pin: bool) -> None:
        self.array = array
        self._tensor: torch.Tensor | None = None
        self._pinned = self._on_host().pin_memory() if pin else None

    def _on_host(self) -> torch.Tensor:
        import torch

        return torch.from_numpy(np.require(self.array, requirements=["C", "W"]))

    def tensor(self, device: torch.device) -> torch.Tensor:
        """uint8 [H, W, 3]."""
        if self._tensor is None:
            host = self._on_host() if self._pinned is None else self._pinned
            self._tensor, self._pinned = host.to(device, non_blocking=True), None
        return self._tensor


@dataclass
class Step:
    """One frame index, with the frame of each video that was wanted there or the reason why there is none."""

    index: int
    frames: dict[str, Frame] = field(default_factory=dict)
    failures: dict[str, Failure] = field(default_factory=dict)


def lockstep(
    layout: DatasetLayout, footage: Mapping[str, Footage], wanted: Mapping[str, set[int]], pin: bool
) -> Generator[Step, None, None]:
    """The `wanted` frames of each video, by ascending index. A video that fails is reported once and then dropped."""

    def decoded(video: str) -> Iterator[Frame]:
        with closing(read_footage(layout, footage[video], sorted(wanted[video]))) as arrays:
            for array in arrays:
                yield Frame(array, pin)

    with ExitStack() as stack:
        readers = {video: stack.enter_context(closing(prefetched(decoded(video), _FRAMES_AHEAD))) for video in wanted}
        for index in sorted(set().union(*wanted.values())):
            step = Step(index)
            for video in [video for video in readers if index in wanted[video]]:
                try:
                    step.frames[video] = next(readers[video])
                except Exception as error:
                    step.failures[video] = Failure.of(error)
                    del readers[video]
            yield step
