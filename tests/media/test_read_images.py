import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageOps

from support.footage import save_images, synthetic_frames
from vsr_shootout import limits
from vsr_shootout.media.faults import FootageError
from vsr_shootout.media.probe import probe
from vsr_shootout.media.read import read_frames

FRAMES = synthetic_frames(12, (25, 33))
NAMES = [f"{number}.png" for number in range(1, 13)]


def read(path, **options):
    return np.array(list(read_frames(path, **options)))


def fault(path, **options):
    with pytest.raises(FootageError) as caught:
        read(path, **options)
    return caught.value.code, str(caught.value)


def write_png(path, width, height, depth, colour_type, rows):
    def chunk(kind, body):
        return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, depth, colour_type, 0, 0, 0))
    body = chunk(b"IDAT", zlib.compress(b"".join(b"\0" + row.tobytes() for row in rows)))
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + header + body + chunk(b"IEND", b""))


@pytest.mark.parametrize(
    ("pattern", "first", "options"),
    [
        ("{}.png", 1, {}),
        ("frame_{:03d}.PNG", 0, {}),
        ("take2_{:04d}_x4.bmp", 998, {}),
        ("帧 {}.tiff", 1, {"compression": "tiff_lzw"}),
        ("%d {}.tif", 1, {}),
        ("{}.webp", 0, {"lossless": True}),
    ],
)
def test_frames_come_in_numeric_order(tmp_path, pattern, first, options):
    save_images(tmp_path, FRAMES, [pattern.format(first + index) for index in range(12)], **options)
    assert np.array_equal(read(tmp_path), FRAMES)
    assert not probe(tmp_path).lossy


@pytest.mark.parametrize("suffix", ["jpg", "webp"])
def test_lossy_frames_read_as_pillow_reads_them(tmp_path, suffix):
    save_images(tmp_path, FRAMES[:1], [f"0.{suffix}"], quality=90)
    difference = read(tmp_path)[0] - np.asarray(Image.open(tmp_path / f"0.{suffix}"), float)
    assert abs(difference.mean()) < 0.3 and abs(difference).mean() < 1.5
    assert probe(tmp_path).lossy


def test_exif_orientation_is_applied(tmp_path):
    for orientation in range(1, 9):
        exif = Image.Exif()
        exif[0x0112] = orientation
        save_images(tmp_path, FRAMES[:1], ["0.jpg"], exif=exif, quality=100, subsampling=0)
        shown = np.asarray(ImageOps.exif_transpose(Image.open(tmp_path / "0.jpg")), float)
        assert abs(read(tmp_path)[0] - shown).max() <= 4, orientation


@pytest.mark.parametrize("mode", ["RGB", "L", "P", "RGBA", "LA"])
def test_png_modes_are_the_same(tmp_path, mode):
    grey = np.arange(256, dtype=np.uint8).reshape(16, 16)
    save_images(tmp_path, [grey], ["0.png"], mode)
    assert np.array_equal(read(tmp_path)[0], np.dstack([grey] * 3))


@pytest.mark.parametrize(("channels", "colour_type"), [(1, 0), (3, 2), (4, 6)])
@pytest.mark.parametrize("error", [0, -128, 128])
def test_sixteen_bits_are_scaled_and_rounded(tmp_path, channels, colour_type, error):
    picture = np.arange(256).reshape(16, 16)
    deep = np.dstack([picture, picture.T, 255 - picture][:channels])
    stored = (deep * 257 + error).clip(0, 65535)
    if channels == 4:
        stored = np.dstack([stored, np.full((16, 16), 65535)])
    write_png(tmp_path / "0.png", 16, 16, 16, colour_type, stored.astype(">u2"))
    assert np.array_equal(read(tmp_path)[0], np.broadcast_to(deep, (16, 16, 3)))
    assert probe(tmp_path).depth == 16


