rule inputs:
    """Only the LQ files, to hand to whoever makes precomputed outputs."""
    input:
        lambda wildcards: session.prepared(),


rule all_weights:
    input:
        [step.output for step in session.graph.weights.values()],


for name in plan.datasets:

    rule:
        name:
            f"dataset_{name}"
        input:
            lambda wildcards, name=name: session.targets(name),
