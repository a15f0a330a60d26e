import sys
from pathlib import Path

import pytest
import torch
from torch.nn import functional

from support.standin_weights import PYIQA, plain_pyiqa, random_weights
from vsr_shootout import loading
from vsr_shootout.catalog.metrics import METRICS
from vsr_shootout.media.read import read_frames
from vsr_shootout.metrics.contract import Setup, unit_range
from vsr_shootout.metrics.precision import PRECISIONS
from vsr_shootout.weights.obtain import obtain

UNOBTAINABLE = ("musiq", "maniqa")


class Pair:
    """Our driver and plain pyiqa on the same weights."""

    def __init__(self, name, weights, options, pyiqa_options):
        self.name, self.facts = name, METRICS[name]
        load = loading.load(f"vsr_shootout.metrics.{self.facts.driver}:load")
        self.setup = Setup(torch.device("cpu"), weights, self.facts.options | options)
        self.driver = load(self.setup)
        self.plain = plain_pyiqa(name, weights, **pyiqa_options)

    @torch.inference_mode()
    def ours(self, output, reference=None):
        return self.driver.score(
            output, self.driver.reference_features(reference) if self.facts.needs_reference else None
        )

    def theirs(self, output, reference=None):
        inputs = [output, reference] if self.facts.needs_reference else [output]
        return self.plain(*(unit_range(frames).contiguous() for frames in inputs)).flatten()


@pytest.fixture(scope="session")
def make_pair(torch_home, tmp_path_factory):
    """Real weights wherever they can be had: VGG16 and CLIP are downloaded once."""

    def make(name, options=None, pyiqa_options=None):
        folder = tmp_path_factory.mktemp("weights")
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("TORCH_HOME", str(torch_home))
            patch.setenv("VSR_SHOOTOUT_CACHE", str(folder))
            files = {key: random_weights(key, folder) if key in UNOBTAINABLE else None for key in PYIQA[name][1]}
            weights = {key: Path(obtain(key, file)["path"]) for key, file in files.items()}
        return Pair(name, weights, options or {}, pyiqa_options or {})

    return make


@pytest.fixture
def take_gpu_branches(monkeypatch):
    """A function that makes a pair's driver take its GPU branches on the CPU. CUDA's own kernels are not tested."""

    def widened(product):
        return lambda left, right, out_dtype: product(left.to(out_dtype), right.to(out_dtype))

    def switch(pair, precision):
        monkeypatch.setattr(torch.Tensor, "is_cpu", False, raising=False)
        for product in ("mm", "bmm"):  # only CUDA has out_dtype
            monkeypatch.setattr(torch, product, widened(getattr(torch, product)))
        kind = type(pair.driver)
        monkeypatch.setattr(sys.modules[kind.__module__], "choose_precision", lambda _: PRECISIONS[precision])
        monkeypatch.setattr(pair, "driver", kind(pair.setup))

    return switch


@pytest.fixture(scope="session")
def footage(shared_data):
    """A function from a size to two real frames, and the same frames after a round trip through half the size."""
    clips = {
        name: torch.stack(
            [torch.from_numpy(frame) for frame in read_frames(shared_data / "clips" / name, None, [0, 20])]
        )
        for name in ("bigbuckbunny.mp4", "portrait.mp4")
    }

    def cut(height, width):
        frames = clips["portrait.mp4" if height > width else "bigbuckbunny.mp4"]
        top, left = (frames.shape[1] - height) // 2, (frames.shape[2] - width) // 2
        reference = frames[:, top : top + height, left : left + width].contiguous().permute(0, 3, 1, 2)
        small = functional.avg_pool2d(reference.float(), 2, ceil_mode=True)
        return functional.interpolate(small, (height, width), mode="bilinear").round().byte(), reference

    return cut
