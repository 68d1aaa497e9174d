"""Algorithms for agents that fill service slots."""
