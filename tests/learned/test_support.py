import subprocess
import sys

import pytest
import torch

from vsr_shootout.metrics.clipiqa import PROMPTS
from vsr_shootout.metrics.layers import split
from vsr_shootout.metrics.precision import FLOAT32, PRECISIONS


def test_the_prompts_tokens_are_those_of_clips_tokeniser():
    from pyiqa.archs.clip_imports import SimpleTokenizer

    tokeniser = SimpleTokenizer()
    assert {prompt: tuple(tokeniser.encode(prompt)) for prompt in PROMPTS} == PROMPTS


def test_split_products_keep_sixteen_bits_at_any_scale():
    left, right = torch.randn(2, 40, 256, generator=torch.Generator().manual_seed(0))
    left, right = left * 1e9, right * 1e-9
    exact = left.double() @ right.double().T
    product = split(left, low_at=1).double() @ split(right, low_at=2).double().T
    assert (product - exact).norm() / exact.norm() < 2**-16


def test_torchs_switches_are_set_and_put_back_even_after_an_error():
    cudnn, matmul = torch.backends.cudnn, torch.backends.cuda.matmul

    def switches():
        return cudnn.benchmark, cudnn.deterministic, cudnn.conv.fp32_precision, matmul.fp32_precision

    before = switches()
    with cudnn.flags(enabled=True, benchmark=True), PRECISIONS["tf32"].applied():
        with pytest.raises(MemoryError), FLOAT32.applied():
            assert switches() == (False, True, "ieee", "ieee")
            raise MemoryError
        assert switches() == (False, True, "tf32", "tf32")
    assert switches() == before


def test_the_drivers_import_nothing_slow_or_fragile():
    code = (
        "import sys; from vsr_shootout.metrics import clipiqa, dists, lpips, maniqa, musiq;"
        "assert not {'pyiqa', 'cv2', 'timm', 'torchvision', 'pkg_resources'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
