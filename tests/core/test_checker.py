"""Each rule, with a plan that keeps it and a plan that breaks only that rule."""

import pytest
import yaml

from teamform import check, parse_mission, parse_plan


def plan(text, **rest):
    """Lines of `task[@start-end]: agent[/service][+resource=amount][@start] ...`."""
    coalitions = []
    for line in filter(None, map(str.strip, text.split(";"))):
        head, _, members = line.partition(":")
        task, _, times = head.partition("@")
        span = dict(zip(("start", "end"), times.split("-"), strict=True)) if times else {}
        coalitions.append({"task": task, **span, "members": [*map(member, members.split())]})
    return parse_plan({"coalitions": coalitions, **rest})


def member(text):
    text, _, start = text.partition("@")
    name, *gifts = text.split("+")
    agent, _, service = name.partition("/")
    resources = dict(gift.split("=") for gift in gifts)
    return {
        "agent": agent,
        "service": service or None,
        "resources": resources,
        "start": start or None,
    }


def mission(agents, tasks, rest=""):
    return parse_mission(yaml.safe_load(f"{{agents: [{agents}], tasks: [{tasks}], {rest}}}"))


LIFTERS = "{id: a, services: [s, z]}, {id: b, services: [s]}, {id: c}"
HOLDERS = "{id: a, resources: {x: 4, y: 1}}, {id: b, resources: {x: 4, y: 1}}"
ONE_SLOT = "{id: t, services: {s: 1}}"
TWO_TASKS = "{id: t, services: [s]}, {id: u, services: [s]}"
TWO_NEEDS = "{id: t, resources: {x: 3}}, {id: u, resources: {x: 2}}"
TIMED_NEEDS = "{id: t, resources: {x: 3}, duration: 2}, {id: u, resources: {x: 2}, duration: 2}"
WALKER = "{id: a, services: [s], position: [0, 0], speed: 2}"
CHAIN = "{id: a, services: [s], links: [c]}, {id: b, services: [s], links: [c]}, {id: c}"
PLACES = "places: {p: [0, 0], q: [3, 4]}"
WORKERS = "{id: a, services: [s], rate: 2}, {id: b, services: [s]}, {id: c}"

