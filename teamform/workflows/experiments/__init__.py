"""Comparisons, campaigns and the history of runs."""
