"""A mission as a model. Every valid plan is a solution, with measures no worse than its own."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from teamform.core.api import Coalition, Feature, Mission, Plan
from teamform.core.parts import Feasibility
from teamform.plugins.optimizers.cp_sat.coalitions import Coalitions
from teamform.plugins.optimizers.cp_sat.kinds import Kind
from teamform.plugins.optimizers.cp_sat.network import connect
from teamform.plugins.optimizers.cp_sat.resources import Resources
from teamform.plugins.optimizers.cp_sat.routes import Routes, legs_of
from teamform.plugins.optimizers.cp_sat.scale import Scale
from teamform.plugins.optimizers.cp_sat.size import is_routed
from teamform.plugins.optimizers.cp_sat.solver import LinearExprT, Model, Values, total
from teamform.plugins.optimizers.cp_sat.timing import Timing

MAX_OBJECTIVE = 1e17


class Measure(NamedTuple):
    """A field of Score, as something to maximise: the field times `factor`, or more."""

    expression: LinearExprT
    factor: float


class Formulation:
    def __init__(self, model: Model, mission: Mission, kinds: Sequence[Kind]) -> None:
        self.model, self.mission = model, mission
        feasibility = Feasibility(mission) if mission.timed else None
        ends = feasibility.earliest_end if feasibility else np.zeros(len(mission.tasks))
        routed = is_routed(mission, len(kinds))
        self.coalitions = Coalitions(model, mission, kinds, np.isfinite(ends).tolist())
        self.resources = Resources(self.coalitions)
        for t in self.coalitions.members if mission.networked else ():
            connect(self.coalitions, t)
        self.timing: Timing | None = None
        self.routes: Routes | None = None
        if feasibility:
            legs = legs_of(self.coalitions, feasibility.sites) if routed else []
            trips = np.concatenate([[], *(own.times.ravel() for own in legs)])
            self.timing = Timing(self.coalitions, feasibility, trips)
            if routed:
                self.routes = Routes(self.timing, legs)
            else:
                self.timing.share_pools()

    @property
    def linearization(self) -> int:
        """How much the solver should put into linear relaxations, from 0 to 2.

        They decide which tasks fit together, and only slow the search for an order.
        """
        if self.routes:
            return int(Feature.RESOURCES in self.mission.features)
        return 0 if self.mission.objective == "makespan" else 2

    def measure(self, name: str) -> Measure:
        done = zip(self.mission.tasks, self.coalitions.done, strict=True)
        if name in ("required", "tasks"):
            return Measure(
                total([flag for task, flag in done if task.required or name == "tasks"]), 1
            )
        if name == "makespan" and self.timing:
            return Measure(-self.timing.makespan, -self.timing.scale.factor)
        return self._money(earning=name == "utility")

    def _money(self, *, earning: bool) -> Measure:
        """Utility net of costs, or the costs alone."""
        tasks, kinds = self.mission.tasks if earning else (), self.coalitions.kinds
        # Decay is per tick, so that money must be counted as finely as time.
        ticks = self.timing.scale.factor if self.timing and any(t.decay for t in tasks) else 1
        paid = [
            (kinds[k].agent.cost * ticks, members)
            for by_kind in self.coalitions.members.values()
            for k, members in by_kind.items()
            if kinds[k].agent.cost
        ]
        utilities = [task.utility * ticks for task in tasks]
        largest = sum(utilities) + sum(cost * members.domain.max() for cost, members in paid)
        amounts = [*utilities, *(task.decay for task in tasks), *(cost for cost, _ in paid)]
        scale = Scale(amounts, MAX_OBJECTIVE / (1 + largest))
        terms: list[LinearExprT] = [-scale.down(cost) * members for cost, members in paid]
        for t, task in enumerate(tasks):
            terms.append(self._earned(t, scale.up(utilities[t]), scale.down(task.decay)))
        return Measure(total(terms), scale.factor * ticks * (1 if earning else -1))

    def _earned(self, t: int, utility: int, decay: int) -> LinearExprT:
        model, timing, done = self.model, self.timing, self.coalitions.done[t]
        if not decay or not timing or t not in timing.starts:
            return utility * done
        # A task that ends too late to earn anything may still be done, for the sake of others.
        last = min(utility // decay, timing.makespan.domain.max())
        earns, end = model.flag(), model.count(last)
        model.add_implication(earns, done)
        model.add(end >= timing.end(t)).only_enforce_if(earns)
        model.add(end >= (timing.starts[t].domain.min() + timing.durations[t]) * earns)
        return utility * earns - min(decay, utility) * end

    def hint(self, plan: Plan) -> None:
        self.model.clear_hints()
        for part in (self.coalitions, self.timing):
            for variable, value in part.hints(plan) if part else ():
                self.model.add_hint(variable, value)

    def plan(self, values: Values) -> Plan:
        """A solution as a plan. It may be invalid, where the model is looser than the mission."""
        if self.timing:
            agents_by_kind = (self.routes or self.timing).agents_by_kind(values)
            coalitions = {
                t: self.coalitions.roles(values, t, agents) for t, agents in agents_by_kind.items()
            }
        else:
            coalitions = self.coalitions.untimed(values)
        members = {
            t: self.resources.supply(values, t, coalition) for t, coalition in coalitions.items()
        }
        if self.timing:
            return self.timing.retime(members)
        return Plan(tuple(Coalition(self.mission.tasks[t].id, m) for t, m in members.items()))
