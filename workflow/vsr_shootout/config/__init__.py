"""The study file, typed."""
