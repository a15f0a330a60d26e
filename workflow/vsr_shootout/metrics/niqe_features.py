"""NIQE's 18 features of a block: asymmetric generalised Gaussians fitted to its coefficients and their products."""

import torch

_NEIGHBOURS = ((0, 1), (1, 0), (1, 1), (1, -1))


class BlockFeatures:
    def __init__(self, device: torch.device) -> None:
        self.shapes = torch.arange(0.2, 10.001, 0.001).double().to(device)
        first, second, third = (torch.lgamma(order / self.shapes) for order in (1, 2, 3))
        ratios = (2 * second - first - third).exp()  # mean(|x|)² / mean(x²), which rises with the shape
        self.boundaries = (ratios[:-1] + ratios[1:]) / 2
        self.scale_factors = (first - third).exp().sqrt()
        self.mean_factors = (second - first).exp()

    def sums(self, coefficients: torch.Tensor, block: int) -> torch.Tensor:
        """From [N, H, W] to [N, blocks, 5 maps, 2 signs, 3]: the mean of 1, |x| and x² where x has that sign."""
        blocks = coefficients.unfold(1, block, block).unfold(2, block, block).flatten(1, 2).contiguous()
        maps = blocks.new_empty(1 + len(_NEIGHBOURS), *blocks.shape)
        maps[0] = blocks
        for product, shift in zip(maps[1:], _NEIGHBOURS, strict=True):
            torch.mul(blocks, blocks.roll(shift, (2, 3)), out=product)
        maps = maps.flatten(3)
        signs = [_power_sums(maps.clamp(max=0)), _power_sums(maps.clamp_(min=0))]
        return torch.stack(signs, -2).movedim(0, 2) / block**2

    def fit(self, sums: torch.Tensor) -> torch.Tensor:
        """From [..., 5, 2, 3] to [..., 18]. Where a sign never occurs, scales are NaN and the shape is the least."""
        share, magnitude, energy = sums.unbind(-1)
        deviations = (energy / share).sqrt()
        skew = deviations[..., 0] / deviations[..., 1]
        ratio = magnitude.sum(-1) ** 2 / energy.sum(-1) * (skew**3 + 1) * (skew + 1) / (skew**2 + 1) ** 2
        nearest = torch.bucketize(ratio.nan_to_num(0).contiguous(), self.boundaries)
        shape = self.shapes[nearest]
        left, right = (deviations * self.scale_factors[nearest][..., None]).unbind(-1)
        own = torch.stack([shape, (left + right) / 2], -1)[..., 0, :]
        products = torch.stack([shape, (right - left) * self.mean_factors[nearest], left, right], -1)[..., 1:, :]
        return torch.cat([own, products.flatten(-2)], -1)


def _power_sums(one_sign: torch.Tensor) -> torch.Tensor:
    """Overwrites its argument."""
    magnitude, energy = one_sign.sum(-1), torch.linalg.vector_norm(one_sign, dim=-1).square_()
    return torch.stack([one_sign.sign_().sum(-1), magnitude, energy], -1).abs_()
