"""The convolutions of AlexNet and VGG16, cut into the five stages whose features LPIPS and DISTS compare."""

from collections.abc import Callable, Iterator, Sequence

import torch
from torch import Tensor
from torch.nn import functional

from vsr_shootout.metrics.layers import Checkpoint

Step = Callable[[Tensor], Tensor]
Stages = Sequence[Sequence[Step]]

_VGG16_CONVOLUTIONS = ((0, 2), (5, 7), (10, 12, 14), (17, 19, 21), (24, 26, 28))


def alexnet(checkpoint: Checkpoint) -> Stages:
    def pool(features: Tensor) -> Tensor:
        return functional.max_pool2d(features, 3, 2)

    return [
        [checkpoint.conv("features.0", stride=4, padding=2), torch.relu_],
        [pool, checkpoint.conv("features.3", padding=2), torch.relu_],
        [pool, checkpoint.conv("features.6", padding=1), torch.relu_],
        [checkpoint.conv("features.8", padding=1), torch.relu_],
        [checkpoint.conv("features.10", padding=1), torch.relu_],
    ]


def vgg16(checkpoint: Checkpoint, pool: Step) -> Stages:
    stages: list[list[Step]] = []
    for indices in _VGG16_CONVOLUTIONS:
        steps = [pool] if stages else []
        for index in indices:
            steps += [checkpoint.conv(f"features.{index}", padding=1), torch.relu_]
        stages.append(steps)
    return stages


def run(stages: Stages, features: Tensor) -> Iterator[Tensor]:
    """Each stage's features in turn, so that a caller can let go of one before the next is made."""
    for steps in stages:
        for step in steps:
            features = step(features)
        yield features


def bands(*features: Tensor) -> Iterator[tuple[Tensor, ...]]:
    """Equal-sized [N, C, H, W] features as [N, pixels, C] pieces: on a CPU, small enough to stay in its cache."""
    flat = [tensor.permute(0, 2, 3, 1).flatten(1, 2) for tensor in features]
    _, pixels, channels = flat[0].shape
    size = 2**16 // channels if flat[0].is_cpu else pixels
    return zip(*(tensor.split(size, dim=1) for tensor in flat), strict=True)


def sum_of_squares(band: Tensor) -> Tensor:
    """[N, C] sums over the pixels of a band, in float32."""
    if band.is_cpu:
        return band.square().sum(1)
    return torch.linalg.vector_norm(band, dim=1, dtype=torch.float32).square_()  # one pass, and no float16 overflow
