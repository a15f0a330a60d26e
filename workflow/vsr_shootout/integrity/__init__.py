"""Checks before any scoring: each output against its clip, then each dataset as a whole."""
