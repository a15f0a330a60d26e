"""The metrics: one driver each behind `contract`, run by `engine`."""
