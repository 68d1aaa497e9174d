"""The baseline for generated missions: the CP-SAT model that a practitioner would write for each.

It has a variable for each agent and task, and shares no code with the `cp-sat` optimizer.
"""

import math
from itertools import combinations

from ortools.sat.python import cp_model

from teamform import Coalition, Member, Plan

TICKS = 1000  # To a unit of time. Trips are rounded up, so that the plans are valid.


def solve_directly(mission, seconds, workers):
    """A plan for the `resources` or the `windows` family."""
    model = cp_model.CpModel()
    done = {task.id: model.new_bool_var("") for task in mission.tasks}
    formulate = _with_windows if mission.timed else _with_resources
    coalition = formulate(model, mission, done)
    model.maximize(sum(int(task.utility) * done[task.id] for task in mission.tasks))
    solver = cp_model.CpSolver()
    solver.parameters.max_time_in_seconds = seconds
    solver.parameters.num_workers = workers
    if solver.solve(model) not in (cp_model.OPTIMAL, cp_model.FEASIBLE):
        return Plan()
    return Plan(tuple(coalition(solver, t) for t in mission.tasks if solver.value(done[t.id])))


def _with_resources(model, mission, done):
    joins = {(a.id, t.id): model.new_bool_var("") for a in mission.agents for t in mission.tasks}
    for agent in mission.agents:
        model.add_at_most_one(joins[agent.id, task.id] for task in mission.tasks)
    for task in mission.tasks:
        for agent in mission.agents:
            model.add_implication(joins[agent.id, task.id], done[task.id])
        for name, need in task.resources.items():
            given = (
                int(min(need, a.resources.get(name, 0))) * joins[a.id, task.id]
                for a in mission.agents
            )
            model.add(sum(given) >= int(need) * done[task.id])

    def coalition(solver, task):
        team = [a for a in mission.agents if solver.value(joins[a.id, task.id])]
        return Coalition(task.id, tuple(Member(a.id, None, a.resources) for a in team))

    return coalition


def _with_windows(model, mission, done):
    tasks = mission.tasks
    length = {t.id: round(t.duration * TICKS) for t in tasks}
    start = {
        t.id: model.new_int_var(
            round(t.release * TICKS), round(t.deadline * TICKS) - length[t.id], ""
        )
        for t in tasks
    }
    fills = {
        (a.id, t.id, name): model.new_bool_var("")
        for a in mission.agents
        for t in tasks
        for name in a.services
        if name in t.services
    }

    def stay(task, present):
        return model.new_optional_fixed_size_interval_var(
            start[task.id], length[task.id], present, ""
        )

    for task in tasks:
        for name, slots in task.services.items():
            filled = (fills.get((a.id, task.id, name), 0) for a in mission.agents)
            model.add(sum(filled) == slots * done[task.id])
        for earlier in task.after:
            model.add_implication(done[task.id], done[earlier])
            model.add(start[task.id] >= start[earlier] + length[earlier]).only_enforce_if(
                done[task.id]
            )
    stays = [stay(task, done[task.id]) for task in tasks]
    for name in mission.services:
        offered = sum(name in agent.services for agent in mission.agents)
        model.add_cumulative(stays, [task.services.get(name, 0) for task in tasks], offered)
    model.add_cumulative(stays, [task.slots for task in tasks], len(mission.agents))
    orders = {}
    for agent in mission.agents:
        own = [task for task in tasks if not task.services.keys().isdisjoint(agent.services)]
        joins = {task.id: model.new_bool_var("") for task in own}
        for task in own:
            slots = (fills.get((agent.id, task.id, name), 0) for name in agent.services)
            model.add(sum(slots) == joins[task.id])
            model.add(start[task.id] >= _trip(agent, agent, task)).only_enforce_if(joins[task.id])
        model.add_no_overlap(stay(task, joins[task.id]) for task in own)
        for a, b in combinations(own, 2):
            _separate(model, start, orders, (a, b), _trip(agent, a, b), [joins[a.id], joins[b.id]])

    def coalition(solver, task):
        members = [
            Member(agent, name)
            for (agent, t, name), filled in fills.items()
            if t == task.id and solver.value(filled)
        ]
        begins = solver.value(start[task.id]) / TICKS
        return Coalition(task.id, tuple(members), begins, begins + task.duration)

    return coalition


def _trip(agent, origin, task):
    return math.ceil(math.dist(origin.position[:2], task.position[:2]) / agent.speed * TICKS)


def _separate(model, start, orders, pair, trip, both):
    """Leave time for the trip between two tasks, unless their windows already do."""
    a, b = pair
    if max(a.release - b.deadline, b.release - a.deadline) * TICKS >= trip:
        return
    if (a.id, b.id) not in orders:
        orders[a.id, b.id] = model.new_bool_var("")
    for first, then, order in ((a, b, orders[a.id, b.id]), (b, a, ~orders[a.id, b.id])):
        arrival = start[first.id] + round(first.duration * TICKS) + trip
        model.add(start[then.id] >= arrival).only_enforce_if([*both, order])
