import re

from hypothesis import example, given
from hypothesis import strategies as st
from snakemake.io import PeriodicityDetector

from vsr_shootout.layout import safe_id

names = st.text(min_size=1) | st.builds(str.__mul__, st.sampled_from(["a", "ab", "x_"]), st.integers(1, 200))


@given(names)
@example("..")
@example("-rf")
@example("a{x}b")
@example("out.mp4")
def test_an_id_is_one_plain_path_component_that_snakemake_accepts(name):
    id_ = safe_id(name)
    assert re.fullmatch(r"[A-Za-z0-9][\w.+=-]{0,99}", id_, re.ASCII)
    assert not id_.endswith((".mp4", ".json"))
    assert PeriodicityDetector().is_periodic(id_) is None


@given(names, names)
@example("a b", "a  b")
@example("视频", "影片")
def test_different_names_get_different_ids(first, second):
    assert (safe_id(first) == safe_id(second)) == (first == second)


def test_ordinary_names_are_their_own_ids():
    for name in ["calendar", "000", "clip_01-v1.5", "clipiqa+", "RealESRGAN_x4_bitrate=1000"]:
        assert safe_id(name) == name
