import pytest

from vsr_shootout import hardware
from vsr_shootout.errors import ShootoutError
from vsr_shootout.pool.devices import find_devices


def test_each_gpu_gets_an_equal_share_of_cores_to_itself(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "4,5,GPU-abc")
    monkeypatch.setattr(hardware, "cores", lambda: list(range(1000, 1020)))
    devices = find_devices(gpus=None, cores=None, clips=1)
    assert [device.variables()["CUDA_VISIBLE_DEVICES"] for device in devices] == ["4", "5", "GPU-abc"]
    assert [len(device.cores) for device in devices] == [6, 6, 6]
    assert len({core for device in devices for core in device.cores}) == 18


def test_zero_gpus_hides_them_and_cores_limits_the_lanes(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "0,1")
    (device,) = find_devices(gpus=0, cores=1, clips=50)
    assert (device.variables()["CUDA_VISIBLE_DEVICES"], len(device.cores)) == ("", 1)


def test_too_few_gpus_are_refused(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "0")
    with pytest.raises(ShootoutError, match="asks for 8 GPUs, and 1 are visible"):
        find_devices(gpus=8, cores=None, clips=1)
