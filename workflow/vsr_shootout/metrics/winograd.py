"""3x3 convolutions with a quarter of the multiplications: Winograd's F(4x4, 3x3), after Lavin and Gray (2016).

cuDNN can do this by itself; on a CPU torch does not. A 6x6 tile and a kernel are taken as polynomials, evaluated at
six points in each direction, multiplied there, and interpolated to a 4x4 tile of the output.
"""

from functools import cached_property

import torch
from torch import Tensor
from torch.nn import functional

# With fewer channels the transforms cost more than they save, and with fewer pixels reading the larger kernels does.
LEAST_CHANNELS, LEAST_PIXELS = 128, 256
_TILES_AT_ONCE = 512


def _evaluation(terms: int) -> Tensor:
    """[6, terms]: a polynomial's values at five points and at infinity. These points round least."""
    points = torch.tensor([0, 1, -1, 1 / 2, -2], dtype=torch.float64)
    return torch.cat([torch.linalg.vander(points, N=terms), torch.eye(terms)[-1:]])


_FROM_TILE = _evaluation(6).inverse().T.float()
_FROM_KERNEL = _evaluation(3).float()
_TO_TILE = _evaluation(4).T.float()


class Winograd:
    """A float32 convolution with stride 1 and padding 1."""

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        self._weight, self._bias = weight, 0 if bias is None else bias

    @cached_property
    def _kernels(self) -> Tensor:
        """[36, inputs, outputs]."""
        return _both_ways(_FROM_KERNEL, self._weight.permute(2, 3, 1, 0)).flatten(0, 1)

    def __call__(self, images: Tensor) -> Tensor:
        count, _, height, width = images.shape
        padded = functional.pad(images.permute(0, 2, 3, 1), (0, 0, 1, 1 + -width % 4, 1, 1 + -height % 4))
        tiles = padded.unfold(1, 6, 4).unfold(2, 6, 4).permute(0, 4, 5, 1, 2, 3)  # [N, 6, 6, rows, columns, C]
        rows, columns = tiles.shape[3:5]
        result = images.new_empty(count, rows, 4, columns, 4, len(self._weight))
        step = max(1, _TILES_AT_ONCE // columns)
        for image, target in zip(tiles, result, strict=True):
            for band, place in zip(image.split(step, dim=2), target.split(step), strict=True):
                products = _both_ways(_FROM_TILE, band).flatten(0, 1).flatten(1, 2) @ self._kernels
                done = _both_ways(_TO_TILE, products.view(6, 6, len(place), columns, -1))
                torch.add(done.permute(2, 0, 3, 1, 4), self._bias, out=place)
        return result.view(count, 4 * rows, 4 * columns, -1)[:, :height, :width].contiguous().permute(0, 3, 1, 2)


def _both_ways(matrix: Tensor, tiles: Tensor) -> Tensor:
    """`matrix` applied along each of the first two dimensions."""
    after, before = matrix.shape
    down = matrix @ tiles.reshape(before, -1)
    return (matrix @ down.view(after, before, -1)).view(after, after, *tiles.shape[2:])
