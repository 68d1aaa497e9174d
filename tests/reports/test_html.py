"""The report, in a real browser."""

from dataclasses import replace
from itertools import pairwise

import pytest

from teamform.core.formats.mission_reader import parse_mission
from teamform.core.model.itinerary import routes
from teamform.core.model.plan import Coalition, Member, Plan, Rewire, Sizing, Unassigned
from teamform.missions.generators import generate_mission
from teamform.reports.html import report
from teamform.simulation.performance import Performance
from teamform.workflows.missions import example_mission
from teamform.workflows.planning.evaluate import evaluate
from teamform.workflows.planning.replan import replan
from teamform.workflows.teams.sizing import SizeCurve, TaskSizing

QUICK = {"algorithm": "service-adams-matching"}
ERRAND = {
    "agents": [{"id": "van", "services": ["carry"], "position": [0, 0], "end_position": [0, 0]}],
    "tasks": [
        {"id": "load", "services": {"carry": 1}, "position": [10, 0], "release": 15, "duration": 5},
        {"id": "drop", "services": {"carry": 1}, "position": [30, 0], "release": 40, "duration": 9},
        {"id": "dive", "services": {"dive": 1}, "position": [5, 5]},
    ],
}


@pytest.fixture
def shown(browser, tmp_path):
    """Opens a result's report, which must load nothing else and log no error."""
    page, events = browser.new_page(offline=True), []
    page.on("request", lambda request: events.append(request.url))
    page.on("console", lambda message: events.append(message.text))
    page.on("pageerror", lambda error: events.append(error.message))

    def show(result):
        events.clear()
        report(result, path := tmp_path / "report.html")
        page.goto(path.as_uri())
        assert events == [path.as_uri()]
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        return page

    yield show
    page.close()


@pytest.fixture(scope="module")
def errand():
    return evaluate(parse_mission(ERRAND), **QUICK)


def times(page, selector):
    """The stretch of time that an element covers, read off the axis as a person would."""
    first, second = page.locator("#schedule .tick").all()[:2]
    origin, next_ = (float(tick.get_attribute("x")) for tick in (first, second))
    unit = (next_ - origin) / float(second.text_content())
    box = page.locator(selector).first.evaluate("e => [e.getBBox().x, e.getBBox().width]")
    return pytest.approx(((box[0] - origin) / unit, (box[0] + box[1] - origin) / unit), abs=0.2)


def test_the_schedule_is_true_to_the_plan(shown, errand):
    page = shown(errand)
    assert times(page, ".bar[data-task='0'] rect") == (15, 20)
    assert times(page, ".bar[data-task='1'] rect") == (40, 49)
    assert times(page, ".row .waiting") == (10, 15)
    assert times(page, ".row .travel") == (0, 79)
    assert page.locator(".site .done").count() == 2
    assert page.locator(".site .undone").count() == 1
    assert errand.plan.unassigned[0].reason in page.inner_text("#left-out")
    assert "service-adams-matching" in page.inner_text(".tree .ran")


def test_pointing_at_a_task_picks_it_out_everywhere(shown, errand):
    page = shown(errand)
    page.hover(".bar[data-task='1']")
    assert "drop" in page.inner_text("#coalitions .lit")
    assert page.locator(".site.lit").count() == 1


def test_a_replan_shows_its_changes_and_the_present(shown, errand):
    result = replan(errand.mission, errand.plan, {"now": 25, "cancelled": ["drop"]}, **QUICK)
    page = shown(result)
    assert "drop" in page.inner_text("#changes")
    assert times(page, ".now path") == (25, 25)
    assert times(page, ".bar rect") == (15, 20)
    # It was 5 along the road to the cancelled task, and turns back from there.
    assert times(page, ".row .travel") == (0, 40)
    assert page.get_attribute(".row .travel", "d").count("M") == 3


def test_names_stay_text(shown):
    def hostile(k):
        return f"</title></svg></script>\"'><img src={k} onerror=alert(1)>{{{{7*7}}}}&amp;"

    slots = {"services": {hostile(1): 1}, "position": hostile(2), "duration": 5}
    agent = {"id": hostile(3), "services": [hostile(1)], "position": [0, 0], "links": ["b"]}
    mission = parse_mission(
        {
            "name": hostile(0),
            "places": {hostile(2): [3, 4]},
            "agents": [agent, {"id": "b"}],
            "tasks": [{"id": hostile(4)} | slots, {"id": hostile(5), "services": {hostile(6): 1}}],
        }
    )
    page = shown(evaluate(mission, algorithm="agent-networks"))
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 1)
    assert page.locator("#schedule, #map, #network").count() == 3
    assert all(hostile(k) in page.inner_text("body") for k in (0, 1, 3, 4, 5, 6))


