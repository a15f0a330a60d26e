# `snakemake --profile profiles/gpu8` runs config/config.yaml. `--configfile` names any other study.

from vsr_shootout.running.entry import open_session

session = open_session(workflow, config)
plan = session.plan
results = plan.layout
dataset = results.dataset("{dataset}")


wildcard_constraints:
    dataset="[A-Za-z0-9][^/]*",
    clip="[^/]+",
    method="[^/]+",


rule all:
    input:
        lambda wildcards: session.targets(),


include: "rules/targets.smk"
include: "rules/prepare.smk"
include: "rules/restore.smk"
include: "rules/integrity.smk"
include: "rules/score.smk"
include: "rules/statistics.smk"
include: "rules/site.smk"
include: "rules/cluster.smk"


onstart:
    session.start()


onsuccess:
    session.finish()


onerror:
    session.finish()
