"""Each exchange of plain routing, on a case that is small enough to see."""

import math

import pytest

import teamform
from teamform import Coalition, Member, Plan, parse_mission
from teamform.core.parts import by_reference, kernel
from teamform.core.runtime.stopping import Stop
from teamform.plugins.optimizers.lns.problem import Problem
from teamform.plugins.optimizers.lns.routing.exchanges import (
    exchange_tails,
    join_heads,
    relocate,
    swap,
    two_opt,
)
from teamform.plugins.optimizers.lns.routing.routes import begin_move, undo
from teamform.plugins.optimizers.lns.routing.worker import plan_of, workers

NAMES = "abcdwxyz"
TWO_OPT, TAILS, HEADS, SWAP, RELOCATE, UNDO = range(6)


@kernel
def make(state, move, u, v, limit):
    s = by_reference(state)
    if move == UNDO:
        undo(s)
        return True
    begin_move(s)
    if move == TWO_OPT:
        return two_opt(s, u, v, limit)
    if move == TAILS:
        return exchange_tails(s, u, v, limit)
    if move == HEADS:
        return join_heads(s, u, v, limit)
    return swap(s, u, v, limit) if move == SWAP else relocate(s, u, v, 2, limit)


@pytest.mark.parametrize(
    ("move", "nodes", "after"),
    [
        (TWO_OPT, "ac", "acbd wxyz"),
        (TAILS, "by", "abz wxycd"),
        (HEADS, "bx", "abxw dcyz"),
        (SWAP, "by", "aycd wxbz"),
        (RELOCATE, "bw", "ad wbcxyz"),
    ],
)
def test_a_move_is_as_named_adds_what_it_predicts_and_can_be_undone(move, nodes, after):
    tasks = [
        {"id": name, "services": "s", "position": [1 + k % 4 * 3, k // 4 * 5]}
        for k, name in enumerate(NAMES)
    ]
    tasks[5]["position"] = [9, 5]
    vans = [{"id": "van", "count": 2, "services": "s", "position": [0, 0], "end_position": [0, 0]}]
    mission = parse_mission({"agents": vans, "tasks": tasks})
    given = [
        Coalition(n, (Member(f"van-{1 + k // 4}", "s"),), 99 * k, 99 * k)
        for k, n in enumerate(NAMES)
    ]
    [worker] = workers(Problem(mission, None, None), [0], Plan())
    worker.build(Plan(tuple(given)), Stop())

    def routes_and_distance():
        plan = plan_of(mission, worker.state.nodes["next"].tolist())
        routes = (
            "".join(c.task for c in plan.coalitions if c.agents == (a.id,)) for a in mission.agents
        )
        return " ".join(routes), teamform.check(mission, plan).score.distance

    arguments, (before, old) = (move, *map(NAMES.index, nodes)), routes_and_distance()
    assert make(worker.state, *arguments, math.inf)
    routes, new = routes_and_distance()
    assert (routes, worker.state.routes["distance"].sum()) == (after, pytest.approx(new))
    make(worker.state, UNDO, 0, 0, 0.0)
    assert routes_and_distance() == (before, old) == ("abcd wxyz", old)
    assert not make(worker.state, *arguments, new - old - 1e-6)
    assert make(worker.state, *arguments, new - old + 1e-6)
