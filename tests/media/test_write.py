import av
import numpy as np
import pytest
from av.video.frame import PictureType
from PIL import Image

from support.footage import save, synthetic_frames
from vsr_shootout import hardware
from vsr_shootout.errors import ShootoutError
from vsr_shootout.media import encodings
from vsr_shootout.media.probe import probe
from vsr_shootout.media.read import read_frames

FRAMES = synthetic_frames(6, (96, 128))
ODD = synthetic_frames(3, (25, 33))


def test_frames_are_png_files_that_pillow_reads(tmp_path):
    save(tmp_path, [frame[:, ::-1] for frame in ODD])
    assert sorted(path.name for path in tmp_path.iterdir()) == ["000000.png", "000001.png", "000002.png"]
    assert np.array_equal(Image.open(tmp_path / "000002.png"), ODD[2][:, ::-1])


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
@pytest.mark.parametrize("encoding", [encodings.lq(23), encodings.DELIVERY, encodings.LOSSLESS, encodings.PREVIEW])
def test_bytes_and_pixels_do_not_depend_on_the_number_of_cores(tmp_path, monkeypatch, encoding, name):
    results = set()
    for cores in (1, 7):
        monkeypatch.setattr(hardware, "cores", lambda cores=cores: list(range(cores)))
        path = save(tmp_path / str(cores) / name, FRAMES, encoding=encoding)
        results.add((path.read_bytes(), np.array(list(read_frames(path))).tobytes()))
    assert len(results) == 1
    assert b" threads=" in path.read_bytes() and b" sliced_threads=0" in path.read_bytes()


def test_lossless_is_lossless_at_any_size(tmp_path):
    path = save(tmp_path / "a.mp4", ODD, encoding=encodings.LOSSLESS)
    assert np.array_equal(list(read_frames(path)), ODD)
    assert not probe(path).lossy


def test_odd_sizes_are_delivered_whole_and_previewed_padded(tmp_path):
    assert probe(save(tmp_path / "a.mp4", ODD)).size == (25, 33)
    preview = probe(save(tmp_path / "b.mp4", ODD, encoding=encodings.PREVIEW))
    assert (preview.size, preview.pixel_format) == ((26, 34), "yuv420p")


def test_a_round_trip_moves_neither_levels_nor_chroma(tmp_path):
    ramp = np.zeros((32, 48, 3), np.uint8) + np.uint8(100)
    ramp[..., 0], ramp[..., 2] = 20 + 4 * np.arange(48), 220 - 5 * np.arange(32)[:, None]
    (back,) = read_frames(save(tmp_path / "a.mp4", [ramp], encoding=encodings.lq(0)))
    assert abs((back - ramp.astype(float))[4:-4, 4:-4].mean(axis=(0, 1))).max() < 0.3


def test_the_lq_has_its_fixed_structure_across_a_cut(tmp_path):
    frames = synthetic_frames(13, seed=1) + synthetic_frames(15, seed=2)
    path = save(tmp_path / "a.mp4", frames, fps=30000 / 1001, encoding=encodings.lq(23))
    with av.open(str(path)) as container:
        types = "".join(PictureType(frame.pict_type).name for frame in container.decode(video=0))
    assert types == "I" + "P" * 24 + "IPP"
    assert all(setting in path.read_bytes() for setting in (b" ref=1 ", b" weightp=0 ", b" crf=23.0 "))
    info = probe(path)
    assert (info.matrix, info.full_range, info.fps) == ("BT.601", False, 30000 / 1001)


@pytest.mark.parametrize("frames", [[], [FRAMES[0], FRAMES[1][2:]]])
def test_no_frames_or_a_change_of_size_is_refused(tmp_path, frames):
    with pytest.raises(ShootoutError, match=r"a\.mp4"):
        save(tmp_path / "a.mp4", frames)
