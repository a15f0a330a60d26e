from functools import partial

import pytest

from support.scoring import ScoredClip
from vsr_shootout.media.read import read_frames


@pytest.fixture
def clip(tmp_path):
    return partial(ScoredClip, tmp_path)


@pytest.fixture(scope="session")
def real_frames(shared_data):
    def frame(name, index, crop):
        return next(read_frames(shared_data / "clips" / f"{name}.mp4", crop, [index]))

    return {
        "landscape": frame("bikes", 10, None),
        "portrait": frame("portrait", 3, [0, 0, 480, 300]),
        "odd": frame("bigbuckbunny", 5, [0, 300, 293, 391]),
    }


@pytest.fixture(scope="session")
def cached_weights(shared_data):
    def find(pattern):
        return next((shared_data / "torch_home").rglob(pattern))

    return {"niqe": find("niqe*.mat"), "alexnet": find("alexnet*"), "lpips_alex": find("LPIPS*alex*")}
