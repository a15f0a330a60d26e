"""Snakemake without our shortcuts is the oracle for Snakemake with them."""

import os
import re
import subprocess
import sys

import pytest

from support.project import REPO, function_metric

SCRIPT = """
import sys
import snakemake.cli
from vsr_shootout.running import shortcuts

if sys.argv.pop(1) == "without":
    shortcuts.take = lambda *_: None
else:
    expand = shortcuts._StepRule.expand_input
    shortcuts._StepRule.expand_input = lambda *a, **k: print("shortcut", file=sys.stderr) or expand(*a, **k)
snakemake.cli.main()
"""


def planned_jobs(project, side, flags):
    """Each job's lines. Ids, and the order of the files in a reason, differ from run to run."""
    project.save()
    arguments = [side, "--configfile", project.file, "--snakefile", REPO / "Snakefile", "-n", *flags]
    environment = {**os.environ, "PYTHONHASHSEED": "0"}
    command = [sys.executable, "-c", SCRIPT, *arguments]
    run = subprocess.run(command, cwd=project.folder, env=environment, capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stderr
    assert ("shortcut" in run.stderr.splitlines()) == (side == "with")
    jobs = re.findall(r"^rule .+\n(?: +.+\n)+", run.stdout, re.MULTILINE)
    return sorted(sorted(re.split(r"[\s,;]+", re.sub(r"jobid: \d+|priority: -\d+", "", job))) for job in jobs)


@pytest.mark.parametrize(
    "flags", [["-R", "score_error"], ["-F", "--set-resources", "score_light:mem_mb=ord(wildcards.clip)"]], ids=" ".join
)
def test_the_plan_is_the_same(finished, flags):
    finished.study["methods"]["lanczos"] = {"type": "resize", "filter": "lanczos"}
    finished.study["metrics"].append(function_metric("squared", options={"power": 2}))
    expected = planned_jobs(finished, "without", flags)
    assert len(expected) > 30
    assert planned_jobs(finished, "with", flags) == expected
