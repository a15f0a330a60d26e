"""Decide which video upscaler to ship, and defend the numbers. The Python interface is `vsr_shootout.api`."""
