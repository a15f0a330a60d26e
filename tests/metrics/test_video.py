"""VMAF, flicker and tOF."""

import json
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest
from skimage.color import rgb2ycbcr

from support.scoring import blurred, noisy, panning
from vsr_shootout.media.encodings import LOSSLESS
from vsr_shootout.media.write import write_video


def by_ffmpeg(reference, output, model, folder):
    """FFmpeg reads two Y4M files and runs its filter over them by itself, as on its command line."""
    for name, frames in (("reference", reference), ("output", output)):
        header = f"YUV4MPEG2 W{frames.shape[2]} H{frames.shape[1]} F25:1 C444\n".encode()
        planes = rgb2ycbcr(frames).round().astype(np.uint8).transpose(0, 3, 1, 2)
        (folder / f"{name}.y4m").write_bytes(header + b"".join(b"FRAME\n" + frame.tobytes() for frame in planes))
    graph = (
        f"movie={folder}/output.y4m[a];movie={folder}/reference.y4m[b];"
        f"[a][b]libvmaf=model=version={model}:log_fmt=json:log_path={folder}/log.json"
    )
    with av.open(graph, format="lavfi") as container:
        list(container.demux())
    return [frame["metrics"]["vmaf"] for frame in json.loads((folder / "log.json").read_text())["frames"]]


@pytest.mark.parametrize(("metric", "model"), [("vmaf", "vmaf_v0.6.1"), ("vmaf_neg", "vmaf_v0.6.1neg")])
def test_vmaf_scores_as_ffmpeg_does_on_files(clip, tmp_path, metric, model):
    reference = panning(5, 161, 203)
    outputs = {"blurred": blurred(reference), "contrast": (reference * 1.1).clip(0, 255).astype(np.uint8)}
    for (method, _), record in clip(reference, outputs).score(metric).items():
        assert record["per_frame"] == pytest.approx(by_ffmpeg(reference, outputs[method], model, tmp_path), abs=0.05)


def test_vmaf_pairs_frames_by_index_whatever_their_times(clip, tmp_path):
    reference = panning(8, 96, 128)
    write_video(tmp_path / "slow.mkv", iter(blurred(reference)), float(Fraction(7, 3)), LOSSLESS)
    records = clip(reference, {"frames": blurred(reference), "video": tmp_path / "slow.mkv"}).score("vmaf")
    assert records["video", "vmaf"] == records["frames", "vmaf"]
    assert len(records["video", "vmaf"]["per_frame"]) == 8


def test_flicker_ignores_a_steady_error_and_counts_a_changing_one(clip):
    reference = panning(4, 20, 30) // 2
    pulse = np.array([0, 6, 0, 1], np.uint8).reshape(-1, 1, 1, 1)
    outputs = {"steady": reference + 9, "pulsing": reference + pulse, "frozen": reference[[0, 0, 0, 0]]}
    records = clip(reference, outputs).score("flicker")
    assert records["steady", "flicker"]["value"] == 0
    assert records["pulsing", "flicker"]["per_frame"] == [6, 6, 1]
    assert records["pulsing", "flicker"]["frames"] == [1, 2, 3]
    assert records["frozen", "flicker"]["value"] == pytest.approx(np.abs(np.diff(reference.astype(int), axis=0)).mean())


def test_tof_follows_tecogan(clip):
    reference = panning(8, 105, 128)
    output = noisy(reference, 10)

    def flow(frames, at):
        pair = [cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY) for frame in frames[at - 1 : at + 1]]
        return cv2.calcOpticalFlowFarneback(*pair, None, 0.5, 3, 15, 3, 5, 1.2, 0)[20:84, 16:112]

    records = clip(reference, {"noisy": output, "frozen": reference[[0] * 8], "same": reference}).score("tof")
    expected = [np.linalg.norm(flow(output, at) - flow(reference, at), axis=2).mean() for at in (3, 4, 5)]
    assert records["noisy", "tof"]["frames"] == [3, 4, 5]
    assert records["noisy", "tof"]["per_frame"] == pytest.approx(expected, rel=1e-5)
    assert records["frozen", "tof"]["value"] == pytest.approx(np.hypot(1, 2), rel=0.05)  # the camera's speed
    assert records["same", "tof"]["value"] == 0


@pytest.mark.parametrize(("metric", "frames"), [("flicker", 1), ("tof", 5)])
def test_a_clip_too_short_is_undefined(clip, metric, frames):
    reference = panning(frames, 64, 64)
    record = clip(reference, {"a": reference}).score(metric)["a", metric]
    assert record["value"] is None
    assert f"at least {frames + 1} frames" in record["notes"][0]["message"]
