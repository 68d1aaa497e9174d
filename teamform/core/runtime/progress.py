"""How long work tells its caller where it is."""

from typing import Protocol


class Progress(Protocol):
    def __call__(self, step: str, done: float = 0, total: float | None = None) -> None:
        """Called as `step` advances: `done` of `total`, when the total is known."""


def silent(step: str, done: float = 0, total: float | None = None) -> None:
    """The default: tell nobody."""
