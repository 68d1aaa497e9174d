"""Random missions with every feature, through chains of random events."""

import json
from random import Random

import pytest

import teamform
from teamform.core.model.data import to_json
from teamform.core.model.features import Feature
from teamform.missions.generators import mission_with
from tests.core.tiny_missions import random_objective

QUICK = {"lns.effort": 0.05}


def random_mission(rng):
    density = rng.choice((0.15, 0.4, 0.8))
    features = [f for f in Feature if f is not Feature.UNTIMED and rng.random() < density]
    sizes = {"agents": rng.randint(2, 6), "tasks": rng.randint(3, 9), "seed": rng.randrange(10**6)}
    return mission_with([*features, "timed"], **sizes, objective=random_objective(rng, True))


def news(rng, result, now, step):
    mission, events = result.mission, {"now": now}
    running = [c for c in result.plan.coalitions if c.start < now - 1e-3 and c.end > now + 1e-3]
    undone = sorted(
        mission.task_index.keys() - {c.task for c in result.plan.coalitions if c.end <= now + 1e-3}
    )
    data = mission.to_data()
    if rng.random() < 0.4:
        events["failed"] = rng.choice(mission.agents).id
    if undone and rng.random() < 0.3:
        events["cancelled"] = rng.choice(undone)
    elif running and rng.random() < 0.5:
        events["ends"] = {rng.choice(running).task: now + rng.choice((0, 1, 30))}
    for part in ("agents", "tasks"):
        if rng.random() < 0.4:
            events[part] = [rng.choice(data[part]) | {"id": f"new-{part}-{step}x"}]
    return events


def reopened(result):
    """The mission and plan as the next command would read them."""
    mission, plan = (json.loads(to_json(part)) for part in (result.mission, result.plan))
    return teamform.parse_mission(mission), teamform.parse_plan(plan)


def follow_chain(seed):
    rng = Random(seed)
    result, now = teamform.evaluate(random_mission(rng), options=QUICK), 0.0
    for step in range(4):
        mission, plan = reopened(result)
        before = teamform.check(mission, plan).score
        assert vars(before) == pytest.approx(vars(result.score))
        moments = [time for c in plan.coalitions for time in (c.start, c.end) if time >= now]
        now = rng.choice([now + rng.uniform(0, 12), min(moments, default=now)])
        quiet = rng.random() < 0.5
        events = {"now": now} if quiet else news(rng, result, now, step)
        result = teamform.replan(mission, plan, events, options=QUICK)
        assert teamform.check(result.mission, result.plan).valid
        assert "failed" not in {run.status for run in result.improvements}
        if quiet:
            new, old = (score.key(mission.objective) for score in (result.score, before))
            assert next((a > b for a, b in zip(new, old, strict=True) if abs(a - b) > 1e-5), True)


@pytest.mark.parametrize("seed", range(40))
def test_every_plan_is_valid_and_no_news_lowers_no_score(seed):
    follow_chain(seed)
