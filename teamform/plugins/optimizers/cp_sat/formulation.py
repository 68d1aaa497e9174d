"""A mission as a model. Every valid plan is a solution, with measures no worse than its own."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from teamform.core.api import Coalition, Feature, Level, Mission, Plan, Term
from teamform.core.parts import CLOSED, Feasibility, Schedule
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
MAX_SUMMAND = 1e12  # Leaves room for weights.


class Measure(NamedTuple):
    """A gain to maximise: no less than the true one times `factor`, and exact if numbers allow."""

    expression: LinearExprT
    factor: float


class Formulation:
    def __init__(self, model: Model, mission: Mission, kinds: Sequence[Kind]) -> None:
        self.model, self.mission = model, mission
        feasibility = mission.derived(Feasibility) if mission.timed else None
        ends = feasibility.earliest_end if feasibility else np.zeros(len(mission.tasks))
        routed = is_routed(mission, len(kinds))
        self.coalitions = Coalitions(model, mission, kinds, np.isfinite(ends).tolist())
        self.resources = Resources(self.coalitions)
        if mission.networked:
            for t in self.coalitions.members:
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
        measure = self.mission.objective.measure
        sequences = measure.weight(Term.MAKESPAN) > 0
        if self.routes:
            return int(
                Feature.RESOURCES in self.mission.features or not (sequences or measure.is_additive)
            )
        return 0 if sequences else 2

    def required(self) -> Measure:
        done = zip(self.mission.tasks, self.coalitions.done, strict=True)
        return Measure(total([flag for task, flag in done if task.required]), 1)

    def measure(self, level: Level) -> Measure | None:
        """None where the model lacks one of its terms, or cannot weigh them exactly."""
        parts = [self._term(term) for term in level.weights]
        measures = [measure for measure in parts if measure]
        if len(measures) < len(parts):
            return None
        finest = max(measure.factor for measure in measures)
        weights = [
            w * finest / m.factor for w, m in zip(level.weights.values(), measures, strict=True)
        ]
        scale = Scale(weights, 1e4)
        if any(scale.up(weight) != scale.down(weight) for weight in weights):
            return None
        terms = (scale.down(w) * m.expression for w, m in zip(weights, measures, strict=True))
        return Measure(total(list(terms)), finest * scale.factor)

    def _term(self, term: Term) -> Measure | None:
        mission = self.mission
        # The model does not follow the agents that the past has used, and that only go home.
        routes = None if mission.prior.busy else self.routes
        match term:
            case Term.TASKS:
                return Measure(total(self.coalitions.done), 1)
            case Term.UTILITY | Term.COST:
                return self._money(earning=term.sign > 0)
            case Term.MAKESPAN if self.timing:
                return Measure(-self.timing.makespan, self.timing.scale.factor)
            case Term.DISTANCE if routes:
                return _least([(distance, count) for _, distance, count in routes.trips])
            case Term.TRAVEL_TIME if routes:
                return _least([(far / agent.speed, count) for agent, far, count in routes.trips])
            case Term.AGENTS if routes:
                return Measure(-total(routes.used), 1)
            case Term.AGENTS if not (mission.timed or mission.overlap):
                members = [
                    n for by_kind in self.coalitions.members.values() for n in by_kind.values()
                ]
                return Measure(-total(members), 1)
        return None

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
        return Measure(total(terms), scale.factor * ticks)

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
        starts = self.timing.hints(plan) if self.timing else ()
        for variable, value in chain(self.coalitions.hints(plan), starts):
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
        ordered = [
            Coalition(self.mission.tasks[t].id, self.resources.supply(values, t, members))
            for t, members in coalitions.items()
        ]
        if self.timing:
            return Schedule(self.mission).replay(ordered)
        return Plan(tuple(ordered))


def _least(lengths: list[tuple[float, LinearExprT]]) -> Measure:
    """Of a sum of lengths, each taken a number of times."""
    lengths = [(length, count) for length, count in lengths if 0 < length < CLOSED]
    values = [length for length, _ in lengths]
    scale = Scale(values, MAX_SUMMAND / (1 + max(values, default=0.0)))
    return Measure(-total([scale.down(length) * n for length, n in lengths]), scale.factor)