def test_a_large_plan_is_whole_and_legible(shown):
    result = evaluate(generate_mission("windows", agents=100, tasks=300), **QUICK)
    page = shown(result)
    assert page.locator(".bar").count() == sum(len(c.members) for c in result.plan.coalitions)
    assert page.locator("#left-out tbody tr").count() == len(result.plan.unassigned)
    boxes = page.locator(".agent").evaluate_all("all => all.map(e => e.getBoundingClientRect())")
    assert all(box["height"] >= 11 for box in boxes)
    assert all(a["bottom"] <= b["top"] for a, b in pairwise(boxes))
    spills = "bars => bars.filter(t => t.getBBox().width > t.previousSibling.getBBox().width + 2)"
    assert page.locator(".bar text").evaluate_all(f"{spills}.length") == 0
    assert page.pdf().startswith(b"%PDF")


def test_the_network_shows_teams_and_moved_links(shown):
    result = evaluate(example_mission("radio"), algorithm="gdap")
    moved = replace(result.plan, rewires=(Rewire(0, ("pump", "sniffer-b"), ("pump", "hauler")),))
    page = shown(replace(result, plan=moved))
    members = sum(len(coalition.members) for coalition in result.plan.coalitions)
    assert (page.locator(".node").count(), page.locator(".member").count()) == (12, members)
    links = {
        kind: page.get_attribute(f"figure .link.{kind}", "d").count("M")
        for kind in ("spare", "used", "added", "dropped")
    }
    assert (links["added"], links["dropped"], links["spare"] + links["used"]) == (1, 1, 11)


def test_sizing_curves_mark_the_chosen_size(shown, errand):
    points = (Performance(k, 0, (0, 0), s, (s - 0.05, s)) for k, s in ((1, 0.1), (2, 0.6), (3, 1)))
    sized = TaskSizing("load", Sizing(3, "cone2", 1), None, (SizeCurve("cone2", tuple(points)),))
    page = shown(replace(errand, sizings=(sized,)))
    assert page.inner_text(".curve h3") == "load, by cone2: 3 robots"
    assert page.text_content(".curve .chosen") == "100.0%"


def test_missions_of_every_kind_can_be_shown(shown):
    for family in ("overlap", "costs", "projects", "everything"):
        result = evaluate(generate_mission(family, agents=5, tasks=6))
        steps = shown(result).locator("#choice > table:first-of-type tbody th").all_inner_texts()
        runs = (*result.runs, *result.improvements)
        assert [step.split()[0] for step in steps] == [run.algorithm for run in runs]
    assert "0 of 0" in shown(evaluate(parse_mission({"agents": [], "tasks": []}))).inner_text("dl")


@pytest.mark.parametrize(("agents", "members"), [(20_000, 8), (1, 1)])
def test_the_page_of_a_huge_plan_is_bounded(errand, tmp_path, agents, members):
    agent = {"id": "r", "count": agents, "services": ["a"], "position": [0, 0]}
    need = {"services": {"a": members}, "duration": 1}
    tasks = [{"id": t, "position": [t % 70, t // 70]} | need for t in range(5000)]
    hub = {"id": "hub", "links": ["r"]}
    mission = parse_mission({"agents": [agent, hub], "tasks": tasks})
    crew = [Member(agent.id, "a") for agent in mission.agents[:-1]]
    coalitions = (
        Coalition(str(t), tuple(crew[t * members % agents :][:members]), 99.0 * t, 99.0 * t + 1)
        for t in range(4000)
    )
    plan = Plan(tuple(coalitions), tuple(Unassigned(str(t), "no") for t in range(4000, 5000)))
    report(
        replace(errand, mission=mission, plan=plan, routes=routes(mission, plan)),
        path := tmp_path / "report.html",
    )
    assert path.stat().st_size < 2_000_000
    assert "Showing 400 of 4,000 coalitions" in path.read_text()
