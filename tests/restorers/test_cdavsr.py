import sys
from functools import partial

import numpy as np
import pytest
import torch
from torch._subclasses import FakeTensorMode
from torch.nn import functional
from torchvision.ops import deform_conv2d

from support.standin_restorers import cdavsr_checkpoint
from vsr_shootout.errors import ShootoutError
from vsr_shootout.media import encodings, motion
from vsr_shootout.restorers import meter, tensors
from vsr_shootout.restorers.cdavsr import upstream
from vsr_shootout.restorers.cdavsr.network import Network
from vsr_shootout.restorers.cdavsr.priors import Priors, nearest_pixels

WIDE = (120, 0, 24, 636)  # bf16 coordinates would go wrong from column 256 on


@pytest.fixture(scope="module")
def checkpoint(tmp_path_factory):
    return cdavsr_checkpoint(tmp_path_factory.mktemp("cdavsr"))


@pytest.fixture
def optimised(checkpoint):
    return {"type": "cdavsr", "variant": "optimised", "checkpoint": checkpoint, "compile": False}


@pytest.fixture
def official(checkpoint, cdavsr_repo):
    return {"type": "cdavsr", "variant": "official", "checkpoint": checkpoint, "repo": cdavsr_repo}


@pytest.fixture(params=["official", "optimised"])
def either(request):
    return request.getfixturevalue(request.param)


def loaded(network, checkpoint):
    network.load_state_dict(torch.load(checkpoint)["params"])
    return network.eval().requires_grad_(False)


def test_has_the_released_networks_size():
    weights = Network().state_dict()
    assert (len(weights), sum(tensor.numel() for tensor in weights.values())) == (179, 3_110_989)


@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float32, 1e-4), (torch.bfloat16, 0.2)])
def test_alignment_equals_torchvisions_deformable_convolution(checkpoint, dtype, tolerance):
    """The state is white noise, so samples that are a pixel off give a relative error above 1."""
    torch.manual_seed(0)
    alignment = loaded(Network(), checkpoint).deform_align
    state, features = torch.randn(1, 128, 7, 700), torch.randn(1, 64, 7, 700)
    vectors = torch.randint(-5, 6, (1, 2, 7, 700)) + 0.25
    rows = (torch.arange(7)[:, None] + vectors[0, 1]).round().long().clamp(0, 6)
    columns = (torch.arange(700) + vectors[0, 0]).round().long().clamp(0, 699)
    predicted = alignment.conv_offset(torch.cat([state[:, :, rows, columns], features, vectors], 1))
    offsets = 8 * predicted[:, :8].tanh() + vectors.flip(1).repeat(1, 4, 1, 1)
    expected = deform_conv2d(state, offsets, alignment.dcn.weight, mask=predicted[:, 8:].sigmoid())

    ours = alignment.to(dtype)(state.to(dtype), features.to(dtype), vectors, nearest_pixels(vectors))
    assert (ours - expected).norm() < tolerance * expected.norm()


def test_equals_upstreams_network_in_fp32(checkpoint, cdavsr_repo, footage):
    ours, theirs = loaded(Network(), checkpoint), loaded(upstream.network(cdavsr_repo), checkpoint)
    priors, state, hidden = Priors({"residual": "magnitude", "motion": "quarter_pel"}), None, None
    for frame in motion.read_coded(footage(4, WIDE)):
        inputs = priors(*map(torch.from_numpy, frame))
        expected, hidden = theirs(*(tensor.contiguous()[:, None] for tensor in inputs), hidden, return_hs=True)
        if state is None:
            picture, state = ours.intra(inputs.picture)
            continue
        for ignored in ("motion", "residual"):
            blind = inputs._replace(**{ignored: getattr(inputs, ignored) * 0})
            assert (ours.predicted(*blind, nearest_pixels(blind.motion), state)[0] - expected[0]).abs().max() > 5e-5
        picture, state = ours.predicted(*inputs, nearest_pixels(inputs.motion), state)
        assert (picture - expected[0]).abs().max() < 1e-5
    assert not list(cdavsr_repo.rglob(f"cdavsr_arch.{sys.implementation.cache_tag}.pyc"))


@pytest.mark.parametrize(("precision", "compiled"), [("bf16", False), ("bf16", True), ("fp32", True)])
def test_optimised_stays_close_to_official(run, footage, official, optimised, psnr, precision, compiled, request):
    if precision == "bf16":
        request.getfixturevalue("needs_bf16")
    source = footage(27, WIDE)
    theirs = run(source, official)
    ours = run(source, optimised | {"compile": compiled, "precision": "auto" if precision == "bf16" else precision})
    assert min(map(psnr, ours.frames, theirs.frames)) > 45
    assert ours.runtime["details"]["precision"] == precision
    assert (ours.runtime["compile_seconds"] > 0) == compiled
    assert theirs.runtime["revision"] and not ours.codes


