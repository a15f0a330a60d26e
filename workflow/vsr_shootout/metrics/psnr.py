"""PSNR on RGB or on Y."""

import torch

from vsr_shootout.metrics.channels import levels, y_above_black
from vsr_shootout.metrics.contract import Setup


class Psnr:
    precision = "float32"
    cap = 100.0

    def __init__(self, setup: Setup) -> None:
        self.on_y = setup.options["channels"] == "y"
        self.batch_pixels = 2**22 if setup.device.type == "cuda" else 2**18

    def reference_features(self, reference: torch.Tensor) -> torch.Tensor:
        return levels(reference)

    def score(self, output: torch.Tensor, features: torch.Tensor) -> torch.Tensor:
        error = levels(output).sub_(features)
        if self.on_y:
            error = y_above_black(error)
        squared = error.square_().mean((1, 2, 3)).double()
        return (10 * torch.log10(255**2 / squared)).clamp_(max=self.cap)


load = Psnr
