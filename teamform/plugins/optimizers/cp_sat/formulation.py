"""A mission as a model. Every valid plan is a solution, with measures no worse than its own."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from teamform.core.feasibility import Feasibility
from teamform.core.features import Feature
from teamform.core.mission import Mission
from teamform.core.plan import Coalition, Plan
from teamform.plugins.optimizers.cp_sat.kinds import Kind
from teamform.plugins.optimizers.cp_sat.network import connect
from teamform.plugins.optimizers.cp_sat.resources import Resources
from teamform.plugins.optimizers.cp_sat.routes import Routes, legs_of
from teamform.plugins.optimizers.cp_sat.scale import Scale
from teamform.plugins.optimizers.cp_sat.schedule import Schedule
from teamform.plugins.optimizers.cp_sat.size import is_routed
from teamform.plugins.optimizers.cp_sat.solver import LinearExprT, Model, Values, total
from teamform.plugins.optimizers.cp_sat.teams import Teams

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
        self.teams = Teams(model, mission, kinds, np.isfinite(ends).tolist())
        self.resources = Resources(self.teams)
        for t in self.teams.members if mission.networked else ():
            connect(self.teams, t)
        self.schedule: Schedule | None = None
        self.routes: Routes | None = None
        if feasibility:
            legs = legs_of(self.teams, feasibility.sites) if routed else []
            trips = np.concatenate([[], *(own.times.ravel() for own in legs)])
            self.schedule = Schedule(self.teams, feasibility, trips)
            if routed:
                self.routes = Routes(self.schedule, legs)
            else:
                self.schedule.share_pools()

    @property
    def linearization(self) -> int:
        """How much the solver should put into linear relaxations, from 0 to 2.

        They decide which tasks fit together, and only slow the search for an order.
        """
        if self.routes:
            return int(Feature.RESOURCES in self.mission.features)
        return 0 if self.mission.objective == "makespan" else 2

    def measure(self, name: str) -> Measure:
        done = zip(self.mission.tasks, self.teams.done, strict=True)
        if name in ("required", "tasks"):
            return Measure(
                total([flag for task, flag in done if task.required or name == "tasks"]), 1
            )
        if name == "makespan" and self.schedule:
            return Measure(-self.schedule.makespan, -self.schedule.scale.factor)
        return self._money(earning=name == "utility")

    def _money(self, *, earning: bool) -> Measure:
        """Utility net of costs, or the costs alone."""
        tasks, kinds = self.mission.tasks if earning else (), self.teams.kinds
        # Decay is per tick, so that money must be counted as finely as time.
        ticks = self.schedule.scale.factor if self.schedule and any(t.decay for t in tasks) else 1
        paid = [
            (kinds[k].agent.cost * ticks, members)
            for by_kind in self.teams.members.values()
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
        model, schedule, done = self.model, self.schedule, self.teams.done[t]
        if not decay or not schedule or t not in schedule.starts:
            return utility * done
        # A task that ends too late to earn anything may still be done, for the sake of others.
        last = min(utility // decay, schedule.makespan.domain.max())
        earns, end = model.flag(), model.count(last)
        model.add_implication(earns, done)
        model.add(end >= schedule.end(t)).only_enforce_if(earns)
        model.add(end >= (schedule.starts[t].domain.min() + schedule.durations[t]) * earns)
        return utility * earns - min(decay, utility) * end

    def hint(self, plan: Plan) -> None:
        self.model.clear_hints()
        for part in (self.teams, self.schedule):
            for variable, value in part.hints(plan) if part else ():
                self.model.add_hint(variable, value)

    def plan(self, values: Values) -> Plan:
        """A solution as a plan. It may be invalid, where the model is looser than the mission."""
        if self.schedule:
            crews = (self.routes or self.schedule).crews(values)
            teams = {t: self.teams.roles(values, t, agents) for t, agents in crews.items()}
        else:
            teams = self.teams.untimed(values)
        members = {t: self.resources.supply(values, t, team) for t, team in teams.items()}
        if self.schedule:
            return self.schedule.retime(members)
        return Plan(tuple(Coalition(self.mission.tasks[t].id, m) for t, m in members.items()))
