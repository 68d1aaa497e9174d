"""Algorithms for agents that pool resources."""
