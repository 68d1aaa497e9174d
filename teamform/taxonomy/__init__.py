"""Attributes, uncertain criteria, COBWEB and the influence diagram."""
