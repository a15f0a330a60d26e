"""Resident workers, one lane per device, on which all of a study's work runs."""
