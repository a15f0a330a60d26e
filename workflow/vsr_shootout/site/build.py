"""The step that writes the pages, from the records of the steps before it."""

from collections.abc import Iterable, Iterator
from importlib.metadata import distribution
from itertools import chain
from pathlib import Path
from typing import Any

from vsr_shootout import atomic
from vsr_shootout.layout import Layout
from vsr_shootout.records import store
from vsr_shootout.records.specs import DatasetSpec
from vsr_shootout.site import paths
from vsr_shootout.site.downloads import downloads
from vsr_shootout.site.leftovers import remove_leftovers
from vsr_shootout.site.pages import render_pages
from vsr_shootout.site.palette import looks
from vsr_shootout.site.private_paths import PathFilter
from vsr_shootout.site.results import Results
from vsr_shootout.site.scripts import dataset_scripts, script
from vsr_shootout.site.text import Text

# BokehJS draws the charts. It is taken from the installed package, which is never imported.
_BOKEH_FILES = {
    "bokeh.min.js": "bokeh/server/static/js/bokeh.min.js",
    "bokeh-api.min.js": "bokeh/server/static/js/bokeh-api.min.js",
    "bokeh-licence.txt": "bokeh/LICENSE.txt",
}


def build_site(
    results: str, datasets: list[DatasetSpec], options: dict[str, Any], with_agreement: list[str]
) -> dict[str, Any]:
    """Write everything but the pictures anew. `files` are relative to the site."""
    root = Path(results)
    site = Layout(root).site
    t = Text(options["language"])
    study = [Results.read(dataset, dataset["id"] in with_agreement) for dataset in datasets]
    private = PathFilter(root, [datasets, [each.manifest["methods"] for each in study]])
    method_looks = looks(method for each in study for method in each.methods)
    challenge = _challenge(root, study)
    combined = Layout(root).challenge.with_suffix(".csv") if challenge else None
    offered = {each.id: downloads(each, private, t, combined) for each in study}
    pages = dict(
        render_pages(study, options, t, looks=method_looks, private=private, downloads=offered, challenge=challenge)
    )

    copies = ((f"{paths.DOWNLOADS}/{id_}/{name}", data) for id_, own in offered.items() for name, data in own.items())
    _write_folder(site, paths.DOWNLOADS, copies)
    _write_folder(site, paths.DATA, chain.from_iterable(dataset_scripts(each, method_looks) for each in study))
    _write_folder(site, paths.STATIC, _static_files(t))
    for name, html in pages.items():
        atomic.write_text(site / name, html)
    remove_leftovers(site, study, pages)
    return {"files": [*pages, paths.DOWNLOADS, paths.DATA, paths.STATIC]}


def _challenge(root: Path, study: list[Results]) -> list[dict[str, Any]]:
    """The combined scores, if this study has both test sets; the file may be an earlier study's."""
    splits = {each.manifest["options"].get("split") for each in study}
    combined = Layout(root).challenge
    return store.read(combined)["rows"] if {"public", "private"} <= splits and combined.exists() else []


def _static_files(t: Text) -> Iterator[tuple[str, bytes]]:
    bokeh = distribution("bokeh")
    sources = {path.name: path for path in (Path(__file__).parent / "static").iterdir()}
    sources |= {name: Path(str(bokeh.locate_file(place))) for name, place in _BOKEH_FILES.items()}
    for name, source in sources.items():
        yield f"{paths.STATIC}/{name}", source.read_bytes()
    yield f"{paths.STATIC}/strings.js", script("const STRINGS", t.strings)


def _write_folder(site: Path, folder: str, files: Iterable[tuple[str, bytes]]) -> None:
    """Replace `folder` by `files`, whose paths are relative to the site."""
    with atomic.replacing(site / folder) as partial:
        partial.mkdir()
        for path, data in files:
            target = partial / Path(path).relative_to(folder)
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(data)
