"""A run does what has changed, and nothing else."""

import shutil
from itertools import product

import numpy as np
from PIL import Image

from support.project import command, function_metric, read_csv, write_panning_clip

CLIPS = [("one", "a"), ("one", "b"), ("two", "c")]


def cells(clips=CLIPS, methods=("nearest", "bicubic"), metrics=("error", "light")):
    return {(*clip, method, metric) for clip, method, metric in product(clips, methods, metrics)}


def assert_redoes(project, expected, *flags):
    """The dry run and the real one agree on exactly the expected cells."""
    assert project.dry_run(*flags).cells == expected
    run = project.run(*flags)
    assert run.cells == expected
    return run


def brighten(frame):
    Image.fromarray(np.minimum(np.asarray(Image.open(frame)), 250) + 5).save(frame)


def test_a_second_run_does_nothing_even_without_snakemakes_folder(finished):
    shutil.rmtree(finished.folder / ".snakemake")
    run = finished.run("--cores", "4", plain=True)
    assert not run.written
    assert "Nothing to be done" in run.text


def test_a_new_method_metric_and_clip_each_compute_only_their_own_cells(finished):
    finished.study["methods"]["lanczos"] = {"type": "resize", "filter": "lanczos"}
    assert_redoes(finished, cells(methods=["lanczos"]))
    methods = ["nearest", "bicubic", "lanczos"]

    finished.study["metrics"].append(function_metric("squared", options={"power": 2}))
    assert not assert_redoes(finished, cells(methods=methods, metrics=["squared"])).restored

    write_panning_clip(finished.folder / "data/one/new", seed=9)
    run = assert_redoes(finished, cells([("one", "new")], methods, ["error", "light", "squared"]))
    assert {clip for clip, _ in run.restored} == {"new"}
    assert not finished.run().written


def test_forcing_a_metric_recomputes_exactly_that_metric(finished):
    assert not assert_redoes(finished, cells(metrics=["error"]), "-R", "score_error").restored


def test_one_dataset_can_be_run_and_redone_alone(fresh):
    shutil.rmtree(fresh.folder / "data/one")
    assert_redoes(fresh, cells([("two", "c")]), "dataset_two")
    assert (fresh.results / "two/paired.csv").exists()
    assert fresh.run("dataset_two", "-F").cells == cells([("two", "c")])


def test_a_cell_is_a_target(fresh):
    assert fresh.run("results/two/scores/c/bicubic/error.json").cells == {("two", "c", "bicubic", "error")}


def test_a_deleted_cell_and_a_deleted_frame_are_made_again(finished):
    (finished.results / "one/scores/a/nearest/error.json").unlink()
    next((finished.results / "two/outputs/c/bicubic").glob("*.png")).unlink()
    run = assert_redoes(finished, {("one", "a", "nearest", "error"), *cells([("two", "c")], ["bicubic"])})
    assert run.restored == {("c", "bicubic")}


def test_a_deleted_manifest_is_made_again_and_its_cells_are_kept(finished):
    (finished.results / "one/manifest.json").unlink()
    dry = finished.dry_run()
    assert dry.cells == cells(CLIPS[:2])
    assert "still hold will be kept" in dry.text
    run = finished.run()
    assert "one/manifest.json" in run.written
    assert not run.cells


def test_a_frame_edited_in_place_redoes_its_clip(finished):
    brighten(finished.folder / "data/one/b/000002.png")
    assert_redoes(finished, cells([("one", "b")]))


def test_changed_options_redo_what_depends_on_them(finished):
    shutil.rmtree(finished.folder / ".snakemake")
    finished.study["methods"]["bicubic"]["filter"] = "lanczos"
    finished.study["metrics"][0]["options"] = {"power": 2}
    run = assert_redoes(finished, cells(methods=["bicubic"]) | cells(metrics=["error"]))
    assert {method for _, method in run.restored} == {"bicubic"}


def test_a_precomputed_output_depends_on_its_own_frames_and_not_on_the_lq(finished):
    for dataset, clip in CLIPS:
        shutil.copytree(finished.results / dataset / "outputs" / clip / "bicubic", finished.folder / "vendor" / clip)
    finished.study["methods"]["vendor"] = {"type": "precomputed", "path": "vendor/{clip}"}
    finished.run()

    brighten(next((finished.folder / "vendor/a").glob("*.png")))
    finished.study["datasets"]["two"]["lq"] = {"crf": 30}
    assert_redoes(finished, cells([("one", "a")], ["vendor"]) | cells([("two", "c")]))


def test_a_method_that_shortens_a_clip_redoes_that_clip_only(finished):
    finished.study["methods"]["short"] = command("--only b --drop 2")
    dry = finished.dry_run()
    assert dry.cells == cells(methods=["short"])
    assert "lower bound" in dry.text

    assert finished.run().cells == cells(methods=["short"]) | cells([("one", "b")])
    for dataset, clip, method, metric in cells(methods=["nearest", "bicubic", "short"]):
        frames = finished.record(f"{dataset}/scores/{clip}/{method}/{metric}.json")["frames"]
        assert frames == list(range(4 if clip == "b" else 6))
    assert ("b", "short", "warn") in {
        (row["clip"], row["method"], row["severity"]) for row in read_csv(finished.results / "one/issues.csv")
    }

    del finished.study["methods"]["short"]
    assert finished.run().cells == cells([("one", "b")])
    assert finished.record("one/scores/b/nearest/error.json")["frames"] == list(range(6))


def test_the_dag_is_built_again_only_if_the_gate_changes_what_is_due(finished):
    rebuilt = "Updating checkpoint dependencies"
    finished.study["methods"]["whole"] = command()
    finished.study["methods"]["bicubic"]["filter"] = "lanczos"
    assert rebuilt not in finished.run("--verbose").text
    finished.study["methods"]["short"] = command("--only b --drop 2")
    assert rebuilt in finished.run("--verbose").text


def test_a_new_method_rebuilds_only_its_own_assets(finished):
    finished.study["methods"]["lanczos"] = {"type": "resize", "filter": "lanczos"}
    assets = {path for path in finished.run().written if path.endswith("assets.json")}
    assert assets == {f"{dataset}/records/{clip}/lanczos/assets.json" for dataset, clip in CLIPS}


def test_the_graphs_can_be_drawn(fresh):
    assert fresh.run("--dag", plain=True).text.count('label = "score_error') == 6
    assert fresh.run("--rulegraph", plain=True).text.count('label = "score_error') == 1
    assert not fresh.results.exists()
