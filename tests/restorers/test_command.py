import contextlib
import sys

import numpy as np
import psutil
import pytest

from vsr_shootout import liveness
from vsr_shootout.errors import ShootoutError

AWKWARD = """=a "b" 'c' $(touch x) {output} `d` \\"""


def command(line, **fields):
    return {"type": "command", "command": line, **fields}


@pytest.mark.parametrize(
    "line",
    [
        "cp {input} {output}/out.mp4",
        'cp "{input}" "{output}/out.mp4"',
        "cp '{input}' '{output}'/out.mp4",
        "sh -c 'cp {input} {output}'",
        'name=out; output=sub; mkdir {output}/${output}; cp {input} {output}/${output}/"${name}".mp4',
        "rmdir {output} && mkdir {output} && ln -s {input} {output}/out.mp4",
    ],
)
def test_paths_stay_single_literal_words(run, video, tmp_path, line):
    source = video(name=f"{AWKWARD}.mp4")
    result = run(source, command(line), root=AWKWARD, scale=1)
    assert np.array_equal(result.frames, result.inputs)
    assert sorted(tmp_path.iterdir()) == [tmp_path / AWKWARD, source]


def test_runs_in_the_study_folder_and_writes_to_the_log(run, video, tmp_path, capfd):
    (tmp_path / "up.py").write_text(
        "import sys; from PIL import Image\n"
        "print('said'); print('warned', file=sys.stderr)\n"
        "for n in range(1, 12): Image.new('RGB', (48, 32), (n, 0, 0)).save(f'{sys.argv[1]}/{n}.png')"
    )
    result = run(video(), command(f"{sys.executable} up.py {{output}}"))
    assert result.frames[:, 0, 0, 0].tolist() == list(range(1, 12))
    out, err = capfd.readouterr()
    assert "said" in out and "warned" in err


def test_native_delivery_keeps_the_methods_own_file(run, video):
    source, fields = video(name="clip.mkv"), command("cp {input} {output}")
    native = run(source, fields, kind="source", delivery="native")
    assert (native.path.name, native.path.read_bytes(), native.runtime["frames"]) == ("m.mkv", source.read_bytes(), 3)
    shared = run(source, fields, kind="source", delivery="shared")
    assert list(shared.path.parent.iterdir()) == [native.path.with_suffix(".mp4")]
    assert b"crf=17.0" in shared.path.read_bytes()


def test_cannot_damage_its_input(run, video):
    source = video()
    content = source.read_bytes()
    run(source, command("cp {input} {output}; echo oops > {input}; touch {input}.index"))
    assert source.read_bytes() == content
    assert not list(source.parent.rglob("*.index"))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("cp {input} {output}; exit 3", "status 3"),
        ("kill -9 $$ {output}", "signal 9"),
        ("true {output}", "left nothing"),
        ("cp {input} {output}/a.mp4; cp {input} {output}/b.mp4", "left a.mp4, b.mp4"),
        ("echo > {output}/a.mp4", "cannot be read"),
    ],
)
def test_failures_name_their_cause(run, video, line, message):
    with pytest.raises(ShootoutError, match=message):
        run(video(), command(line))


@pytest.mark.parametrize("times_out", [False, True])
def test_no_descendant_survives(run, video, tmp_path, times_out):
    line = "sleep 300 & echo $! > pids; (setsid sleep 300 & echo $! >> pids); cp {input} {output}"
    with pytest.raises(ShootoutError, match="raise its `timeout`") if times_out else contextlib.nullcontext():
        run(video(), command(f"{line}; sleep 300", timeout=1.5) if times_out else command(line))
    pids = (tmp_path / "pids").read_text().split()
    assert len(pids) == 2
    for pid in pids:
        with contextlib.suppress(psutil.NoSuchProcess):
            process = psutil.Process(int(pid))
            psutil.wait_procs([process], timeout=0.2)
            assert process.status() == psutil.STATUS_ZOMBIE


def test_a_silent_command_still_shows_life(run, video):
    source = video()

    def beats(seconds):
        before = liveness.beats
        run(source, command(f"sleep {seconds}; cp {{input}} {{output}}"))
        return liveness.beats - before

    assert beats(2.2) > beats(0)
