import zipfile

import pytest
import torch
from safetensors.torch import save_file

from vsr_shootout.errors import ShootoutError
from vsr_shootout.weights.state import load_state

STATE = {"a.weight": torch.arange(6.0).view(2, 3), "steps": torch.tensor(3)}


class Toucher:
    """Unpickling it creates a file."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("w.safetensors", save_file),
        ("w.pth", torch.save),
        ("old.pth", lambda state, path: torch.save(state, path, _use_new_zipfile_serialization=False)),
        ("wrapped.pt", lambda state, path: torch.save({"params": state}, path)),
        ("parallel.pt", lambda state, path: torch.save({f"module.{k}": v for k, v in state.items()}, path)),
    ],
)
def test_every_format_gives_the_same_tensors(tmp_path, name, save):
    save(STATE, tmp_path / name)
    torch.testing.assert_close(load_state(tmp_path / name), STATE, rtol=0, atol=0)


@pytest.mark.filterwarnings("ignore:.*torch.jit")
@pytest.mark.parametrize("scripted", [False, True])
def test_a_torchscript_archive_gives_its_state_dict(tmp_path, scripted):
    network = torch.nn.Sequential(torch.nn.Conv2d(3, 4, 3), torch.nn.Sequential(torch.nn.BatchNorm2d(4))).eval()
    network.register_buffer("half_view", torch.arange(12.0).half().view(3, 4)[1:].T)
    archive = torch.jit.script(network) if scripted else torch.jit.trace(network, torch.ones(1, 3, 4, 4))
    archive.save(str(tmp_path / "RN50.pt"))
    torch.testing.assert_close(load_state(tmp_path / "RN50.pt"), dict(network.state_dict()), rtol=0, atol=0)


@pytest.mark.parametrize("kind", ["zip", "old", "torchscript"])
def test_code_in_a_checkpoint_is_never_run(tmp_path, kind):
    marker, path = tmp_path / "ran", tmp_path / "w.pth"
    torch.save({"x": Toucher(marker)}, path, _use_new_zipfile_serialization=kind != "old")
    if kind == "torchscript":
        with zipfile.ZipFile(path, "a") as archive:
            archive.writestr("w/constants.pkl", b"")
    with pytest.raises(ShootoutError, match=r"w\.pth cannot be read"):
        load_state(path)
    assert not marker.exists()


@pytest.mark.parametrize("content", [[torch.ones(1)], {"state_dict": STATE, "epoch": 3}])
def test_other_contents_are_refused(tmp_path, content):
    torch.save(content, tmp_path / "w.pth")
    with pytest.raises(ShootoutError, match="not a plain mapping"):
        load_state(tmp_path / "w.pth")
