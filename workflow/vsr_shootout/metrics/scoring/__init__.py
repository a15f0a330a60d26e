"""The parts of `metrics.engine`."""
