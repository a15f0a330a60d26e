"""Against the upstream checkout, on a tiny transformer and the full-size autoencoder."""

import os
import shutil
import threading

import numpy as np
import pytest
import torch
from torch.nn import functional

from support.standin_restorers import swiftvr_checkpoint
from vsr_shootout.errors import ShootoutError
from vsr_shootout.hardware import torch_device
from vsr_shootout.media.read import read_frames
from vsr_shootout.media.write import write_frames
from vsr_shootout.restorers import meter, tensors
from vsr_shootout.restorers import run as runner

VARIANTS = pytest.mark.parametrize("variant", ["official", "optimised"])


@pytest.fixture(scope="module")
def checkpoint(swiftvr_repo, tmp_path_factory):
    return swiftvr_checkpoint(swiftvr_repo, tmp_path_factory.mktemp("swiftvr"))


@pytest.fixture
def swiftvr(swiftvr_repo, checkpoint):
    common = {"type": "swiftvr", "repo": swiftvr_repo, "checkpoint": checkpoint, "compile": False, "precision": "fp32"}
    return lambda variant, **fields: common | {"variant": variant} | fields


@pytest.fixture
def transparent(checkpoint, monkeypatch):
    """Makes the autoencoder hand its input on, so that the right output is known: the bilinear enlargement."""
    from swiftvr.streaming import StreamingTAE

    def encode(self, pictures, spec):
        self.pictures = pictures
        return pictures.new_zeros(1, -(-pictures.shape[1] // 4), 48, *(n // 16 for n in pictures.shape[3:]))

    monkeypatch.setattr(StreamingTAE, "encode_chunk_fixed", encode)
    monkeypatch.setattr(StreamingTAE, "decode_chunk_fixed", lambda self, latents, spec: self.pictures)


def enlarged(frames, scale=2):
    pictures = torch.from_numpy(frames).permute(0, 3, 1, 2) / 255
    return tensors.to_frames(functional.interpolate(pictures, None, scale, "bilinear")).numpy().astype(int)


@pytest.mark.parametrize(
    ("clip_len", "overlap", "precision"),
    [(4, 0, "bf16"), (4, 0, "fp32"), (4, 1, "fp32"), (8, 0, "fp32"), (24, 0, "fp32"), (24, 0, "bf16")],
)
def test_both_variants_equal_the_untouched_restore_video(
    run, footage, swiftvr, checkpoint, tmp_path, clip_len, overlap, precision, request
):
    from swiftvr import SwiftVRPipeline

    if precision == "bf16":
        request.getfixturevalue("needs_bf16")

    source = footage(21, (100, 300, 32, 48))
    write_frames(tmp_path / "frames", read_frames(source))
    SwiftVRPipeline.from_pretrained(checkpoint).to(torch_device(), precision, attention_backend="sdpa").restore_video(
        tmp_path / "frames", tmp_path / "expected", upscale=2, clip_len=clip_len, dit_overlap=overlap, png_save=True
    )
    expected = np.stack(list(read_frames(tmp_path / "expected"))).astype(int)
    assert np.abs(np.diff(expected, axis=0)).max() > 10

    options = {"clip_len": clip_len, "overlap": overlap, "precision": precision}
    assert np.array_equal(run(source, swiftvr("official", **options)).frames, expected)
    assert np.abs(run(source, swiftvr("optimised", **options)).frames - expected).max() <= 1


@VARIANTS
@pytest.mark.parametrize(("frames", "size"), [(1, (540, 8)), (2, (7, 636)), (31, (5, 7))])
def test_real_networks_give_exactly_twice_the_size(run, video, swiftvr, variant, frames, size):
    assert run(video(frames, size), swiftvr(variant)).frames.shape[1:] == (size[0] * 2, size[1] * 2, 3)


@VARIANTS
@pytest.mark.parametrize(("frames", "scale"), [(1, 2), (6, 3), (8, 1), (31, 2), (32, 4), (101, 2)])
def test_every_row_and_frame_is_in_its_place(run, video, swiftvr, transparent, variant, frames, scale):
    result = run(video(frames, (21, 37)), swiftvr(variant), scale=scale)
    kept = frames if variant == "optimised" else frames - (frames - 1) % 4
    assert np.abs(result.frames - enlarged(result.inputs[:kept], scale)).max() <= 1
    assert result.codes == ["upstream_drops_tail"] * (kept < frames)
    assert all(result.runtime[f"{part}_seconds"] > 0 for part in ("decode", "device", "encode"))


@VARIANTS
@pytest.mark.parametrize("delivery", ["shared", "native"])
def test_awkward_sources_keep_their_colours_and_geometry(run, swiftvr, transparent, awkward, variant, delivery):
    path, shown = awkward
    result = run(path, swiftvr(variant), kind="source", delivery=delivery)
    assert np.percentile(np.abs(result.frames - enlarged(shown[None])), 80) <= 3
    assert (b"x265" in result.path.read_bytes()) == (variant == "official" and delivery == "native")


@pytest.fixture
def memory_for(checkpoint, transparent, monkeypatch):
    """Makes the transformer run out of memory on more latent frames than this."""
    from swiftvr.streaming import dit

    def limit(latents, error=torch.OutOfMemoryError):
        def forward(transformer, chunk, *_, **__):
            if chunk.shape[2] > latents:
                threading.Event().wait(0.2)  # time for upstream's queues to fill, which is when it hangs
                raise error("injected")
            return chunk

        monkeypatch.setattr(dit, "_dit_forward_chunk", forward)

    return limit


@VARIANTS
@pytest.mark.timeout(120)
def test_out_of_memory_steps_down_and_ends(run, video, swiftvr, memory_for, variant):
    source, fields = video(201, (16, 16)), swiftvr(variant, clip_len=24)
    memory_for(5)
    result = run(source, fields)
    assert (result.runtime["details"]["clip_len"], result.codes) == (16, ["clip_len_lowered"])
    assert np.abs(result.frames - enlarged(result.inputs)).max() <= 1

    memory_for(0)
    with pytest.raises(ShootoutError, match="even at clip_len 4"):
        run(source, fields)
    memory_for(0, ValueError)
    with pytest.raises((ValueError, RuntimeError), match="injected"):
        run(source, fields)
    assert not {thread.name for thread in threading.enumerate()} & {"reader", "h2d", "gpu", "writer"}


def test_optimised_holds_each_weight_once_in_bf16(run, video, swiftvr, swiftvr_repo):
    def weights(variant):
        run(video(1), swiftvr(variant, precision="bf16"))
        (loaded,) = runner._model.values()
        return list(loaded.restorer.pipeline.transformer.blocks.parameters())

    official, optimised = weights("official"), weights("optimised")
    # Per block, five duplicate projections and the two of the prompt; 24 x 24 with a bias each.
    assert sum(map(torch.numel, official)) - sum(map(torch.numel, optimised)) == 2 * 7 * 24 * 25
    assert {weight.dtype for weight in optimised} == {torch.bfloat16}
    assert not list((swiftvr_repo / "swiftvr").rglob("__pycache__"))


def test_all_30_blocks_run_compiled_at_five_sizes(
    run, video, swiftvr, swiftvr_repo, transparent, tmp_path, monkeypatch
):
    events, compile_function, start = [], torch.compile, meter.Meter.__enter__

    def backend(graph, inputs):
        events.append("graph")
        return lambda *arguments: events.append("block") or graph(*arguments)

    monkeypatch.setattr(
        torch, "compile", lambda block, **kw: compile_function(block, **kw | {"backend": backend, "mode": None})
    )
    monkeypatch.setattr(meter.Meter, "__enter__", lambda self: events.append("clock") or start(self))
    deep = swiftvr_checkpoint(swiftvr_repo, tmp_path / "deep", num_layers=30)
    for index, width in enumerate([48, 64, 80, 96, 112, 48]):
        events.clear()
        result = run(video(21, (48, width)), swiftvr("optimised", checkpoint=deep, compile=True))
        assert events.count("graph") == (4 if index < 5 else 0)
        assert (result.runtime["compile_seconds"] > 0) == (index < 5)
        assert events[events.index("clock") + 1 :] == ["block"] * 30 * 5  # five chunks


def test_compiling_leaves_the_pixels_alone(run, video, swiftvr):
    source = video(13, (48, 48))
    eager, compiled = (run(source, swiftvr("optimised", compile=on)) for on in (False, True))
    assert np.abs(eager.frames.astype(int) - compiled.frames).max() <= 1


@VARIANTS
@pytest.mark.parametrize("damaged", ["reae.safetensors", "transformer/diffusion_pytorch_model.safetensors"])
def test_a_damaged_checkpoint_is_named(run, video, swiftvr, checkpoint, tmp_path, variant, damaged):
    copy = shutil.copytree(checkpoint, tmp_path / "copy", copy_function=os.symlink)
    (copy / damaged).unlink()
    (copy / damaged).write_text("version 1 of a pointer to a large file")
    with pytest.raises(ShootoutError, match="copy is incomplete or damaged"):
        run(video(), swiftvr(variant, checkpoint=copy))
