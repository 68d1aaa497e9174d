"""The plugin contract: the descriptors, what a run is given, and what it returns.

A plugin module implements `teamform_register` and returns descriptors. Importing it must be cheap,
because every command does: name the code as "module:function", and it is imported only to run.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import pluggy

from teamform.core.model.features import Feature
from teamform.core.model.mission import Mission
from teamform.core.model.objective import Score
from teamform.core.model.plan import NOTHING, Coalition, Plan
from teamform.core.runtime.options import Option
from teamform.core.runtime.stopping import Stop

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

hookspec = pluggy.HookspecMarker("teamform")
hookimpl = pluggy.HookimplMarker("teamform")


@hookspec
def teamform_register() -> Iterable["Plugin"]:
    """Return the algorithms, team-size methods and optimizers that this module brings.

    Called once in each process. A module that raises, or a descriptor whose name is taken, is
    reported by `teamform plugins list` and disables nothing else.
    """
    raise NotImplementedError


@dataclass(frozen=True, kw_only=True)
class Plugin:
    """What the three kinds of descriptor have in common."""

    kind: ClassVar[str]
    name: str  # Lower-case letters, digits, hyphens and underscores.
    summary: str  # One sentence that helps a reader choose.
    run: str | Callable[..., Any]  # The function, or "module:function". Options are its keywords.
    reference: str = ""  # The work that it is after.
    code: str | None = None  # Its label in the literature, such as A3.
    version: str = "1"
    attributes: Mapping[str, str] = NOTHING  # Its row of the taxonomy.
    options: Sequence[Option] = ()

    def load(self) -> Callable[..., Any]:
        return resolve_name(self.run) if isinstance(self.run, str) else self.run


@dataclass(frozen=True)
class Guarantee:
    """A promise about utility, which the conformance suite holds to brute force.

    `floor(mission, optimum)` is the least utility that default options earn on a mission that
    the algorithm plans natively, or None where the promise does not apply.
    """

    statement: str
    floor: Callable[[Mission, float], float | None]


@dataclass(frozen=True, kw_only=True)
class Algorithm(Plugin):
    """A coalition formation algorithm: `run(run: Run, **options) -> Outcome`.

    It is given only missions whose rules are all among its `features`; the dispatcher bridges
    the rest where it can. It seeks the most utility, net of costs: other objectives and required
    tasks reach it as utilities. Every plan that it returns goes to the checker.
    """

    kind: ClassVar[str] = "algorithm"
    features: frozenset[Feature]
    guarantee: Guarantee | None = None
    # Given a mission and the settings, why it is too large, or None. It must answer at once.
    declines: Callable[[Mission, Mapping[str, Any]], str | None] | None = None


@dataclass(frozen=True, kw_only=True)
class Optimizer(Plugin):
    """Improves or bounds any plan: `run(run: OptimizerRun, **options) -> Improvement`.

    It is given only missions whose features are all among its own, and honours the objective and
    required tasks itself. `share` weighs its claim on the time for a mission: optimizers run in
    order of falling share, and one with a share of 0 is not imported.
    """

    kind: ClassVar[str] = "optimizer"
    features: frozenset[Feature]
    share: Callable[[Mission], float] = lambda mission: 1.0
    replans: bool = False  # It keeps close to `OptimizerRun.previous`, so `replan` may use it.
    # It also improves `Mission.rank`'s tie-break, so it runs on a plan that is already optimal.
    breaks_ties: bool = False


@dataclass(frozen=True, kw_only=True)
class TeamSizeMethod(Plugin):
    """Evolves a team for a construction schema. `simulation.evolution` has the contract."""

    kind: ClassVar[str] = "team-size"


@dataclass(frozen=True)
class Run:
    """What an algorithm is given. Take all randomness from `rng`, and ask `stop` between steps."""

    mission: Mission
    rng: "np.random.Generator"
    stop: Stop = field(default_factory=Stop)
    # Coalitions at work now. Their tasks and members are in the mission, and the plan repeats
    # those that it keeps. An algorithm that does not preempt may plan as if there were none.
    running: tuple[Coalition, ...] = ()
    # When agents fall silent without warning, for algorithms that simulate their own recovery.
    failures: Mapping[str, float] = NOTHING
    # From the dispatcher: when each agent could be at each task, as [task, agent], or infinity.
    arrivals: "NDArray[np.float64] | None" = None
    # Below 1 when this is one of the dispatcher's many offers: scale default iterations by it.
    effort: float = 1.0

    def pool(self, task: int) -> Sequence[int]:
        """The agents that may join a task: nearest first under the dispatcher, else in order."""
        if self.arrivals is not None:
            arrivals = self.arrivals[task]
            return arrivals.argsort(kind="stable")[: (arrivals < float("inf")).sum()].tolist()
        agents, forbidden = self.mission.agents, self.mission.tasks[task].forbid
        if forbidden:
            return [i for i, agent in enumerate(agents) if agent.id not in forbidden]
        return range(len(agents))


@dataclass(frozen=True)
class Outcome:
    """What an algorithm returns. It need list a task as unassigned only to give a reason."""

    plan: Plan
    messages: int = 0  # One for each sender and recipient.
    notes: tuple[str, ...] = ()  # Defaults and fallbacks that the user should know of.
    details: Mapping[str, Any] = NOTHING  # Figures of its own, such as rounds, as JSON data.


class Bound(NamedTuple):
    """What was proved about the plans that are at least as good as a given one."""

    value: float  # None of them has a better value of the objective's measure.
    optimal: bool = False  # None of them is better on any stated level, or in required tasks.


@dataclass(frozen=True)
class OptimizerRun:
    """What an optimizer is given: a valid plan, which may be empty, and its score.

    With a time limit in `stop` it may use all of it. Without one it counts its effort in
    iterations, and gives the same plan for the same seed on any machine.
    """

    mission: Mission
    plan: Plan
    score: Score
    rng: "np.random.Generator"
    stop: Stop = field(default_factory=Stop)
    # A score that would be proved optimal: once it is reached, only the tie-break is left.
    target: Score | None = None
    # When replanning: a change from this plan counts in the tie-break, at its `change_cost`.
    previous: Plan | None = None
    effort: float = 1.0  # Scales the default number of iterations.


@dataclass(frozen=True)
class Improvement:
    """What an optimizer returns: a plan no worse than it was given, and what it proved of it."""

    plan: Plan
    bound: Bound | None = None
