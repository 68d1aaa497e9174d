"""One thread's share of the search. Each neighbourhood has its own kind of worker."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any, Self

from teamform.core.api import Plan, Stop
from teamform.plugins.optimizers.lns.energy import Energy

SLICE = 5_000_000  # Work between looks at the stopping rule. A unit is about a nanosecond.
SECOND = 1e9  # Roughly, in units of work.
GRACE = 0.6 * SECOND


class Worker(ABC):
    """It holds a working plan, and the best that it has seen."""

    state: Any  # With `best`, `weights`, `settings`, and `scratch.work`.

    @property
    def work(self) -> int:
        return int(self.state.scratch["work"])

    @property
    def standing(self) -> list[float]:
        """Orders workers by their best plans."""
        return self.state.best.round(6).tolist()

    def steer(self, energy: Energy) -> None:
        self.state.weights[:] = energy.weights
        self.set(energy.settings)

    def set(self, settings: Mapping[str, float]) -> None:
        for name, value in settings.items():
            self.state.settings[name] = value

    def _run_pass(self, advance: Callable[[], bool], stop: Stop) -> None:
        """Run the slices of a pass. Half a plan is of little use, so it outlasts a time limit."""
        until = self.work + GRACE
        while not advance() and not stop.interrupted and not (stop() and self.work > until):
            pass

    @abstractmethod
    def build(self, plan: Plan, stop: Stop) -> None:
        """Work on from a valid plan, which may be empty, after adding what fits."""

    @abstractmethod
    def anneal(self, work: int) -> bool:
        """Search for about that long. Returns whether the level in hand has met its target."""

    @abstractmethod
    def resume(self, leader: Self) -> None:
        """Go on from a worker's best plan, which may be its own."""

    @abstractmethod
    def finish(self, stop: Stop) -> Plan:
        """Its best plan, with any task that can still be added."""
