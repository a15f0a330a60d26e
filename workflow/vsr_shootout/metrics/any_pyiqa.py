"""Any of pyiqa's image metrics, run as it ships: one frame at a time, with weights that pyiqa fetches itself."""

import pyiqa
import torch

from vsr_shootout.errors import ShootoutError
from vsr_shootout.metrics.contract import Setup, unit_range


class AnyPyiqa:
    precision = "pyiqa's default"
    batch_pixels = 0

    def __init__(self, setup: Setup) -> None:
        self.name = setup.options["metric"]
        # Our frames are in range by construction, and the check would wait for the device.
        options = {"check_input_range": False, **setup.options["options"]}
        try:
            self.model = pyiqa.create_metric(self.name, device=setup.device, **options)
        except (OSError, TypeError) as error:
            raise ShootoutError(
                f"pyiqa could not set up {self.name}: {error}. Check the metric's `options`; on a machine that is "
                "offline, put its weights in $TORCH_HOME/hub/pyiqa."
            ) from error
        self.generators = [setup.device] if setup.device.type == "cuda" else []

    def reference_features(self, reference: torch.Tensor) -> torch.Tensor:
        return unit_range(reference).contiguous()

    def score(self, output: torch.Tensor, features: torch.Tensor | None) -> torch.Tensor:
        # Some metrics draw random numbers, cache tensors or work in place.
        with torch.random.fork_rng(self.generators), torch.inference_mode(False):
            torch.manual_seed(0)
            pair = [output] if features is None else [output, features]
            scores = self.model(*(unit_range(frames).clone(memory_format=torch.contiguous_format) for frames in pair))
        if not isinstance(scores, torch.Tensor) or scores.numel() != len(output):
            raise ShootoutError(f"pyiqa's {self.name} does not give one number per frame. Check its `options`.")
        return scores.reshape(len(output))


load = AnyPyiqa
