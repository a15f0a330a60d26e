"""Clearing what an earlier study left in the site: a removed clip or method must not be published."""

from collections.abc import Collection, Sequence
from pathlib import Path

from vsr_shootout import atomic
from vsr_shootout.site import paths
from vsr_shootout.site.results import Results


def remove_leftovers(site: Path, study: Sequence[Results], pages: Collection[str]) -> None:
    """The pictures of a left-out clip stay, so that the next run redoes only what failed."""
    for page in [*site.glob("dataset-*.html"), *site.glob("viewer-*.html"), *site.glob("vote-*.html")]:
        if page.name not in pages:
            atomic.remove(page)
    _keep_only(site / paths.MEDIA, {results.id for results in study})
    for results in study:
        clips = results.manifest["clips"]
        _keep_only(site / paths.MEDIA / results.id, {clip["id"] for clip in clips})
        for clip in clips:
            methods = {*clip["outputs"], *(method["id"] for method in results.manifest["methods"])}
            outputs = {paths.output_folder(clip["id"], method) for method in methods}
            folder = site / paths.clip_media(results.id, clip["id"])
            _keep_only(folder, {paths.INPUT, paths.REFERENCE, paths.THUMBNAIL, *outputs})


def _keep_only(folder: Path, names: Collection[str]) -> None:
    for entry in list(folder.glob("*")):
        if entry.name not in names:
            atomic.remove(entry)
