"""From a user's mission to one that plugins can plan, and from their plan back again."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

from teamform.core.checker import check
from teamform.core.contract import Outcome
from teamform.core.dispatch.attempt import Attempt, judged
from teamform.core.model.mission import Mission
from teamform.core.model.objective import Term
from teamform.core.model.plan import NOTHING, Plan, Sizing
from teamform.core.runtime.progress import Progress, silent
from teamform.core.runtime.stopping import Stop
from teamform.core.transforms.clock import Shifted
from teamform.core.transforms.simplified import Simplified
from teamform.core.transforms.transform import Transform
from teamform.core.wording import number
from teamform.errors import InputError
from teamform.workflows.selection.catalogue import Catalogue
from teamform.workflows.teams.sizing import SizedMission, size_tasks


class Prepared(Transform):
    """The mission sized, simplified, and on a clock that starts with its day."""

    def __init__(self, original: Mission, sized: SizedMission) -> None:
        super().__init__(original)
        self.sized, self.simplified = sized, Simplified(sized.mission)
        self.shifted = Shifted(self.simplified.mission)

    @cached_property
    def mission(self) -> Mission:
        return self.shifted.mission

    def apply(self, plan: Plan) -> Plan:
        return self.shifted.apply(self.simplified.apply(plan))

    def restore(self, plan: Plan) -> Plan:
        return self.sized.annotate(self.simplified.restore(self.shifted.restore(plan)))

    def keeps_the_past(self, plan: Plan) -> bool:
        """Whether a valid plan for `mission` lets every agent do what it has been committed to."""
        return not self.original.history or check(self.original, self.restore(plan)).valid

    def restore_attempt(self, attempt: Attempt) -> Attempt:
        """An attempt on `mission`, as the checker finds it on the original."""
        if attempt.plan is None or self.mission is self.original:
            return attempt
        plan = self.restore(attempt.plan)
        outcome = Outcome(plan, attempt.messages, attempt.notes, attempt.details)
        return judged(attempt.algorithm, self.original, outcome, attempt.seconds, attempt.route)


def prepare(
    mission: Mission,
    catalogue: Catalogue,
    *,
    seed: int = 0,
    stop: Stop | None = None,
    progress: Progress = silent,
    settings: Mapping[str, Mapping[str, Any]] = NOTHING,
    known: Mapping[str, Sizing] = NOTHING,
) -> Prepared:
    """Size the construction tasks that `known` does not, and simplify the rest."""
    _refuse_spent_decay(mission)
    sized = size_tasks(
        mission, catalogue, seed=seed, stop=stop, progress=progress, options=settings, known=known
    )
    return Prepared(mission, sized)


def _refuse_spent_decay(mission: Mission) -> None:
    """Where times are a clock's, the user surely meant decay to count from something else."""
    decaying = [task for task in mission.tasks if task.decay and task.utility]
    matters = Term.UTILITY in mission.objective.terms and not mission.history
    if matters and decaying and not any(task.earns(mission.opening) for task in decaying):
        raise InputError(
            "`decay` counts from time 0, so every task that decays is worthless by "
            f"{number(mission.opening)}, before any work can start; count times from the start "
            "of the mission, or add decay x that time to each utility"
        )
