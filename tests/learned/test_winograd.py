import pytest
import torch
from torch.nn import functional

from vsr_shootout.metrics.winograd import Winograd


@pytest.mark.parametrize("size", [(1, 1), (4, 4), (5, 18), (31, 7), (131, 150), (9, 4200)])
@pytest.mark.parametrize("has_bias", [True, False])
def test_it_equals_a_direct_convolution_in_float64(size, has_bias):
    torch.manual_seed(0)
    images, weight, bias = torch.randn(2, 6, *size), torch.randn(5, 6, 3, 3), torch.randn(5)
    expected = functional.conv2d(images.double(), weight.double(), bias.double() if has_bias else None, padding=1)
    ours = Winograd(weight, bias if has_bias else None)(images)
    torch.testing.assert_close(ours.double(), expected, rtol=0, atol=1e-4)
    assert ours.is_contiguous(memory_format=torch.channels_last)
