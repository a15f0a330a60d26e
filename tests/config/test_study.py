"""A mistake gets one message that names the key and the likely fix."""

import json
from pathlib import Path

import pytest

from support.project import REPO
from vsr_shootout.config.load import load_study
from vsr_shootout.config.study import Study
from vsr_shootout.errors import ShootoutError

STUDY = """\
datasets:
  udm10: {kind: ground_truth, path: data/GT}
methods:
  plain: {type: resize, filter: bicubic}
metrics: [psnr, ssim]
"""


def load(folder, content):
    file = folder / "study.yaml"
    file.write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_study(file)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("metrics:", "metrcs:", ["metrcs", "did you mean 'metrics'"]),
        ("datasets:", "Datasets:", ["did you mean 'datasets'"]),
        ("path:", "pth:", ["datasets.udm10.pth", "did you mean 'path'"]),
        (", path: data/GT", "", ["datasets.udm10.path", "required"]),
        ("kind: ground_truth, ", "", ["datasets.udm10", "`kind`", "ground_truth, source, rated"]),
        ("ground_truth", "groundtruth", ["datasets.udm10.kind", "did you mean 'ground_truth'"]),
        ("data/GT", "data/GT, lq: {cfr: 3}", ["datasets.udm10.lq.cfr", "did you mean 'crf'"]),
        ("data/GT", "data/GT, lq: null", ["datasets.udm10.lq", "plain needs the LQ"]),
        ("data/GT", "data/GT, align: 0", ["datasets.udm10.align", "found 0"]),
        ("data/GT", "data/GT, methods: [plian]", ["datasets.udm10.methods", "did you mean 'plain'"]),
        ("data/GT", "data\\GT", ["datasets.udm10.path", "write / in place of each backslash"]),
        ("type: resize", "type: Resize", ["methods.plain.type", "did you mean 'resize'"]),
        ("bicubic", "bicubik", ["methods.plain.filter", "did you mean 'bicubic'"]),
        ("ssim]", "ssmi]", ["metrics.1", "did you mean 'ssim'"]),
        ("ssim]", "{name: dover, rep: x}]", ["metrics.1.rep", "did you mean 'repo'"]),
        ("ssim]", "psnr]", ["'psnr' is listed twice"]),
        ("[psnr, ssim]", "psnr", ["metrics", "expected a list"]),
        ("ground_truth", "source", ["datasets.udm10", "no metric suits"]),
        ("udm10", "site", ["datasets.site", "choose another"]),
        ("metrics:", "decision: {metric: psrn, margin: 1}\nmetrics:", ["decision.metric", "did you mean 'psnr'"]),
        ("metrics:", "weights: {vgg: x}\nmetrics:", ["weights", "did you mean 'vgg16'"]),
        ("metrics:", "  plain: {type: resize}\nmetrics:", ["line 5", "'plain' appears twice"]),
        ("  plain", "\tplain", ["line 4", "not tabs"]),
        ("metrics:", "results:\nmetrics:", ["results", "has no value"]),
        ("methods:\n  plain: {type: resize, filter: bicubic}\n", "", ["`methods`"]),
    ],
)
def test_mistakes(tmp_path, old, new, words):
    with pytest.raises(ShootoutError) as refusal:
        load(tmp_path, STUDY.replace(old, new))
    (line,) = str(refusal.value).splitlines()
    assert all(word in line for word in ["study.yaml", *words]), line


@pytest.mark.parametrize(
    "saved",
    [
        STUDY.encode("utf-8-sig"),
        STUDY.encode("utf-16"),
        STUDY.replace("\n", "\r\n"),
        STUDY.replace("data/GT", "./data/GT/"),
    ],
)
def test_a_file_as_people_save_it_is_the_same_study(tmp_path, saved):
    assert load(tmp_path, saved) == load(tmp_path, STUDY)


def test_other_encodings_and_huge_files_are_refused(tmp_path):
    with pytest.raises(ShootoutError, match="Save it as UTF-8"):
        load(tmp_path, (STUDY + "# é\n").encode("latin-1"))
    with pytest.raises(ShootoutError, match="limit"):
        load(tmp_path, STUDY + "#" * 2**21)


def test_paths_start_at_the_study_or_at_home(tmp_path):
    study = load(tmp_path, STUDY + "results: ~/out\n")
    assert study.datasets["udm10"].path == tmp_path / "data/GT"
    assert study.results == Path.home() / "out"


def test_names_that_look_like_numbers_stay_as_written(tmp_path):
    study = load(tmp_path, STUDY.replace("plain", "007").replace("data/GT", "data/GT, exclude: [010, 1.10, no]"))
    assert list(study.methods) == ["007"]
    assert study.datasets["udm10"].exclude == ["010", "1.10", "no"]


@pytest.mark.parametrize("file", ["config.yaml", "template.yaml", "demo/demo.yaml"])
def test_the_shipped_studies_are_valid(file):
    assert load_study(REPO / "config" / file).methods


def test_the_stored_schema_is_current():
    stored = json.loads((REPO / "config/study.schema.json").read_text())
    assert stored == Study.model_json_schema(), "run: vsr-shootout schema > config/study.schema.json"
