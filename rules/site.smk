rule clip_assets:
    """The viewer's pictures of the reference and the input."""
    input:
        session.inputs(dataset.clip_assets("{clip}")),
    output:
        dataset.clip_assets("{clip}"),
    threads: 0
    run:
        session.run(rule, output)


rule output_assets:
    """The viewer's pictures of one output."""
    input:
        session.inputs(dataset.output_assets("{clip}", "{method}")),
    output:
        dataset.output_assets("{clip}", "{method}"),
    threads: 0
    run:
        session.run(rule, output)


rule site:
    """The pages."""
    input:
        session.inputs(results.site_record),
    output:
        results.site_record,
    threads: 0
    run:
        session.run(rule, output)
