"""The upscalers: one adapter each behind `contract`, run by `run`."""
