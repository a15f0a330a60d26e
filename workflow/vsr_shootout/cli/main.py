"""The commands, gathered."""

import sys

import typer

from vsr_shootout.cli import analysis, compare, setup, workflow
from vsr_shootout.errors import ShootoutError

app = typer.Typer(
    help="Decide which video upscaler to ship, and defend the numbers.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
_PASS_ON = {"allow_extra_args": True, "ignore_unknown_options": True}

app.command(context_settings=_PASS_ON)(workflow.run)
app.command()(compare.compare)
app.command(context_settings=_PASS_ON)(workflow.demo)
app.command()(setup.init)
app.command()(setup.check)
app.command()(setup.weights)
app.command("list")(setup.list_catalog)
app.command()(setup.schema)
app.command("assert")(analysis.assert_verdict)
app.command()(analysis.agreement)
app.command()(analysis.challenge)


def main() -> None:
    try:
        app(prog_name="vsr-shootout")
    except ShootoutError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
