for method in plan.methods:

    rule:
        """Upscale one clip, or take a precomputed output as it is."""
        name:
            f"restore_{method}"
        input:
            session.inputs(dataset.restored("{clip}", method)),
        output:
            dataset.restored("{clip}", method),
        wildcard_constraints:
            dataset=session.dataset_pattern(rated=False),
        priority: 1
        threads: 0
        run:
            session.run(rule, output)


rule restore:
    """Take one video of a rated dataset as it is."""
    input:
        session.inputs(dataset.restored("{clip}", "{method}")),
    output:
        dataset.restored("{clip}", "{method}"),
    wildcard_constraints:
        dataset=session.dataset_pattern(rated=True),
    priority: 1
    threads: 0
    run:
        session.run(rule, output)
