import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from vsr_shootout.media.resize import resize

SIDES = st.integers(1, 40)


def noise(height, width):
    return np.random.default_rng(0).integers(0, 256, (height, width, 3), np.uint8)


def pillow(frame, size, filter):
    """Width first, since Pillow's own order of the two passes depends on its version."""
    image, resampling = Image.fromarray(frame), Image.Resampling[filter.upper()]
    return np.asarray(image.resize((size[1], image.height), resampling).resize(size[::-1], resampling))


@pytest.mark.parametrize("filter", ["nearest", "bicubic", "lanczos"])
@given(SIDES, SIDES, st.integers(1, 4), st.booleans())
def test_integer_scales_equal_pillow(filter, height, width, scale, enlarge):
    small, large = (height, width), (height * scale, width * scale)
    frame, size = (noise(*small), large) if enlarge else (noise(*large), small)
    assert np.array_equal(resize(frame, size, filter), pillow(frame, size, filter))


@pytest.mark.parametrize("filter", ["bicubic", "lanczos"])
@given(SIDES, SIDES, SIDES, SIDES)
def test_other_sizes_equal_pillow(filter, height, width, new_height, new_width):
    frame, size = noise(height, width), (new_height, new_width)
    assert np.array_equal(resize(frame, size, filter), pillow(frame, size, filter))
