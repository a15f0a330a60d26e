rule weights:
    """Find or fetch one weight file, check it, and note its hash."""
    input:
        session.inputs(results.weights("{name}")),
    output:
        results.weights("{name}"),
    priority: 3
    threads: 0
    run:
        session.run(rule, output)


rule prepare:
    """Align the ground truth and make the one shared LQ, or read a source clip."""
    input:
        session.inputs(dataset.prepared("{clip}")),
    output:
        dataset.prepared("{clip}"),
    priority: 2
    threads: 0
    run:
        session.run(rule, output)