@pytest.mark.parametrize("mode", ["RGBA", "P"])
def test_transparency_is_fatal(tmp_path, mode):
    image = Image.fromarray(FRAMES[0]).convert(mode)
    if mode == "RGBA":
        image.putpixel((3, 3), (0, 0, 0, 254))
    image.save(tmp_path / "0.png", **({"transparency": image.getpixel((3, 3))} if mode == "P" else {}))
    code, message = fault(tmp_path)
    assert code == "transparency" and "0.png" in message


@pytest.mark.parametrize(
    ("names", "culprit"),
    [
        (["1.png", "2.png", "4.png"], "4.png"),
        (["1.png", "2.png", "02.png"], "02.png"),
        (["1.png", "2.png", "2.bmp"], "2.bmp"),
        (["1.png", "2.png", "2 (1).png"], "2 (1).png"),
        (["1.png", "2.png", "cover.png"], "cover.png"),
    ],
)
def test_gaps_doubles_and_strays_are_fatal(tmp_path, names, culprit):
    code, message = fault(save_images(tmp_path, FRAMES[:3], names))
    assert code == "frame_numbering" and culprit in message


def test_clutter_is_ignored_and_a_lone_subfolder_entered(tmp_path):
    folder = save_images(tmp_path / "frames", FRAMES, NAMES)
    for parent in (tmp_path, folder):
        (parent / "__MACOSX").mkdir()
        for name in ("._0001.png", ".DS_Store", "Thumbs.db", "README.md", "__MACOSX/1.png"):
            (parent / name).write_text("clutter")
    assert np.array_equal(read(tmp_path), FRAMES)


def test_two_subfolders_get_a_clear_message(tmp_path):
    for name in ("GT", "LQ"):
        save_images(tmp_path / name, FRAMES[:1], ["0.png"])
    code, message = fault(tmp_path)
    assert code == "no_frames" and "2 folders (GT, LQ)" in message


@pytest.mark.parametrize("suffix", ["png", "jpg", "bmp", "tif", "webp"])
@pytest.mark.parametrize("share", [0, 0.8])
def test_a_frame_that_is_cut_off_is_fatal(tmp_path, suffix, share):
    broken = save_images(tmp_path, FRAMES[:2], [f"0.{suffix}", f"1.{suffix}"], quality=95) / f"1.{suffix}"
    broken.write_bytes(broken.read_bytes()[: int(share * broken.stat().st_size)])
    code, message = fault(tmp_path)
    assert code == "undecodable" and broken.name in message


def test_one_flipped_bit_in_a_png_is_fatal(tmp_path):
    path = save_images(tmp_path, FRAMES[:1], ["0.png"], compress_level=0) / "0.png"
    data = bytearray(path.read_bytes())
    data[1000] ^= 1
    path.write_bytes(data)
    assert fault(tmp_path)[0] == "undecodable"


def test_a_frame_of_another_size_is_fatal(tmp_path):
    code, message = fault(save_images(tmp_path, [FRAMES[0], FRAMES[1][1:]], NAMES[:2]))
    assert code == "size_changes" and all(part in message for part in ("2.png", "33x24", "33x25"))


def test_crop_and_indices(tmp_path):
    save_images(tmp_path, FRAMES, NAMES)
    (tmp_path / "2.png").write_bytes(b"never opened")
    frames = list(read_frames(tmp_path, crop=[1, 2, 20, 10], indices=[0, 9, 11]))
    assert np.array_equal(frames, np.array(FRAMES)[[0, 9, 11], 1:21, 2:12])
    assert all(frame.flags.c_contiguous and frame.flags.writeable for frame in frames)
    assert fault(tmp_path, indices=[0, 12])[0] == "short_read"
    assert fault(tmp_path, crop=[6, 0, 20, 10])[0] == "wrong_size"
    with pytest.raises(ValueError, match="ascend"):
        read(tmp_path, indices=[3, 3])


def test_a_huge_frame_is_refused_from_its_header(tmp_path):
    write_png(tmp_path / "0.png", 30_000, 30_000, 8, 2, [])
    with pytest.raises(limits.LimitError, match="30000x30000"):
        probe(tmp_path)
