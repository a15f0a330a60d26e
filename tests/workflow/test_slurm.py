"""Shards give the cells of a local run. `make slurm-test` runs the part that starts a real one-node SLURM."""

import os
import shutil
import socket
import subprocess
import time

import pytest

from support.project import REPO

CONFIGURATION = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmctldPort=16817
SlurmdPort=16818
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SlurmdParameters=config_overrides
GresTypes=gpu
NodeName={host} NodeAddr=127.0.0.1 CPUs=16 RealMemory=128000 Gres=gpu:2 State=UNKNOWN
PartitionName=main Nodes=ALL Default=YES MaxTime=INFINITE State=UP
"""


def assert_same_results(project, local):
    for dataset in ("one", "two"):
        for table in ("results_raw.csv", "paired.csv"):
            assert (project.results / dataset / table).read_bytes() == (local.results / dataset / table).read_bytes()


def test_shards_cover_the_study_once_and_a_later_run_only_gathers(fresh, finished):
    shards = [fresh.start("--config", f"shard={number}-of-2") for number in range(2)]
    for shard in shards:
        text, _ = shard.communicate()
        assert shard.returncode == 0, text
    gathered = fresh.run()
    assert not gathered.cells
    assert not gathered.restored
    assert_same_results(fresh, finished)


@pytest.fixture
def slurm(tmp_path):
    """Two stand-in GPUs on one node, on the loopback address."""
    if not all(map(shutil.which, ["munged", "slurmctld", "slurmd"])) or os.geteuid():
        pytest.fail("needs root, and Debian's slurmctld, slurmd, slurm-client and munge")
    folder = tmp_path / "slurm"
    folder.mkdir()
    (folder / "slurm.conf").write_text(CONFIGURATION.format(host=socket.gethostname().split(".")[0], folder=folder))
    (folder / "gres.conf").write_text("Name=gpu File=/dev/zero\nName=gpu File=/dev/full\n")
    (folder / "munge.key").write_bytes(os.urandom(128))
    # The job-step plugin clears SLURM's variables before it calls srun, which must still find this cluster.
    (folder / "srun").write_text(f'#!/bin/sh\nSLURM_CONF={folder}/slurm.conf exec {shutil.which("srun")} "$@"\n')
    (folder / "srun").chmod(0o755)
    variables = {"SLURM_CONF": str(folder / "slurm.conf"), "PATH": f"{folder}:{os.environ['PATH']}"}
    environment = {**os.environ, **variables}
    munge = [
        f"--{name}={folder}/munge.{name.partition('-')[0]}" for name in ("socket", "key-file", "pid-file", "seed-file")
    ]
    daemons = []
    try:
        for command in (["munged", "--foreground", "--force", *munge], ["slurmctld", "-D"], ["slurmd", "-D"]):
            daemons.append(subprocess.Popen(command, env=environment))
            time.sleep(2)
        yield variables
    finally:
        for daemon in reversed(daemons):
            daemon.terminate()
            daemon.wait()


@pytest.mark.slurm
def test_a_real_slurm_gives_the_cells_of_a_local_run(slurm, fresh, finished):
    fresh.environment |= slurm
    flags = ["--profile", str(REPO / "profiles/slurm"), "--slurm-no-account", "--slurm-status-command", "squeue"]
    flags += ["--slurm-init-seconds-before-status-checks", "2"]
    assert len(fresh.run(*flags, plain=True).cells) == 12
    assert_same_results(fresh, finished)
    for number in range(2):
        timeline = (fresh.results / f"_logs/{number}-of-2.timeline.jsonl").read_text()
        assert '"gpu": null' not in timeline
        assert "score_clip" in timeline

    assert not fresh.run(*flags).written
    assert {metric for *_, metric in fresh.run(*flags, "-R", "score_light").cells} == {"light"}
