import json
import subprocess
import sys
import textwrap

import av.logging
import numpy as np
import pytest
from PIL import Image

from vsr_shootout.errors import ShootoutError
from vsr_shootout.records.clips import Runtime
from vsr_shootout.restorers import delivery, machine

BICUBIC = {"type": "resize"}


@pytest.fixture
def adapter(tmp_path):
    """A `python` method whose `restore` has this body."""

    def make(body, **options):
        (tmp_path / "mine.py").write_text(
            "import time, threading, numpy as np\n"
            "from vsr_shootout.media.read import read_frames\n"
            "from vsr_shootout.restorers.contract import TryAgain\n"
            "class Mine:\n"
            "    revision = 'v7'\n"
            "    def __init__(self, options, scale): self.options, self.scale, self.clips = options, scale, 0\n"
            "    def restore(self, job):\n" + textwrap.indent(textwrap.dedent(body), " " * 8)
        )
        return {"type": "python", "restorer": "mine.py:Mine", "options": options}

    return make


@pytest.mark.parametrize("name", ["nearest", "bicubic", "lanczos"])
def test_resize_gives_pillows_pixels_as_png(run, video, name):
    result = run(video(), {"type": "resize", "filter": name}, scale=3)
    expected = [Image.fromarray(frame).resize((72, 48), Image.Resampling[name.upper()]) for frame in result.inputs]
    assert np.array_equal(result.frames, np.stack(expected))
    assert sorted(path.name for path in result.path.iterdir()) == ["000000.png", "000001.png", "000002.png"]


def test_record_is_complete_and_plain_json(run, video):
    result = run(video(), BICUBIC)
    assert json.loads(json.dumps(result.record, allow_nan=False))["files"] == ["outputs/c/m"]
    assert result.runtime.keys() == Runtime.__annotations__.keys()
    assert (result.runtime["frames"], result.runtime["output_megapixels"]) == (3, 32 * 48 / 1e6)
    assert all(0 < result.runtime[f"{part}_seconds"] < result.runtime["seconds"] for part in ("decode", "encode"))


def test_a_new_form_of_delivery_leaves_only_itself(run, video):
    source = video()
    run(source, BICUBIC)
    result = run(source, BICUBIC, kind="source", delivery="native")
    assert [path.name for path in result.path.parent.iterdir()] == ["m.mp4"]
    assert b"crf=17.0" in result.path.read_bytes()
    assert [path.name for path in run(source, BICUBIC).path.parent.iterdir()] == ["m"]


def test_adapter_is_loaded_once_and_leaves_the_study_folder_clean(run, video, adapter, tmp_path):
    fields = adapter(
        """
        self.clips += 1
        job.details["clips"] = self.clips
        for frame in read_frames(job.input):
            yield frame.repeat(self.scale, 0).repeat(self.scale, 1) // self.options["divisor"]
        """,
        divisor=2,
    )
    first, second = run(video(), fields), run(video(), fields)
    assert np.array_equal(second.frames[:, ::2, ::2], second.inputs // 2)
    assert (second.runtime["details"], second.runtime["revision"]) == ({"clips": 2}, "v7")
    assert first.runtime["load_seconds"] > second.runtime["load_seconds"] == 0
    assert not list(tmp_path.rglob("__pycache__")) + list(tmp_path.rglob(".scratch"))


@pytest.mark.parametrize("kind", ["ground_truth", "source"])
def test_wrong_size_and_length_reach_the_gate_as_they_are(run, video, adapter, kind):
    result = run(video(), adapter("yield from np.zeros((5, 31, 47, 3), np.uint8)"), kind=kind)
    assert result.frames.shape == (5, 31, 47, 3)
    assert result.runtime["frames"] == 5


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("yield np.zeros((32, 48, 3))", "float64"),
        ("yield np.zeros((3, 32, 48), np.uint8)", "uint8 RGB"),
        ("yield from (np.zeros((h, 48, 3), np.uint8) for h in (32, 30))", "48x30"),
        ("yield from ()", "no frames"),
        ("pass", "returned nothing"),
    ],
)
def test_bad_frames_are_refused_and_the_earlier_output_stays(run, video, adapter, body, message):
    source = video()
    earlier = run(source, BICUBIC, kind="source").path
    content = earlier.read_bytes()
    with pytest.raises(ShootoutError, match=message):
        run(source, adapter(body), kind="source")
    assert list(earlier.parent.iterdir()) == [earlier]
    assert earlier.read_bytes() == content


def test_a_failing_writer_stops_an_endless_method(run, video, adapter, monkeypatch, capsys):
    def full_disk(folder, frames):
        raise OSError("No space left on device")

    monkeypatch.setattr(delivery, "write_frames", full_disk)
    body = """
        try:
            while True: yield np.zeros((32, 48, 3), np.uint8)
        finally:
            print("cleaned up")
        """
    with pytest.raises(OSError, match="No space") as held:
        run(video(), adapter(body))
    assert held.traceback and "cleaned up" in capsys.readouterr().out


def test_compiling_and_abandoned_attempts_are_not_in_the_seconds(run, video, adapter):
    body = """
        yield np.full((32, 48, 3), job.attempt, np.uint8)
        if job.attempt == 0:
            job.spent("compile", 100)
            raise TryAgain
        with job.timing("compile"):
            time.sleep(1)
        """
    result = run(video(), adapter(body))
    assert result.frames.shape[0] == 1 and (result.frames == 1).all()
    assert 0 < result.runtime["seconds"] < 1 <= result.runtime["compile_seconds"] < 100


def test_ffmpegs_log_is_taken_back_from_a_methods_imports(run, video):
    av.logging.set_level(av.logging.ERROR)
    run(video(), BICUBIC)
    assert av.logging.get_level() is None


def test_peak_ram_is_per_clip(run, video, adapter):
    # Not from malloc, which keeps what is freed once another test has scored something in this process.
    touched = "import mmap; np.frombuffer(mmap.mmap(-1, job.frames * 2**26), np.uint8).fill(1)"
    fields = adapter(f"{touched}; yield np.zeros((32, 48, 3), np.uint8)")
    large, small = (run(video(frames), fields).runtime["peak_ram_gib"] for frames in (5, 1))
    assert large - small == pytest.approx(0.25, abs=0.05)


def test_a_command_gets_the_name_of_its_lanes_gpu(run, video, tmp_path, monkeypatch):
    tool = tmp_path / "nvidia-smi"
    tool.write_text('#!/bin/sh\necho "Card $1, 580.1"\n')
    tool.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "3")
    monkeypatch.setattr(machine, "gpu", machine.gpu.__wrapped__)
    runtime = run(video(), {"type": "command", "command": "cp {input} {output}"}).runtime
    assert (runtime["gpu"], runtime["driver"], runtime["torch"]) == ("Card --id=3", "580.1", None)


def test_resize_and_command_need_only_av_and_numpy():
    code = (
        "import sys; from vsr_shootout.restorers import run, resize, command, python\n"
        "print(*{'torch', 'pydantic', 'snakemake', 'PIL', 'scipy', 'pandas'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "\n"
