import av
import numpy as np
import pytest

from support.footage import foreign_video, remux, save, synthetic_frames
from vsr_shootout import limits
from vsr_shootout.media.faults import FootageError
from vsr_shootout.media.probe import probe
from vsr_shootout.media.read import read_frames

FRAMES = synthetic_frames(12, (64, 96))
BT709, LIMITED, FULL = 1, 1, 2
CODECS = {"mp4": "libx264", "mov": "libx264", "mkv": "ffv1", "webm": "libvpx-vp9", "ts": "libx264", "avi": "libx264"}


def flat(*colour):
    return [np.full((32, 32, 3), colour, np.uint8)] * 8


def read(path, **options):
    return np.array(list(read_frames(path, **options)))


def fault(path, **options):
    with pytest.raises(FootageError) as caught:
        read(path, **options)
    assert path.name in str(caught.value)
    return caught.value.code


def test_the_matrix_tag_is_obeyed_and_no_tag_means_bt601(tmp_path):
    tagged = foreign_video(tmp_path / "a.mp4", flat(200, 30, 30), matrix="bt709", tags={"colorspace": BT709})
    untagged = foreign_video(tmp_path / "b.mp4", flat(200, 30, 30), matrix="bt709")
    assert (read(tagged) == (201, 30, 30)).all() and probe(tagged).matrix == "BT.709"
    assert (read(untagged) == (186, 12, 32)).all() and probe(untagged).matrix is None


def test_a_tag_that_is_not_utf8_changes_nothing(tmp_path):
    clean, latin = foreign_video(tmp_path / "a.mp4", FRAMES), tmp_path / "b.mp4"
    latin.write_bytes(clean.read_bytes().replace(b"VideoHandler", "VidéoHandler".encode("latin-1")))
    assert latin.read_bytes() != clean.read_bytes()
    assert np.array_equal(read(latin), read(clean))


@pytest.mark.parametrize("suffix", CODECS)
def test_the_range_tag_is_obeyed_in_every_container(tmp_path, suffix):
    for tag, level in [(FULL, 32), (LIMITED, 19)]:
        options = {"lossless": "1"} if suffix == "webm" else None
        path = tmp_path / f"{tag}.{suffix}"
        foreign_video(path, flat(32), full_range=True, tags={"color_range": tag}, codec=CODECS[suffix], options=options)
        assert (read(path) == level).all()


def test_limited_range_grey_is_expanded(tmp_path):
    with av.open(str(tmp_path / "grey.mkv"), "w") as container:
        stream = container.add_stream("ffv1", 25, width=32, height=32, pix_fmt="gray")
        stream.codec_context.color_range = LIMITED
        container.mux(stream.encode(av.VideoFrame.from_ndarray(np.full((32, 32), 32, np.uint8), "gray")))
        container.mux(stream.encode(None))
    assert (read(tmp_path / "grey.mkv") == 19).all()


@pytest.mark.parametrize("depth", [10, 12])
def test_deep_video_gives_back_the_eight_bit_picture(tmp_path, depth):
    path = foreign_video(tmp_path / "a.mkv", FRAMES[:2], depth=depth, codec="ffv1")
    difference = read(path) - np.array(FRAMES[:2], float)
    assert abs(difference).max() <= 1 and abs(difference).mean() < 0.05
    assert probe(path).depth == depth


@pytest.mark.parametrize("transfer", [16, 18])
def test_hdr_is_refused(tmp_path, transfer):
    assert fault(foreign_video(tmp_path / "a.mp4", flat(99), depth=10, tags={"color_trc": transfer})) == "hdr"


def test_conversion_has_no_bias_and_stays_close_to_plain_pyav(shared_data):
    path = shared_data / "clips" / "bikes.mp4"
    with av.open(str(path)) as container:
        frame = next(container.decode(video=0))
    ours = read(path, indices=[0])[0].astype(float)
    luma = (frame.to_ndarray()[: frame.height] - 16.0) * 255 / 219
    assert abs((ours @ [0.299, 0.587, 0.114] - luma).mean()) < 0.1
    assert abs(ours - frame.to_ndarray(format="rgb24")).mean() < 1.6


def test_timestamps_play_no_part(tmp_path):
    original = save(tmp_path / "a.mp4", FRAMES, fps=30000 / 1001)
    assert np.array_equal(read(remux(original, tmp_path / "a.mkv")), read(original))
    assert probe(tmp_path / "a.mkv").fps == pytest.approx(30000 / 1001)


@pytest.mark.parametrize("suffix", ["mp4", "mkv"])
def test_a_pause_doubles_no_frame(tmp_path, suffix):
    paused = foreign_video(tmp_path / f"a.{suffix}", FRAMES, times=[*range(6), *range(12, 18)])
    assert np.array_equal(read(paused), read(foreign_video(tmp_path / "even.mp4", FRAMES)))


