from itertools import count, islice
from types import SimpleNamespace

import av
import numpy as np
import pytest
from pydantic import TypeAdapter

from vsr_shootout.config.methods import Method
from vsr_shootout.hardware import torch_device
from vsr_shootout.layout import DatasetLayout
from vsr_shootout.media import encodings
from vsr_shootout.media.read import read_frames
from vsr_shootout.media.resize import resize
from vsr_shootout.media.write import write_video
from vsr_shootout.restorers.run import restore
from vsr_shootout.restorers.tensors import has_fast_bf16


@pytest.fixture
def method(tmp_path):
    """A method of a study that lies in tmp_path."""
    return lambda **fields: TypeAdapter(Method).validate_python(fields, context={"folder": tmp_path})


@pytest.fixture
def video(tmp_path):
    """Encodes a pan over a smooth random texture, as the shared LQ is encoded."""
    numbers = count()

    def make(frames=3, size=(16, 24), encoding=None, name=None):
        height, width = size
        coarse = np.random.default_rng(0).integers(30, 226, (height // 6 + 2, (width + frames) // 6 + 2, 3), np.uint8)
        texture = resize(coarse, (height, width + frames), "bicubic")
        path = tmp_path / (name or f"input{next(numbers)}.mp4")
        pan = (np.ascontiguousarray(texture[:, left : left + width]) for left in range(frames))
        write_video(path, pan, 25, encoding or encodings.lq(18))
        return path

    return make


@pytest.fixture
def footage(shared_data, tmp_path):
    """Encodes a window (top, left, height, width) on real footage, as the shared LQ is encoded."""

    def make(frames, window, name="bikes.mp4", start=0):
        path = tmp_path / "footage.mp4"
        chosen = islice(read_frames(shared_data / "clips" / name, crop=window), start, start + frames)
        write_video(path, chosen, 25, encodings.lq(23))
        return path

    return make


@pytest.fixture
def run(tmp_path, method):
    """Calls the restore step as the workflow does, and decodes what it delivered."""

    def call(source, fields, kind="ground_truth", scale=2, root="results", **options):
        layout = DatasetLayout(tmp_path / root / "set")
        inputs = np.stack(list(read_frames(source)))
        prepared = {
            "input": layout.stored(source),
            "frames": len(inputs),
            "fps": 25.0,
            "input_size": list(inputs.shape[1:3]),
            "output_size": [length * scale for length in inputs.shape[1:3]],
        }
        dataset = {"name": "set", "id": "set", "root": str(layout.root), "kind": kind, "scale": scale}
        spec = {"name": "m", "id": "m", "type": fields["type"], "options": method(**fields).model_dump(mode="json")}
        record = restore(dataset | {"options": options}, {"name": "c", "id": "c"}, spec, prepared)
        path = layout.locate(record["path"])
        return SimpleNamespace(
            record=record,
            runtime=record["runtime"],
            codes=[finding["code"] for finding in record["findings"] if finding["code"] != "cpu_contention"],
            path=path,
            inputs=inputs,
            frames=np.stack(list(read_frames(path))),
        )

    return call


@pytest.fixture
def needs_bf16():
    if not has_fast_bf16(torch_device()):
        pytest.skip("this CPU emulates bf16, which would take minutes")


@pytest.fixture
def psnr():
    return lambda a, b: 10 * np.log10(255**2 / max(np.mean((a.astype(float) - b) ** 2), 1e-10))


@pytest.fixture(params=["bt709", "full_range", "rotated", "odd"])
def awkward(request, tmp_path):
    """A source that is easy to misread, and its picture as a player shows it: four strong colours, one a corner."""
    height, width = (21, 37) if request.param == "odd" else (32, 48)
    shown = np.empty((height, width, 3), np.uint8)
    shown[:16, :16], shown[:16, 16:], shown[16:, :16], shown[16:, 16:] = (200, 30, 30), (30, 200, 30), 32, 230
    stored = np.rot90(shown, -1) if request.param == "rotated" else shown
    matrix, matrix_code = ("ITU709", 1) if request.param == "bt709" else ("ITU601", 6)
    levels, levels_code = ("JPEG", 2) if request.param == "full_range" else ("MPEG", 1)
    path = tmp_path / "awkward.mp4"
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", 25, encodings.lq(1).options)
        encoder = stream.codec_context
        encoder.height, encoder.width, encoder.pix_fmt = *stored.shape[:2], "yuv444p"
        encoder.colorspace, encoder.color_range = matrix_code, levels_code
        if request.param == "rotated":
            stream.set_display_rotation(90)
        for _ in range(5):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(stored))
            container.mux(
                stream.encode(frame.reformat(format="yuv444p", dst_colorspace=matrix, dst_color_range=levels))
            )
        container.mux(stream.encode(None))
    return path, shown