RULES = [
    ("unknown-task", (LIFTERS, ONE_SLOT), "T : A/S", "x: a/s"),
    ("unknown-agent", (LIFTERS, ONE_SLOT), "t: a/s", "t: x/s"),
    ("repeated-task", (LIFTERS, ONE_SLOT), "t: a/s", "t: a/s; t: b/s"),
    ("repeated-member", (LIFTERS, "{id: t, services: [s, z]}"), "t: a/z b/s", "t: a/z a/s"),
    ("service", (LIFTERS, ONE_SLOT), "t: a/s c", "t: c/s"),
    ("slots", (LIFTERS, "{id: t, services: {s: 2}}"), "t: a/s b/s", "t: a/s b"),
    ("slots", (LIFTERS, ONE_SLOT), "t: a/s b", "t: a/s b/s"),
    ("slots", (LIFTERS, ONE_SLOT), "t: b/s a", "t: b/s a/z"),
    ("resources", (HOLDERS, "{id: t, resources: {x: 6}}"), "t: a+x=4 b+x=1.9999995", "t: a+x=4 b+x=1.99"),
    ("holdings", (HOLDERS, "{id: t, resources: {x: 6}}"), "t: a+x=4 b+x=2", "t: a+x=6"),
    ("amount", (HOLDERS, "{id: t, resources: {x: 3}}"), "t: a+x=4 b+x=0", "t: a+x=4 b+x=-1"),
    ("together", (HOLDERS, "{id: t, resources: {x: 1, y: 1}, together: [x, y]}"), "t: a+x=1+y=1", "t: a+x=1 b+y=1"),
    ("apart", (HOLDERS, "{id: t, resources: {x: 1, y: 1}, apart: [[x, y]]}"), "t: a+x=1 b+y=1", "t: a+x=1+y=1"),
    ("size", (LIFTERS, ONE_SLOT, "max_coalition_size: 2"), "t: a/s b", "t: a/s b c"),
    ("assign", (LIFTERS, "{id: t, services: [s], assign: c}"), "t: a/s c", "t: a/s"),
    ("forbid", (LIFTERS, "{id: t, services: [s], forbid: a}"), "t: b/s", "t: b/s a"),
    ("overlap", (LIFTERS, TWO_TASKS), "t: a/s; u: b/s", "t: a/s; u: a/s"),
    ("overlap", (LIFTERS, TWO_TASKS, "overlap: true"), "t: a/s c; u: b/s c", "t: a/s; u: b/s a"),
    ("overlap", (HOLDERS, TIMED_NEEDS), "t@0-2: a+x=3; u@2-4: a+x=2", "t@0-2: a+x=3; u@1-3: a+x=2"),
    ("holdings", (HOLDERS, TWO_NEEDS, "overlap: true"), "t: a+x=3; u: a+x=1 b+x=1", "t: a+x=3; u: a+x=2"),
    ("holdings", (HOLDERS, TIMED_NEEDS, "overlap: true"), "t@0-2: a+x=3; u@1-3: a+x=1 b+x=1", "t@0-2: a+x=3; u@1-3: a+x=2"),
    (
        "holdings",
        ("{id: a, services: s, resources: {cpu: 7}}, {id: b, services: s, resources: {cpu: 8}}", TWO_TASKS, "overlap: true, claims: {s: {cpu: 4}}"),
        "t: b/s; u: b/s",
        "t: a/s; u: a/s",
    ),
    ("consumable", (HOLDERS, TIMED_NEEDS, "consumable: x"), "t@0-2: a+x=3; u@2-4: a+x=1 b+x=1", "t@0-2: a+x=3; u@2-4: a+x=2"),
    (
        "one-place",
        (HOLDERS, "{id: t, resources: {x: 1}, duration: 9, position: p}, {id: u, resources: {x: 1}, duration: 1, position: p}, {id: v, resources: {x: 1}, duration: 1, position: q}", f"overlap: true, {PLACES}"),
        "t@0-9: a+x=1; u@6-7: a+x=1",
        "t@0-9: a+x=1; v@6-7: a+x=1",
    ),
    ("after", (LIFTERS, "{id: t}, {id: u, after: t}"), "t:; u:", "u:"),
    ("after", (LIFTERS, "{id: t, duration: 2}, {id: u, after: t}"), "t@0-2:; u@2-2:", "t@0-2:; u@1-1:"),
    ("times", (LIFTERS, "{id: t, duration: 2}"), "t@0-2:", "t:"),
    ("times", (LIFTERS, "{id: t}"), "t:", "t@1-2:"),
    ("duration", (LIFTERS, "{id: t, duration: 2}"), "t@1-3:", "t@1-2:"),
    ("duration", (LIFTERS, "{id: t, duration: 2}"), "t@1-3:", "t@1-4:"),
    ("release", (LIFTERS, "{id: t, release: 2}"), "t@2-2:", "t@1-1:"),
    ("deadline", (LIFTERS, "{id: t, duration: 2, deadline: 5}"), "t@3-5:", "t@4-6:"),
    ("travel", (WALKER, "{id: t, services: s, position: [6, 8]}"), "t@5-5: a/s", "t@4.9-4.9: a/s"),
    ("travel", (WALKER, "{id: t, services: s, position: [0, 0, 8]}"), "t@4-4: a/s", "t@3-3: a/s"),
    (
        "travel",
        ("{id: a, services: s}", "{id: t, services: s, position: p}, {id: u, services: s, duration: 1}, {id: v, services: s, position: q}", PLACES),
        "t@0-0: a/s; u@0-1: a/s; v@6-6: a/s",
        "t@0-0: a/s; u@0-1: a/s; v@5-5: a/s",
    ),
    (
        "travel",
        (WALKER, "{id: t, services: s, position: p, end_position: q, duration: 1, conveyed: true}, {id: u, services: s, position: p}", PLACES),
        "t@0-1: a/s; u@3.5-3.5: a/s",
        "t@0-1: a/s; u@1-1: a/s",
    ),
    (
        "travel",
        ("{id: a, services: s, position: p, class: boat}, {id: b, services: s, position: p}", "{id: t, services: s, position: q}", f"{PLACES}, travel: {{default: {{q: {{p: 9}}}}, boat: {{p: {{q: 2}}, q: {{p: 20}}}}}}"),
        "t@2-2: a/s",
        "t@8-8: b/s",
    ),
    ("travel", ("{id: a, services: s, position: p}, {id: b, services: s, position: q}", "{id: t, services: s, position: q}", "travel: {default: {p: {q: null}}}"), "t@0-0: b/s", "t@99-99: a/s"),
    ("delivery", ("{id: a, services: s, speed: 5}, {id: b, services: s}", "{id: t, services: s, position: p, end_position: q, duration: 1}", PLACES), "t@0-1: a/s", "t@0-1: b/s"),
    ("attendance", ("{id: a}", "{id: t, position: [0, 0]}"), "t@0-0: a", "t@0-0:"),
    ("shift", ("{id: a, services: s, available: 3}", ONE_SLOT), "t@3-3: a/s", "t@2-2: a/s"),
    ("shift", ("{id: a, services: s, until: 3}", ONE_SLOT), "t@3-3: a/s", "t@4-4: a/s"),
    ("shift", ("{id: a, services: s, until: 7, end_position: p}", "{id: t, services: s, position: q}", PLACES), "t@2-2: a/s", "t@3-3: a/s"),
    ("workload", (WORKERS, "{id: t, services: s, workload: 7}"), "t@0-3: a@0 b@2", "t@0-3: a@0 b@2.5 c@0"),
    ("duration", (WORKERS, "{id: t, services: s, workload: 7}"), "t@0-3: a@0 b@2", "t@9-0: a b"),
    ("member-start", (WORKERS, "{id: t, services: s, workload: 2}"), "t@1-3: a@1", "t@1-3: a@0"),
    ("member-start", (WORKERS, "{id: t, services: s, duration: 2}"), "t@1-3: a/s@1", "t@1-3: a/s@2"),
    ("network", (CHAIN, "{id: t, services: {s: 2}}"), "t: a/s b/s c", "t: a/s b/s"),
    ("network", (CHAIN, "{id: t, services: s, manager: b}"), "t: b/s", "t: a/s"),
]  # fmt: skip