def test_a_trimmed_mp4_has_the_frames_that_it_shows(tmp_path):
    whole = foreign_video(tmp_path / "a.mp4", FRAMES)
    trimmed = remux(whole, tmp_path / "trimmed.mp4", earlier_by=6)
    with av.open(str(trimmed)) as container:
        assert container.streams.video[0].frames == 12
    assert np.array_equal(read(trimmed), read(whole)[6:])


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("degrees", [0, 90, 180, -90])
def test_the_rotation_tag_is_applied(tmp_path, degrees, mirrored):
    upright = np.rot90(read(foreign_video(tmp_path / "plain.mp4", FRAMES[:2])), degrees // 90, axes=(1, 2))
    path = foreign_video(tmp_path / "a.mp4", FRAMES[:2], rotation=(degrees, mirrored))
    assert np.array_equal(read(path), upright[:, :, ::-1] if mirrored else upright)
    assert probe(path).size == upright.shape[1:3]


def test_indices_pick_frames_and_a_short_read_is_an_error(tmp_path):
    path = save(tmp_path / "a.mp4", FRAMES)
    assert np.array_equal(read(path, indices=[1, 7, 11]), read(path)[[1, 7, 11]])
    assert fault(path, indices=[1, 12]) == "short_read"


@pytest.mark.parametrize("name", ["a:b.mp4", "pipe:0.mp4", "%03d.mp4", "-i 视频 '$(touch x)' {a}.mp4", "caf\udce9.mp4"])
def test_names_mean_nothing_to_ffmpeg(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    assert len(read(save(type(tmp_path)(name), FRAMES[:2]))) == 2
    assert [path.name for path in tmp_path.iterdir()] == [name]


@pytest.mark.parametrize(
    ("name", "options"),
    [("a.mp4", {}), ("a.mp4", {"movflags": "faststart"}), ("a.mkv", {}), ("a.avi", {})],
)
def test_a_file_that_is_cut_off_is_refused_before_decoding(tmp_path, name, options):
    path = foreign_video(tmp_path / name, FRAMES, container_options=options)
    assert len(read(path)) == 12
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 9 // 10])
    with pytest.raises(FootageError, match="cut off"):
        probe(path)


def test_a_trailer_or_a_live_recording_is_not_taken_for_a_cut(tmp_path):
    path = foreign_video(tmp_path / "a.mp4", FRAMES)
    path.write_bytes(path.read_bytes() + b"made by a camera")
    assert (
        len(read(path)) == len(read(foreign_video(tmp_path / "a.mkv", FRAMES, container_options={"live": "1"}))) == 12
    )


@pytest.mark.parametrize("content", [b"", b"<html>Not found</html>"])
def test_what_is_not_a_video_is_fatal(tmp_path, content):
    (tmp_path / "a.mp4").write_bytes(content)
    assert fault(tmp_path / "a.mp4") == "undecodable"
    assert fault(tmp_path / "gone.mp4") == "missing"


def test_damage_in_the_middle_is_fatal(tmp_path):
    path = foreign_video(tmp_path / "a.mp4", FRAMES)
    data = bytearray(path.read_bytes())
    data[len(data) // 2 : len(data) // 2 + 200] = bytes(200)
    path.write_bytes(data)
    assert fault(path) == "undecodable"


def test_audio_alone_is_fatal(tmp_path):
    with av.open(str(tmp_path / "a.mp4"), "w") as container:
        stream = container.add_stream("aac", 48000)
        silence = av.AudioFrame.from_ndarray(np.zeros((2, 2048), np.float32), "fltp", "stereo")
        silence.sample_rate = 48000
        container.mux(stream.encode(silence) + stream.encode(None))
    assert fault(tmp_path / "a.mp4") == "no_video"


def test_a_change_of_size_is_fatal(tmp_path):
    first = foreign_video(tmp_path / "1.ts", FRAMES[:4])
    second = foreign_video(tmp_path / "2.ts", [frame[:32] for frame in FRAMES[4:8]], times=range(4, 8))
    (tmp_path / "a.ts").write_bytes(first.read_bytes() + second.read_bytes())
    assert fault(tmp_path / "a.ts") == "size_changes"


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "frames"])
def test_the_limit_on_frames(tmp_path, monkeypatch, name):
    path = save(tmp_path / name, FRAMES)
    monkeypatch.setattr(limits, "MAX_FRAMES_PER_CLIP", 11)
    with pytest.raises(limits.LimitError, match="more than 11 frames"):
        read(path)
