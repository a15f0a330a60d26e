for metric in plan.metrics:

    rule:
        """One cell."""
        name:
            f"score_{metric}"
        input:
            session.inputs(dataset.cell("{clip}", "{method}", metric)),
        output:
            dataset.cell("{clip}", "{method}", metric),
        threads: 0
        priority: session.priority
        run:
            session.run(rule, output)
