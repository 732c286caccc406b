"""Metrics and calibration. Nothing here imports torch."""
