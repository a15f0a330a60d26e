rule summarise:
    """The tables of one dataset."""
    input:
        session.inputs(dataset.summary),
    output:
        dataset.summary,
    threads: 0
    run:
        session.run(rule, output)


rule agreement:
    """How well each metric follows the viewers."""
    input:
        session.inputs(dataset.agreement),
    output:
        dataset.agreement,
    threads: 0
    run:
        session.run(rule, output)


rule challenge:
    """The combined score of the public and private test sets."""
    input:
        session.inputs(results.challenge),
    output:
        results.challenge,
    threads: 0
    run:
        session.run(rule, output)
