"""The study's `metrics` section, and the catalog behind it."""

import importlib.util
import json
from pathlib import Path

import pytest
from pydantic import ValidationError

from support.scoring import entry
from support.standin_weights import PYIQA
from vsr_shootout.catalog.metrics import METRICS, direction
from vsr_shootout.catalog.pyiqa_metrics import pyiqa_metrics
from vsr_shootout.catalog.weights import WEIGHTS

OWN = {"name": "own", "type": "function", "function": "code/own.py:sharpness", "higher_is_better": False}


@pytest.mark.parametrize("name", METRICS)
def test_every_built_in_metric_names_a_driver_and_known_weights(name):
    spec = entry(name).spec()
    assert json.loads(json.dumps(spec)) == spec
    assert importlib.util.find_spec(spec["loader"].partition(":")[0])
    assert set(spec["weights"]) <= set(WEIGHTS)


@pytest.mark.parametrize("name", PYIQA)
def test_our_facts_agree_with_pyiqas(name):
    assert (METRICS[name].higher_is_better, METRICS[name].needs_reference) == pyiqa_metrics()[PYIQA[name][0]]


@pytest.mark.parametrize(
    ("written", "kinds"),
    [
        ("psnr", ["ground_truth", "rated"]),
        ("tof", ["ground_truth", "rated"]),
        ("topiq_fr", ["ground_truth", "rated"]),
        ("qalign", ["ground_truth", "source", "rated"]),
        ("dover", ["ground_truth", "source", "rated"]),
        ("dslpips", ["source"]),
        ({"name": "x", "type": "downscaled", "metric": "flicker"}, ["source"]),
        ({**OWN, "reference": False}, ["ground_truth", "source", "rated"]),
    ],
)
def test_a_metric_suits_the_kinds_that_have_what_it_needs(written, kinds):
    assert list(filter(entry(written).suits, ["ground_truth", "source", "rated"])) == kinds


def test_paths_start_at_the_studys_folder_and_are_needed():
    wrapped = entry({"name": "x", "type": "downscaled", "metric": {**OWN, "python": "env/python"}})
    assert [need.path for need in wrapped.needs()] == [Path("/study/code/own.py")]
    assert wrapped.spec()["python"] == "/study/env/python"
    assert [need.path for need in entry("dover").needs()] == [None]
    assert [need.path for need in entry({"name": "dover", "repo": "D"}).needs()] == [Path("/study/D/dover.yml")]


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ("psnr-y", "did you mean 'psnr_y'"),
        ("LPIPS", "did you mean 'lpips'"),
        ("topiq-nr", "did you mean 'topiq_nr'"),
        ("fid", "unknown metric"),
        ({"repo": "x"}, "a mapping with `name`"),
        ({"name": "x", "function": "a.py:f"}, "needs a `type`"),
        ({"name": "x", "type": "pyiqa", "metric": "qalgin"}, "did you mean 'qalign'"),
        ({"name": "x", "type": "downscaled", "metric": "niqe"}, "name a full-reference metric"),
        ({"name": "lpips", "precision": "bfloat16"}, "'float16'"),
        ({"name": "psnr", "precision": "float16"}, "remove that key"),
        ({**OWN, "function": "own.py"}, "file.py:name"),
    ],
)
def test_a_mistake_gets_one_message_with_the_fix(written, message):
    with pytest.raises(ValidationError) as raised:
        entry(written)
    (error,) = raised.value.errors()
    assert message in error["msg"]


def test_a_chosen_precision_reaches_the_driver_beside_its_own_options():
    assert entry({"name": "lpips", "precision": "tf32"}).spec()["options"] == {"net": "alex", "precision": "tf32"}
    assert entry("lpips").spec()["options"] == {"net": "alex"}


def test_directions_are_known_under_other_spellings():
    assert all(direction(name) is True for name in ("PSNR-Y", "clipiqa+", "dover_technical", "VMAF NEG", "qalign"))
    assert all(direction(name) is False for name in ("lpips-alex", "NIQE", "tOF", "brisque"))
    assert direction("mystery") is None
