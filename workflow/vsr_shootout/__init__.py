"""Decide which video upscaler to ship, and defend the numbers."""