@pytest.mark.parametrize(("rule", "parts", "good", "bad"), RULES, ids=[case[0] for case in RULES])
def test_rule(rule, parts, good, bad):
    assert check(mission(*parts), plan(good)).violations == ()
    verdict = check(mission(*parts), plan(bad))
    assert {violation.rule for violation in verdict.violations} == {rule}
    assert not verdict.valid and verdict.score is None


def test_a_manager_links_members_without_being_occupied():
    tasks = "{id: t, services: {s: 2}, manager: c}, {id: u, assign: c}"
    assert check(mission(CHAIN, tasks), plan("t: a/s b/s; u: c")).valid


@pytest.mark.parametrize(
    ("allowed", "time", "drop", "add", "rules"),
    [
        (True, 1, "ac", "ab", set()),
        (False, 1, "ac", "ab", {"rewire"}),
        (True, 2, "ac", "ab", {"network"}),
        (True, 1, "ab", "ab", {"rewire", "network"}),
        (True, 1, "ac", "bc", {"rewire", "network"}),
    ],
)
def test_rewiring(allowed, time, drop, add, rules):
    rewired = mission(CHAIN, "{id: t, services: {s: 2}, duration: 2}", f"rewire: {allowed}")
    moves = [{"time": time, "drop": list(drop), "add": list(add)}]
    verdict = check(rewired, plan("t@1-3: a/s b/s", rewires=moves))
    assert {violation.rule for violation in verdict.violations} == rules


@pytest.mark.parametrize(("time", "valid"), [(2, False), (3, True)])
def test_a_link_may_not_be_moved_from_under_a_running_coalition(time, valid):
    rewired = mission(CHAIN, "{id: t, services: s, duration: 2}", "rewire: true")
    moves = [{"time": time, "drop": ["a", "c"], "add": ["a", "b"]}]
    assert check(rewired, plan("t@1-3: a/s c", rewires=moves)).valid is valid


@pytest.mark.parametrize(
    ("size", "members", "rules"),
    [(3, 3, set()), (2, 2, {"sizing"}), (None, 3, {"sizing"}), (4, 3, {"slots"})],
)
def test_construction_needs_a_size_that_its_joints_allow(size, members, rules):
    site = mission(
        "{id: r, count: 4, services: s}", "{id: t, construction: {schema: CBB, service: s}}"
    )
    coalition = {
        "task": "t",
        "members": [{"agent": f"r-{k + 1}", "service": "s"} for k in range(members)],
        "sizing": size and {"size": size, "method": "cone2", "success": 0.9},
    }
    verdict = check(site, parse_plan({"coalitions": [coalition]}))
    assert {violation.rule for violation in verdict.violations} == rules


def test_scores_by_hand():
    agents = """{id: a, services: s, cost: 2, position: p, end_position: p},
        {id: b, cost: 1}, {id: idle, position: p, end_position: [90, 0]}"""
    tasks = """{id: t, services: s, position: q, duration: 1, utility: 20, decay: 2},
        {id: faded, utility: 3, decay: 1, release: 7}"""
    score = check(mission(agents, tasks, PLACES), plan("t@5-6: a/s b; faded@7-7:")).score
    assert (score.utility, score.tasks, score.cost, score.makespan) == (20 - 12 - 3, 2, 3, 11)


def test_a_plan_without_a_required_task_is_valid_but_incomplete():
    verdict = check(mission(LIFTERS, "{id: t, required: true}, {id: u}"), plan("u:"))
    assert (verdict.valid, verdict.status, verdict.missing) == (True, "incomplete", ("t",))


def test_a_task_is_not_both_done_and_unassigned():
    both = plan("t: a/s", unassigned=[{"task": "t", "reason": "none"}])
    assert [v.rule for v in check(mission(LIFTERS, ONE_SLOT), both).violations] == ["repeated-task"]
