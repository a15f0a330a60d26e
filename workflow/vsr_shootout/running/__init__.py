"""Between Snakemake and the plan: what the Snakefile and the rules call."""
