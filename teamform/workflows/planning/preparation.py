"""From a user's mission to one that plugins can plan, and from their plan back again."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from teamform.core.contract import Outcome
from teamform.core.dispatch.attempt import Attempt, judged
from teamform.core.model.mission import Mission
from teamform.core.model.plan import NOTHING, Plan, Sizing
from teamform.core.runtime.progress import Progress, silent
from teamform.core.runtime.stopping import Stop
from teamform.core.transforms.history import remainder
from teamform.workflows.selection.catalogue import Catalogue
from teamform.workflows.teams.sizing import SizedMission, size_tasks


@dataclass(frozen=True)
class Prepared:
    original: Mission
    sized: SizedMission
    mission: Mission  # It has no history and no unsized task.

    def restore(self, plan: Plan) -> Plan:
        """A plan for `mission` as one for the original: with the past, and the sizes' sources."""
        past = self.original.history.coalitions if self.original.history else ()
        return self.sized.annotate(replace(plan, coalitions=(*past, *plan.coalitions)))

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
    """Size the construction tasks that `known` does not, and set the past aside."""
    sized = size_tasks(
        mission, catalogue, seed=seed, stop=stop, progress=progress, options=settings, known=known
    )
    return Prepared(mission, sized, remainder(sized.mission))
