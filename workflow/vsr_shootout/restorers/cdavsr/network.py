"""CDA-VSR's network in plain torch, with the parameter names of the released checkpoint.

Features take the weights' dtype. Coordinates and the final sum are always float32: bf16 cannot count past 256.
Nothing here breaks a compiled graph.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

SCALE = 4
_WIDTH = 64
_GROUPS = 4  # of the state's channels, each with its own offset and mask
_MAX_OFFSET = 8  # pixels that the network may add to a motion vector


def _conv(inputs: int, outputs: int, size: int = 3) -> nn.Conv2d:
    return nn.Conv2d(inputs, outputs, size, padding=size // 2)


def _leaky(*layers: nn.Module) -> nn.Sequential:
    return nn.Sequential(*[part for layer in layers for part in (layer, nn.LeakyReLU(0.1))][:-1])


class ResidualBlock(nn.Module):
    def __init__(self, num_feat: int = _WIDTH) -> None:
        super().__init__()
        self.conv1, self.conv2 = _conv(num_feat, num_feat), _conv(num_feat, num_feat)

    def forward(self, features: Tensor) -> Tensor:
        return features + self.conv2(self.conv1(features).relu_())


def _blocks(count: int) -> nn.Sequential:
    return nn.Sequential(*(ResidualBlock() for _ in range(count)))


class _Alignment(nn.Module):
    """Moves the previous frame's state onto this frame: a modulated deformable convolution of size 1."""

    def __init__(self) -> None:
        super().__init__()
        self.conv_offset = _leaky(_conv(3 * _WIDTH + 2, 16), _conv(16, 16), _conv(16, 16), _conv(16, 3 * _GROUPS, 1))
        self.dcn = nn.Conv2d(2 * _WIDTH, 2 * _WIDTH, 1, bias=False)

    def forward(self, state: Tensor, features: Tensor, motion: Tensor, nearest: Tensor) -> Tensor:
        _, channels, height, width = state.shape
        pixels = state.permute(0, 2, 3, 1).reshape(height * width, channels)
        coarse = pixels[nearest].view(1, height, width, channels).permute(0, 3, 1, 2)
        guide = torch.cat([coarse, features, motion.to(features.dtype)], dim=1)
        predicted = self.conv_offset(guide)[0].permute(1, 2, 0).float()

        offsets = _MAX_OFFSET * predicted[..., : 2 * _GROUPS].tanh()
        y = torch.arange(height, device=state.device)[:, None, None] + (offsets[..., 0::2] + motion[0, 1, ..., None])
        x = torch.arange(width, device=state.device)[:, None] + (offsets[..., 1::2] + motion[0, 0, ..., None])
        sampled = _sample(pixels.view(height, width, _GROUPS, -1), y, x, predicted[..., 2 * _GROUPS :].sigmoid())
        return self.dcn(sampled.view(1, height, width, channels).permute(0, 3, 1, 2))


def _sample(groups: Tensor, y: Tensor, x: Tensor, mask: Tensor) -> Tensor:
    """`groups` [H, W, G, C] sampled bilinearly at `y`, `x` [H, W, G], zero outside the frame, times `mask`; [H W G, C].

    That is a weighted sum of four rows of channels-last memory, which is what `embedding_bag` computes.
    `grid_sample` would need the state in the grid's dtype, and in another layout.
    """
    height, width, count, _ = groups.shape
    flat, group = groups.flatten(0, 2), torch.arange(count, device=groups.device)

    def taps(position: Tensor, length: int) -> list[tuple[Tensor, Tensor]]:
        low = position.floor()
        weighted = [(low, 1 - (position - low)), (low + 1, position - low)]
        return [(at.long().clamp(0, length - 1), weight * ((at >= 0) & (at < length))) for at, weight in weighted]

    corners = [
        ((row * width + column) * count + group, down * across * mask)
        for row, down in taps(y, height)
        for column, across in taps(x, width)
    ]
    indices, weights = (torch.stack(part, dim=-1).view(-1, 4) for part in zip(*corners, strict=True))
    return functional.embedding_bag(indices, flat, mode="sum", per_sample_weights=weights.to(flat.dtype))


class Network(nn.Module):
    """Both entry points take one frame, as `priors.Inputs` describes it, and return the unclamped x4 picture
    [1, 3, 4H, 4W] and the state for the next frame.
    """

    def __init__(self) -> None:
        super().__init__()
        self.conv_first = _conv(3, _WIDTH)
        self.feature_extraction = _blocks(3)
        self.deform_align = _Alignment()
        self.conv_weight_l = _leaky(_conv(1, _WIDTH, 1), _conv(_WIDTH, _WIDTH, 1), _conv(_WIDTH, 1, 1))
        self.convs = nn.Sequential(_conv(3 * _WIDTH, _WIDTH))
        self.reconstruction_I = _blocks(24)
        self.reconstruction_P = _blocks(12)
        self.conv_h = _conv(_WIDTH, _WIDTH)
        self.upconv1 = _conv(_WIDTH, 3 * SCALE**2)

    def intra(self, picture: Tensor) -> tuple[Tensor, Tensor]:
        features = self._features(picture)
        return self._finish(picture, features, self.reconstruction_I(features))

    def predicted(
        self, picture: Tensor, motion: Tensor, residual: Tensor, nearest: Tensor, state: Tensor
    ) -> tuple[Tensor, Tensor]:
        """`nearest` is `priors.nearest_pixels(motion)`."""
        features = self._features(picture)
        aligned = self.deform_align(state, features, motion, nearest)
        gated = aligned + aligned * self.conv_weight_l(residual.to(aligned.dtype))
        return self._finish(picture, features, self.reconstruction_P(self.convs(torch.cat([gated, features], dim=1))))

    def _features(self, picture: Tensor) -> Tensor:
        return self.feature_extraction(self.conv_first(picture.to(self.conv_first.weight.dtype)))

    def _finish(self, picture: Tensor, features: Tensor, rebuilt: Tensor) -> tuple[Tensor, Tensor]:
        detail = functional.pixel_shuffle(self.upconv1(rebuilt), SCALE).float()
        base = functional.interpolate(picture, scale_factor=SCALE, mode="bilinear", align_corners=False)
        return base + detail, torch.cat([features, self.conv_h(rebuilt)], dim=1)


def reduced(picture: Tensor, scale: int) -> Tensor:
    """The x4 picture at `scale`: clamped first, as upstream's output is, then averaged by area."""
    return functional.avg_pool2d(picture.clamp(0, 1), SCALE // scale)
