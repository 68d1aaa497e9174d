"""Brings a mission to an algorithm in a form that it can plan, and the plan back."""
