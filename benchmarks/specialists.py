"""Imported missions as PyVRP and PyJobShop take them. Their time limits cover only solving."""

from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

import numpy as np

from benchmarks.plans import checked
from teamform.core.model.plan import Coalition, Member
from teamform.core.scheduling.schedule import Schedule

SCALE = 1000  # PyVRP has whole numbers only.
# For orienteering, the best of a dozen settings: a unit of utility, and the weight of distance.
PRIZE, DISTANCE_WEIGHT = 1000, 0.1


def pyvrp_value(mission, seconds: float) -> float:
    """It has one thread, so this is the better of two seeds at once."""
    with ProcessPoolExecutor(2, get_context("spawn")) as processes:
        solutions = list(processes.map(partial(_routes, mission, seconds), (1, 2)))
    values = [checked(mission, _plan(mission, routes)) for routes in solutions]
    return mission.objective.measure.looser(*values)


def _plan(mission, routes: list[list[int]]):
    coalitions = (
        Coalition(task.id, (Member(agent.id, "visit", task.resources),))
        for agent, route in zip(mission.agents, routes, strict=False)
        for task in map(mission.tasks.__getitem__, route)
    )
    return Schedule(mission).replay(coalitions)


def _routes(mission, seconds: float, seed: int) -> list[list[int]]:
    import pyvrp

    agent, prizes = mission.agents[0], not mission.tasks[0].required
    scale = 100 if prizes else SCALE  # Orienteering's distances have two decimals.
    places = [agent.position, *(task.position for task in mission.tasks)]
    exact = scale * np.array([[mission.distance(agent, a, b) for b in places] for a in places])
    clients = [
        pyvrp.Client(
            location=k,
            delivery=[round(task.resources.get(name, 0)) for name in mission.resources],
            service_duration=round(scale * task.duration),
            tw_early=round(scale * task.release),
            tw_late=round(scale * (task.deadline - task.duration)),
            prize=round(PRIZE * task.utility) if prizes else 0,
            required=task.required,
        )
        for k, task in enumerate(mission.tasks, 1)
    ]
    fleet = pyvrp.VehicleType(
        len(mission.agents),
        [round(agent.resources[name]) for name in mission.resources],
        tw_late=round(scale * agent.until),
    )
    locations = [pyvrp.Location(place.x, place.y) for place in places]
    # Times are rounded up, so that its plans are valid.
    costs = exact * (DISTANCE_WEIGHT if prizes else 1)
    matrices = [costs.round().astype(int)], [np.ceil(exact - 1e-6).astype(int)]
    data = pyvrp.ProblemData(locations, clients, [pyvrp.Depot(0)], [fleet], *matrices)
    settings = {}
    if prizes:  # Its default penalties do badly on short runs.
        penalty = pyvrp.PenaltyParams(max_penalty=100, solutions_between_updates=100)
        first = pyvrp.solve(data, pyvrp.stop.FirstFeasible(), seed, collect_stats=False).best
        settings = {"params": pyvrp.SolveParams(penalty=penalty), "initial_solution": first}
    best = pyvrp.solve(data, pyvrp.stop.MaxRuntime(seconds), seed, False, **settings).best
    return [[stop.idx for stop in route.schedule() if stop.is_client()] for route in best.routes()]


def pyjobshop_value(mission, seconds: float) -> float:
    """Its own makespan: it counts like agents as one resource, and so names no members."""
    import pyjobshop

    model = pyjobshop.Model()
    tasks = [model.add_task() for _ in mission.tasks]
    if all(task.slots == 1 for task in mission.tasks):
        machines = [(model.add_machine(), agent) for agent in mission.agents]
        for own, task in zip(tasks, mission.tasks, strict=True):
            for machine in (machine for machine, agent in machines if agent.can_work(task)):
                model.add_mode(own, machine, round(task.duration))
    else:
        capacities = Counter(name for agent in mission.agents for name in agent.services)
        pools = [model.add_renewable(capacity) for capacity in capacities.values()]
        for own, task in zip(tasks, mission.tasks, strict=True):
            model.add_mode(
                own, pools, round(task.duration), [task.services.get(n, 0) for n in capacities]
            )
    for own, prerequisites in zip(tasks, mission.prerequisites, strict=True):
        for earlier in prerequisites:
            model.add_end_before_start(tasks[earlier], own)
    return model.solve(time_limit=seconds, display=False, num_workers=2).objective
