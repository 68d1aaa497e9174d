"""The suite passes every bundled plugin, and catches plugins that are wrong on purpose."""

import random
import time
from dataclasses import replace

import pytest

from teamform.core.api import (
    Algorithm,
    Bound,
    Feature,
    Guarantee,
    Improvement,
    Optimizer,
    Outcome,
    Plan,
)
from teamform.core.loader import load_plugins
from teamform.testing import check_plugin, checks_for, optimum, parametrize_with_checks, planners
from teamform.workflows.plugins import new_plugin

REGISTRY = load_plugins()


@parametrize_with_checks([*REGISTRY.of_kind(Algorithm), *REGISTRY.of_kind(Optimizer)])
def test_bundled_plugins_conform(check):
    check()


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    module = new_plugin("sound", tmp_path_factory.mktemp("sound")).module
    return load_plugins([module]).plugins["sound"]


def short_handed(solve, run):
    coalitions = solve(run).plan.coalitions
    return Outcome(Plan(tuple(c._replace(members=c.members[:1]) for c in coalitions)))


def idle(solve, run):
    return Outcome(Plan())


def needs_a_task(solve, run):
    max(task.utility for task in run.mission.tasks)
    return solve(run)


def expects_success(solve, run):
    outcome = solve(run)
    return outcome if outcome.plan.coalitions[0] else None


def own_dice(solve, run):
    agents = random.SystemRandom().sample(run.mission.agents, len(run.mission.agents))
    return solve(replace(run, mission=replace(run.mission, agents=tuple(agents))))


def meddles(solve, run):
    vars(run.mission)["tasks"] = run.mission.tasks[::-1]
    return solve(run)


def dawdles(solve, run):
    time.sleep(0.005 * len(run.mission.tasks))
    return solve(run)


def drops_members_when_stopped(solve, run):
    return short_handed(solve, replace(run, stop=bool)) if run.stop() else solve(run)


def remembers_agents_by_number(solve, run):
    agents = tuple(a._replace(id=f"r{i + 1}") for i, a in enumerate(run.mission.agents))
    return solve(replace(run, mission=replace(run.mission, agents=agents)))


def leaks_an_object(solve, run):
    return replace(solve(run), details={"state": object()})


def run_check(plugin, name):
    next(check for check in checks_for(plugin) if check.name == name)()


@pytest.mark.parametrize(
    ("fault", "check", "message"),
    [
        (short_handed, "honours_services", r"invalid: t\d needs .* on mission_with\(\['services'"),
        (short_handed, "honours_resources", "and gets"),
        (idle, "does_a_lone_easy_task", "undone"),
        (needs_a_task, "survives_empty_missions", "ValueError"),
        (expects_success, "survives_impossible_tasks", "IndexError"),
        (own_dice, "repeats_with_the_same_seed", "run.rng"),
        (meddles, "leaves_the_mission_untouched", "changes the mission"),
        (dawdles, "obeys_the_stopping_rule", "after its time is up"),
        (drops_members_when_stopped, "obeys_the_stopping_rule", "invalid"),
        (remembers_agents_by_number, "works_through_the_dispatcher", "invalid|KeyError"),
        (leaks_an_object, "honours_services", "not JSON"),
    ],
)
def test_a_faulty_algorithm_is_caught(sound, monkeypatch, fault, check, message):
    monkeypatch.setattr(planners, "GRACE_SECONDS", 0.3 if fault is dawdles else 60)
    faulty = replace(sound, run=lambda run, **o: fault(lambda r: sound.run(r, **o), run))
    with pytest.raises(AssertionError, match=message):
        run_check(faulty, check)


@pytest.mark.parametrize(
    "feature", ["network", "placement", "prerequisites", "size_limit", "assign", "timed"]
)
def test_a_feature_that_is_declared_and_ignored_is_caught(sound, feature):
    with pytest.raises(AssertionError, match="invalid"):
        run_check(
            replace(sound, features=sound.features | {Feature(feature)}), f"honours_{feature}"
        )


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"guarantee": Guarantee("Optimal.", lambda _, best: best)}, "below its promise"),
        ({"guarantee": Guarantee("Hollow.", lambda *_: None)}, "applies to none"),
        ({"declines": lambda *_: "too large"}, "does not run: too large"),
    ],
)
def test_a_false_claim_is_caught(sound, change, message):
    with pytest.raises(AssertionError, match=message):
        check_plugin(replace(sound, **change))


def test_a_sound_algorithm_with_a_true_guarantee_passes(sound):
    check_plugin(replace(sound, guarantee=Guarantee("No loss.", lambda *_: 0.0)))


def solved(run, bound):
    best = optimum(run.mission)
    return Improvement(best.plan, bound(best.score.value(run.mission.objective)))


@pytest.mark.parametrize(
    ("run", "check", "message"),
    [
        (lambda run: Improvement(Plan()), "keeps_an_optimum", "worse"),
        (lambda run: solved(run, lambda v: Bound(v - 1)), "proves_only_what_is_true", "its bound"),
        (
            lambda run: replace(solved(run, lambda v: Bound(v, True)), plan=run.plan),
            "proves_only_what_is_true",
            "optimal",
        ),
    ],
)
def test_a_faulty_optimizer_is_caught(run, check, message):
    features = frozenset({Feature.UNTIMED, Feature.SERVICES})
    with pytest.raises(AssertionError, match=message):
        run_check(Optimizer(name="faulty", summary="", run=run, features=features), check)


def test_an_optimizer_is_tested_whatever_share_it_claims():
    features = frozenset({Feature.UNTIMED, Feature.SERVICES})
    shy = Optimizer(
        name="shy", summary="", run=lambda _: 1 / 0, features=features, share=lambda _: 0
    )
    with pytest.raises(AssertionError, match="ZeroDivisionError"):
        check_plugin(shy)
