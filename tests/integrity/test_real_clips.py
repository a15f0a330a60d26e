"""A false alarm costs a clip, so the checks must stay silent on all that honest methods do to real footage."""

import numpy as np
import pytest

from support.checked_clips import PreparedClip, codes
from support.footage import real_frames, save
from support.impairments import as_bytes, compressed, enlarged, ghosted, repainted, shifted
from vsr_shootout.media.read import read_frames

FRAMES = 12
MOVING = {
    "animation": ("bigbuckbunny", 10),
    "cut": ("bikes", 24),
    "portrait": ("portrait", 0),
    "on_twos": ("bikes", 40),
}
STILL = ["still", "noisy_still", "fade"]


def scene(name, shared_data):
    video, start = MOVING.get(name, ("bikes", 140))
    frames = real_frames(shared_data / "clips" / f"{video}.mp4", FRAMES, (128, 192), start)
    noise = np.random.default_rng(0).normal(0, 3, np.shape(frames))
    return {
        "on_twos": [frames[index // 2 * 2] for index in range(FRAMES)],
        "still": [frames[0]] * FRAMES,
        "noisy_still": list(as_bytes(frames[0] + noise)),
        "fade": [as_bytes(frames[0] * (index / FRAMES)) for index in range(FRAMES)],
    }.get(name, frames)


@pytest.fixture(scope="module", params=[*MOVING, *STILL])
def clips(request, shared_data, tmp_path_factory):
    """The scene's name, its LQ's frames, and the scene as ground truth and that LQ as a source."""
    folder = tmp_path_factory.mktemp(request.param)
    truth = PreparedClip(folder, save(folder / "clip", scene(request.param, shared_data)))
    source = PreparedClip(folder / "second", truth.input, "source")
    return request.param, list(read_frames(truth.input)), [truth, source]


def findings(prepared, frames, folder):
    save(folder, frames)
    return [codes(clip.inspect(folder)) for clip in prepared]


def test_honest_methods_raise_no_alarm(clips, tmp_path):
    _, lq, prepared = clips
    bicubic = enlarged(lq)
    outputs = {
        "bicubic": bicubic,
        "nearest": enlarged(lq, 2, "nearest"),
        "compressed": compressed(bicubic, 42, tmp_path),
        "repainted": repainted(bicubic),
        "ghosted": ghosted(bicubic),
    }
    for name, frames in outputs.items():
        assert findings(prepared, frames, tmp_path / name) == [set()] * 2, name
        assert findings(prepared, frames[:-3], tmp_path / f"short {name}") == [{"lost_tail"}] * 2, name


def test_faults_are_found_even_under_a_method_that_repaints(clips, tmp_path):
    name, lq, prepared = clips
    for method, frames in {"bicubic": enlarged(lq), "repainted": repainted(enlarged(lq))}.items():
        if (name, method) != ("fade", "repainted"):  # there the invented texture drowns the dark frames
            assert findings(prepared, shifted(frames, 1, -1), tmp_path / method) == [{"spatial_shift"}] * 2, method
        if name in MOVING:
            faults = {"head": frames[2:], "middle": frames[:4] + frames[6:], "doubled": frames[:1] * 2 + frames[:-2]}
            for fault, shown in faults.items():
                found = findings(prepared, shown, tmp_path / f"{method} {fault}")
                assert found == [{"temporal_offset"}] * 2, (method, fault)
