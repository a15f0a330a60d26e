"""The commands of `cli.analysis`, run in this process."""

import typer
from typer.testing import CliRunner

from vsr_shootout.cli import analysis

_app = typer.Typer()
_app.command()(analysis.agreement)
_app.command()(analysis.challenge)
_app.command("assert")(analysis.assert_verdict)


def run(*arguments):
    """The result, with `exit_code` and `output`. A ShootoutError is raised."""
    return CliRunner().invoke(_app, [str(argument) for argument in arguments], catch_exceptions=False)
