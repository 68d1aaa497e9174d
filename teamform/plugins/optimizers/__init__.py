"""Optimizers, which improve or bound any plan."""
