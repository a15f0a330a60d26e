rule inspect:
    """Decode one output, and compare it with its clip."""
    input:
        session.inputs(dataset.inspected("{clip}", "{method}")),
    output:
        dataset.inspected("{clip}", "{method}"),
    priority: 1
    threads: 0
    run:
        session.run(rule, output)


# The session makes this a checkpoint if the new manifest changes which cells are due.
rule gate:
    """Gather a dataset's findings, and freeze the frames that every method is scored on."""
    input:
        session.inputs(plan.manifest(dataset)),
    output:
        plan.manifest(dataset),
    priority: 1
    threads: 0
    run:
        session.run(rule, output)