def test_each_size_compiles_two_graphs_before_the_clock_starts(run, video, optimised, monkeypatch):
    events, start = [], meter.Meter.__enter__

    def backend(graph, inputs):
        events.append("graph")
        return graph

    monkeypatch.setattr(torch, "compile", partial(torch.compile, backend=backend))
    monkeypatch.setattr(meter.Meter, "__enter__", lambda self: events.append("clock") or start(self))
    fields = optimised | {"compile": True, "reencode_crf": 1}  # an option of its own, so as not to be loaded already
    seconds = [run(video(4, size), fields).runtime["compile_seconds"] for size in [(16, 24), (8, 16), (16, 24)]]
    assert events == ["graph", "graph", "clock"] * 2 + ["clock"]
    assert min(seconds[:2]) > 0 == seconds[2]


@pytest.mark.parametrize(("frames", "size"), [(1, (540, 8)), (2, (8, 636)), (31, (5, 7)), (32, (8, 8)), (101, (6, 4))])
def test_every_frame_comes_out_at_exactly_twice_the_size(run, video, either, frames, size):
    assert run(video(frames, size), either).frames.shape == (frames, size[0] * 2, size[1] * 2, 3)


def test_state_is_dropped_every_25_frames(run, video, either, checkpoint):
    result = run(video(26, (8, 16)), either | {"precision": "fp32"}, scale=4)
    network = loaded(Network(), checkpoint)
    for index, is_intra in [(0, True), (24, False), (25, True)]:
        alone = tensors.to_frames(network.intra(torch.from_numpy(result.inputs[index]).permute(2, 0, 1)[None] / 255)[0])
        assert (np.abs(alone[0].numpy().astype(int) - result.frames[index]).max() <= 1) == is_intra


def test_awkward_sources_keep_their_colours_and_geometry(run, either, awkward, tmp_path):
    path, shown = awkward
    weights = torch.load(either["checkpoint"])["params"]
    # Without the last layer, the network is its bilinear base.
    torch.save({"params": {k: v * (not k.startswith("upconv1")) for k, v in weights.items()}}, tmp_path / "flat.pth")
    result = run(path, either | {"checkpoint": "flat.pth", "reencode_crf": 1}, kind="source", delivery="native")
    expected = functional.interpolate(torch.from_numpy(shown).permute(2, 0, 1)[None] / 255, None, 2, "bilinear")
    difference = np.abs(result.frames[-1].astype(int) - tensors.to_frames(expected)[0].numpy())
    assert np.percentile(difference, 80) <= 3


def test_an_unfit_source_is_reencoded_with_a_note(run, video, optimised):
    result = run(video(6, encoding=encodings.DELIVERY), optimised, kind="source")
    assert (result.codes, len(result.frames)) == (["reencoded_input"], 6)


@pytest.mark.parametrize("scale", [3, 8])
def test_scales_that_it_cannot_serve(run, video, optimised, scale):
    with pytest.raises(ShootoutError, match=f"1, 2 and 4, not {scale}"):
        run(video(), optimised, scale=scale)


def test_checkpoints_load_strictly_after_removing_the_module_prefix(run, video, optimised, checkpoint, tmp_path):
    weights = {f"module.{name}": value for name, value in torch.load(checkpoint)["params"].items()}
    torch.save({"params": weights}, tmp_path / "parallel.pth")
    source = video()
    assert np.array_equal(run(source, optimised | {"checkpoint": "parallel.pth"}).frames, run(source, optimised).frames)
    del weights["module.conv_h.bias"]
    torch.save({"params": weights}, tmp_path / "short.pth")
    with pytest.raises(ShootoutError, match=r"short\.pth does not fit.*conv_h\.bias"):
        run(source, optimised | {"checkpoint": "short.pth"})


def test_a_missing_compiler_is_explained(run, video, optimised, monkeypatch):
    def backend(graph, inputs):
        raise FileNotFoundError("g++")

    monkeypatch.setattr(torch, "compile", partial(torch.compile, backend=backend))
    with pytest.raises(ShootoutError, match="set `compile: false`"):
        run(video(), optimised | {"compile": True, "reencode_crf": 2})


def test_the_network_stays_on_a_gpu_and_never_waits_for_it():
    """torch's fake CUDA tensors raise if one is left on the CPU, or if a value is read."""
    coded = motion.blank((21, 37))
    with FakeTensorMode(allow_non_fake_inputs=True), torch.no_grad():
        with torch.device("cuda:0"):
            network = Network()
        priors = Priors({"residual": "magnitude", "motion": "quarter_pel"})
        frame = [torch.from_numpy(array).to("cuda:0") for array in coded]
        _, state = network.intra(priors(*frame).picture)
        inputs = priors(*frame)
        picture, _ = network.predicted(*inputs, nearest_pixels(inputs.motion), state)
    assert (picture.shape, picture.device.type) == ((1, 3, 84, 148), "cuda")
