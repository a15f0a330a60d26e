# Used in place of all other rules when a profile sets the resource `shards`.


wildcard_constraints:
    target="all|dataset_[^/]+",


# On the submitting machine: nodes often have no network.
rule cluster_weights:
    output:
        touch(results.cluster_job("{target}", "weights")),
    localrule: True
    params:
        command=lambda wildcards: session.command("all_weights"),
    shell:
        "{params.command}"


rule shard:
    """Prepare, restore and score every n-th clip."""
    input:
        lambda wildcards: session.shard_inputs(wildcards),
    output:
        touch(results.cluster_job("{target}", "{shard}")),
    wildcard_constraints:
        shard=r"\d+-of-\d+",
    params:
        command=lambda wildcards: session.command(wildcards.target, wildcards.shard),
    shell:
        "{params.command}"


rule gather:
    """The gate over all clips, the tables and the site. It retries what failed in a shard."""
    input:
        lambda wildcards: session.gather_inputs(wildcards),
    output:
        touch(results.cluster_job("{target}", "gather")),
    params:
        command=lambda wildcards: session.command(wildcards.target),
    shell:
        "{params.command}"
