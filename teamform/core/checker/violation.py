"""A broken rule."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Violation:
    rule: str
    message: str
    task: str | None = None
    agent: str | None = None
