"""Rendering the HTML."""

import json
from collections.abc import Iterator, Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from vsr_shootout import bootstrap
from vsr_shootout.site import paths
from vsr_shootout.site.findings import findings
from vsr_shootout.site.machines import circumstances, other_machines
from vsr_shootout.site.numbers import fixed, signed
from vsr_shootout.site.results import Results, heading
from vsr_shootout.site.text import Text
from vsr_shootout.site.verdict import outcome
from vsr_shootout.site.viewers import viewers_note


def render_pages(
    study: Sequence[Results], options: Mapping[str, Any], t: Text, **context: Any
) -> Iterator[tuple[str, str]]:
    """Names of pages, with their HTML. The page of a study's only dataset is its index."""

    def home(results: Results) -> str:
        return paths.INDEX if len(study) == 1 else paths.page("dataset", results.id)

    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(fixed=fixed, signed=signed, heading=heading, plain=_plain, private=context["private"])
    environment.globals.update(
        context,
        t=t,
        study=study,
        title=options["title"] or t("common.title"),
        language=options["language"],
        version=version("vsr-shootout"),
        paths=paths,
        bootstrap=bootstrap,
        home=home,
        can_vote=_can_vote,
        findings=findings,
        circumstances=circumstances,
        outcome=lambda results: outcome(results, t),
        viewers_note=lambda column, results: viewers_note(column, results, study, t),
        other_machines=lambda results: other_machines(results, options["compare_with"]),
    )
    if len(study) != 1:
        yield paths.INDEX, environment.get_template("overview.html").render(results=None)
    for results in study:
        yield home(results), environment.get_template("dataset.html").render(results=results)
        if results.clips:
            yield paths.page("viewer", results.id), environment.get_template("viewer.html").render(results=results)
        if _can_vote(results):
            yield paths.page("vote", results.id), environment.get_template("vote.html").render(results=results)


def _can_vote(results: Results) -> bool:
    return bool(results.clips) and len(results.methods) > 1


def _plain(value: Any) -> str:
    """An option or a part of a recipe, as one line."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
