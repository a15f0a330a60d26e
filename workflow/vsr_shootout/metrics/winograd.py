"""3x3 convolutions with a quarter of the multiplications: Winograd's F(4x4, 3x3), after Lavin and Gray (2016).

cuDNN can do this by itself; on a CPU torch does not. A 6x6 tile and a kernel are taken as polynomials, evaluated at
six points in each direction, multiplied there, and interpolated to a 4x4 tile of the output.
"""

from functools import cached_property, lru_cache

import torch
from torch import Tensor
from torch.nn import functional

# With fewer channels the transforms cost more than they save, and with fewer pixels reading the larger kernels does.
LEAST_CHANNELS, LEAST_PIXELS = 64, 256
_TILES_AT_ONCE = 1024


def _evaluation(terms: int) -> Tensor:
    """[6, terms]: a polynomial's values at five points and at infinity. These points round least."""
    points = torch.tensor([0, 1, -1, 1 / 2, -2], dtype=torch.float64)
    return torch.cat([torch.linalg.vander(points, N=terms), torch.eye(terms)[-1:]])


_FROM_TILE = _evaluation(6).inverse().T.round(decimals=12).float()  # so that its zeros are exact
_FROM_KERNEL = _evaluation(3).float()
_TO_TILE = _evaluation(4).T.float()


class Winograd:
    """A float32 convolution with stride 1 and padding 1."""

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        self._weight = weight
        biases = weight.new_zeros(6, 6, len(weight))
        biases[1, 1] = 0 if bias is None else bias  # the value at the point 1 goes whole into every pixel of a tile
        self._biases = biases.flatten()

    @cached_property
    def _kernels(self) -> Tensor:
        """Of a 1x1 convolution with a group for each of the 36 points."""
        outputs, inputs = self._weight.shape[:2]
        at_points = torch.kron(_FROM_KERNEL, _FROM_KERNEL) @ self._weight.permute(2, 3, 0, 1).reshape(9, -1)
        return at_points.view(36 * outputs, 1, 1, inputs).permute(0, 3, 1, 2)

    def __call__(self, images: Tensor) -> Tensor:
        count, _, height, width = images.shape
        result = images.new_empty(count, height, width, len(self._weight))
        step = 4 * max(1, _TILES_AT_ONCE // _tiles(width))
        for image, target in zip(images.permute(0, 2, 3, 1).contiguous(), result, strict=True):
            for top in range(0, height, step):
                self._fill(target[top : top + step], image[max(top - 1, 0) : top + step + 1], is_first=top == 0)
        return result.permute(0, 3, 1, 2)

    def _fill(self, target: Tensor, band: Tensor, is_first: bool) -> None:
        """`band` has the lines of `target`, and the one above and below where there is one."""
        height, width, outputs = target.shape
        down, across, back_across, back_down = _transforms(height, width, len(band), is_first)
        points = across(down(band.flatten(1)).view(-1, band.shape[2]))
        tiles = points.view(1, 1, -1, 36 * band.shape[2]).permute(0, 3, 1, 2)
        products = functional.conv2d(tiles, self._kernels, self._biases, groups=36).permute(0, 2, 3, 1)
        lines = back_across(products.reshape(-1, outputs)).view(-1, width * outputs)
        target.copy_(back_down(lines).view_as(target))


class _Mixing:
    """Makes rows that are weighted sums of a table's rows. That pads, tiles and transforms in one pass over memory."""

    def __init__(self, sources: Tensor, weights: Tensor) -> None:
        """Their last dimension holds the terms of one sum."""
        sources, weights = torch.broadcast_tensors(sources, weights)
        used = weights != 0
        terms = used.sum(-1).flatten()
        self._sources, self._starts, self._weights = sources[used].int(), (terms.cumsum(0) - terms).int(), weights[used]

    def __call__(self, table: Tensor) -> Tensor:
        return functional.embedding_bag(
            self._sources, table, self._starts, mode="sum", per_sample_weights=self._weights
        )


@lru_cache(maxsize=64)
def _transforms(height: int, width: int, band_height: int, is_first: bool) -> tuple[_Mixing, ...]:
    """To the points down and across, and back. In between, the order is tile row, tile column, point down, across."""
    rows, columns, six = _tiles(height), _tiles(width), torch.arange(6)
    lines = torch.arange(6 * rows).view(rows, 1, 6, 1, 1)
    places, weights = _taps(columns, width, start=-1)
    y, x = torch.arange(height), torch.arange(width)
    first_point = 36 * columns * (lines // 6) + 6 * (lines % 6)
    return (
        _Mixing(*_taps(rows, band_height, start=-1 if is_first else 0)),
        _Mixing(width * lines + places[:, None], weights[:, None]),
        _Mixing(first_point + 36 * (x[:, None] // 4) + six, _TO_TILE[x % 4]),
        _Mixing(6 * (y[:, None] // 4) + six, _TO_TILE[y % 4]),
    )


def _taps(tiles: int, length: int, start: int) -> tuple[Tensor, Tensor]:
    """Along one side, each tile's places [tiles, 1, 6] and their weights at each point, zero beyond the ends."""
    places = start + 4 * torch.arange(tiles).view(-1, 1, 1) + torch.arange(6)
    return places, _FROM_TILE * ((places >= 0) & (places < length))


def _tiles(length: int) -> int:
    return -(-length // 4)
