for metric in plan.metrics:

    rule:
        """One cell."""
        name:
            f"score_{metric}"
        input:
            session.inputs(dataset.cell("{clip}", "{method}", metric)),
        output:
            dataset.cell("{clip}", "{method}", metric),
        priority: session.priority
        threads: 0
        run:
            session.run(rule, output)


rule collect:
    """All cells of one clip."""
    input:
        session.inputs(dataset.scored("{clip}")),
    output:
        dataset.scored("{clip}"),
    threads: 0
    run:
        session.run(rule, output)
