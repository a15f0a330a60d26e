import numpy as np
import pytest
import torch
from PIL import Image
from safetensors.torch import save_file

from vsr_shootout.errors import ShootoutError

Compact = pytest.importorskip("spandrel.architectures.Compact").Compact


@pytest.fixture
def network(tmp_path):
    def make(scale, channels=3):
        torch.manual_seed(0)
        model = Compact(num_in_ch=channels, num_out_ch=channels, num_feat=8, num_conv=2, upscale=scale)
        torch.save({"params_ema": model.state_dict()}, tmp_path / "model.pth")
        save_file(model.state_dict(), tmp_path / "model.safetensors")
        return lambda frames: model(torch.from_numpy(frames).permute(0, 3, 1, 2) / 255).detach().clamp(0, 1).numpy()

    return make


def method(checkpoint="model.pth", **fields):
    return {"type": "spandrel", "checkpoint": checkpoint, **fields}


@pytest.mark.parametrize("fields", [method(), method("model.safetensors"), method(tile=32)])
def test_equals_the_network_itself(run, video, network, fields):
    forward = network(2)
    result = run(video(2, (37, 70)), fields)
    assert np.abs(result.frames.transpose(0, 3, 1, 2) - forward(result.inputs) * 255).max() < 0.501
    assert not result.codes


@pytest.mark.parametrize(
    ("own", "wanted", "resampling", "severity"),
    [(4, 2, Image.BOX, "note"), (4, 3, Image.BICUBIC, "note"), (1, 2, Image.BICUBIC, "warn")],
)
def test_another_scale_is_resized_and_reported(run, video, network, own, wanted, resampling, severity):
    forward = network(own)
    result = run(video(1), method(), scale=wanted)
    red = Image.fromarray(forward(result.inputs)[0, 0]).resize((24 * wanted, 16 * wanted), resampling)
    assert np.abs(result.frames[0, ..., 0] - np.clip(red, 0, 1) * 255).max() < 0.501
    assert (result.codes, result.record["findings"][0]["severity"]) == (["model_scale"], severity)


def test_a_pickle_never_runs_code(run, video, tmp_path):
    class Touches:
        def __reduce__(self):
            return (tmp_path / "ran").touch, ()

    torch.save({"params": Touches()}, tmp_path / "model.pth")
    with pytest.raises(ShootoutError, match="never run"):
        run(video(), method())
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("name", ["model.pth", "model.safetensors"])
@pytest.mark.parametrize("kept", [0, 10, 3000])
def test_a_cut_off_checkpoint_is_named(run, video, network, tmp_path, name, kept):
    network(2)
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:kept])
    with pytest.raises(ShootoutError, match=f"{name} is damaged"):
        run(video(), method(name))


def test_checkpoints_that_are_no_rgb_upscaler(run, video, network, tmp_path):
    network(2, channels=1)
    with pytest.raises(ShootoutError, match="RGB to RGB"):
        run(video(), method())
    torch.save({"weight": torch.ones(1)}, tmp_path / "model.pth")
    with pytest.raises(ShootoutError, match="does not know"):
        run(video(), method())
