"""Evolving teams, and sizing construction tasks with them."""
