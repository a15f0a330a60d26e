"""Facts about metrics and weights, as data. Importing them loads no heavy library."""
