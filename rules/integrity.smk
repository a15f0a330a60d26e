rule inspect:
    """Decode one output, and compare it with its clip."""
    input:
        session.inputs(dataset.inspected("{clip}", "{method}")),
    output:
        dataset.inspected("{clip}", "{method}"),
    threads: 0
    priority: 1
    run:
        session.run(rule, output)


checkpoint gate:
    """Gather a dataset's findings, and freeze the frames that every method is scored on."""
    input:
        session.inputs(plan.manifest(dataset)),
    output:
        plan.manifest(dataset),
    threads: 0
    priority: 1
    run:
        session.run(rule, output)
