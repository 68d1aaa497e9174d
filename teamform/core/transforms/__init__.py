"""Missions restated in simpler terms, each with a way back."""
