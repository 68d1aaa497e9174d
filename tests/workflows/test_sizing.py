import logging

import pytest

from teamform.core.checker import check
from teamform.core.formats.mission_reader import parse_mission
from teamform.core.model.plan import Coalition, Member, Plan, Sizing
from teamform.core.runtime.stopping import Stop
from teamform.workflows.selection.catalogue import open_catalogue
from teamform.workflows.teams.sizing import size_tasks


@pytest.fixture
def catalogue(tmp_path):
    return open_catalogue(f"sqlite:///{tmp_path / 'sizes.db'}")


def mission_with(builders, schema="CBB", **more):
    return parse_mission(
        {
            "agents": [{"id": "builder", "count": builders, "services": ["build"]}],
            "tasks": [{"id": "wall", "construction": {"schema": schema, "service": "build"}}],
            **more,
        }
    )


def evolutions(caplog):
    return [record.args[1] for record in caplog.records if record.msg.startswith("Evolving")]


def test_a_task_gets_the_smallest_sufficient_team_and_a_second_run_evolves_nothing(
    catalogue, caplog
):
    caplog.set_level(logging.INFO, "teamform")
    mission = mission_with(20)
    sized = size_tasks(mission, catalogue, generations=25)
    (task,) = sized.tasks
    *smaller, chosen = task.curves[0].points
    assert task.sizing == (chosen.size, "cone2", chosen.success)
    assert chosen.size == len(smaller) + 1 >= 3
    assert max(point.success for point in smaller) < 0.9 <= chosen.success
    assert sized.mission.tasks[0].services == {"build": chosen.size}

    members = tuple(Member(agent.id, "build") for agent in mission.agents[: chosen.size])
    plan = Plan((Coalition("wall", members),))
    assert not check(mission, plan).valid
    assert check(mission, sized.annotate(plan)).valid

    assert size_tasks(mission, catalogue, generations=25) == sized
    assert evolutions(caplog) == ["cone2"]


@pytest.mark.parametrize("mission", [mission_with(2), mission_with(9, max_coalition_size=2)])
def test_with_too_few_robots_every_method_is_tried_and_the_task_is_unassigned(catalogue, mission):
    quick = {"population": 10, "steps": 200}
    sized = size_tasks(mission, catalogue, generations=2, options={"cone2": quick, "neat": quick})
    assert [curve.method for curve in sized.tasks[0].curves] == ["cone2", "neat"]
    assert sized.mission.tasks[0].slots == 3
    (unassigned,) = sized.annotate(Plan()).unassigned
    assert "no team of up to 2 x build" in unassigned.reason


def test_work_cut_short_is_not_stored(catalogue):
    stop = Stop()

    def interrupt_at_the_third(step, done=0, total=None):
        if done == 3:
            stop.interrupt()

    mission = mission_with(20)
    cut = size_tasks(mission, catalogue, generations=25, stop=stop, progress=interrupt_at_the_third)
    assert "cone2 ran out of time" in cut.tasks[0].reason
    assert size_tasks(mission, catalogue, generations=25).tasks[0].sizing


def test_a_known_size_is_kept(catalogue):
    sizing = Sizing(7, "neat", 0.95)
    sized = size_tasks(mission_with(9), catalogue, known={"wall": sizing}, stop=Stop(0))
    assert (sized.tasks[0].sizing, sized.mission.tasks[0].slots) == (sizing, 7)
