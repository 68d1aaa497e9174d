"""The conformance checks of algorithms and optimizers. Each raises AssertionError on a fault."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain

import numpy as np

from teamform.core.contract import Algorithm, Optimizer, OptimizerRun, Outcome
from teamform.core.dispatch.applicability import DISPATCHED, applicability
from teamform.core.dispatch.attempt import Attempt, attempt, failure, judged
from teamform.core.formats.mission_writer import mission_data
from teamform.core.model.data import to_json
from teamform.core.model.features import OPTIONAL, Feature
from teamform.core.model.objective import Score, Stated
from teamform.core.model.plan import Plan
from teamform.core.model.tolerance import TOLERANCE
from teamform.core.runtime.options import resolve_options
from teamform.core.runtime.stopping import Stop, clock
from teamform.testing.brute_force import Optimum, OutOfReach, optimum
from teamform.testing.cases import Case, fullest, plain, samples, simplest, usable

Planner = Algorithm | Optimizer

OBJECTIVES: tuple[Stated, ...] = (
    "utility",
    "cost",
    "tasks",
    "makespan",
    ["tasks", "agents", "distance"],
    [{"utility": 1, "travel_time": 0.2}, "busiest"],
)
TINY = ((3, 3), (4, 3), (4, 4), (5, 4), (2, 4), (6, 4))  # Within the reach of brute force.
GRACE_SECONDS = 2.0  # How long a plugin may take to return when its time is already up.
EFFORT = 0.02  # Of an optimizer's default iterations: tiny missions need few.


def honours(plugin: Planner, feature: Feature) -> None:
    """Its plans are valid on missions that use a feature that it declares."""
    _run_all(plugin, samples(simplest(plugin.features, feature)))


def honours_all_at_once(plugin: Planner) -> None:
    """Its plans are valid when its features meet, under each objective."""
    for features in fullest(plugin.features):
        _run_all(plugin, samples(features, objectives=OBJECTIVES))


def works_through_the_dispatcher(plugin: Algorithm) -> None:
    """Its plans are valid when it is offered one instant of a mission after another."""
    untimed = {Feature.PREREQUISITES, Feature.ASSIGN, Feature.FORBID, Feature.SIZE_LIMIT}
    network = plugin.features & {Feature.NETWORK}
    timed = DISPATCHED - {Feature.CONSUMABLES} | OPTIONAL - {Feature.REWIRE}
    kinds = [untimed | network, {Feature.TRAVEL}, timed | network]
    kinds += [{Feature.CONSUMABLES}] if Feature.RESOURCES in plugin.features else []
    for features in kinds:
        _run_all(plugin, samples(simplest(plugin.features, *features), [(3, 3), (6, 4), (4, 8)]))


def does_a_lone_easy_task(plugin: Planner) -> None:
    """It does a task that any one of the idle agents could do."""
    for case, result in _run_all(plugin, plain(plugin.features, 3, [1])):
        case.require(result.score and result.score.tasks, "it leaves the task undone")


def survives_empty_missions(plugin: Planner) -> None:
    """It returns a valid plan when there are no tasks, no agents, or neither."""
    kinds = (plain(plugin.features, *size) for size in ((2, []), (0, [1]), (0, [])))
    list(_runs(plugin, chain(*kinds)))


def survives_impossible_tasks(plugin: Planner) -> None:
    """It returns a valid plan when tasks need more than all the agents have."""
    _run_all(plugin, chain(*(plain(plugin.features, 2, needs) for needs in ([5], [9, 1, 5]))))


def repeats_with_the_same_seed(plugin: Planner) -> None:
    """The same seed gives the same plan and the same number of messages."""
    for case, first in _run_all(plugin, _varied(plugin)):
        again = _run(plugin, case)
        same = (first.plan, first.messages) == (again.plan, again.messages)
        case.require(same, "two runs with one seed differ; take all randomness from `run.rng`")


def leaves_the_mission_untouched(plugin: Planner) -> None:
    """The mission is the same after a run as before it."""
    for case in _varied(plugin):
        before = mission_data(case.mission)
        list(_runs(plugin, [case]))
        case.require(mission_data(case.mission) == before, "it changes the mission")


def obeys_the_stopping_rule(plugin: Planner) -> None:
    """It returns at once when its time is up, and with a valid plan wherever it is stopped."""
    features = simplest(plugin.features)
    for case in samples(features, [(6, 5)]):
        for asked in (1000, 5, 2, 1):  # The first run also does any importing and compiling.
            list(_runs(plugin, [case], partial(_StopAfter, asked)))
    for case, result in _runs(plugin, samples(features, [(12, 20), (80, 80)]), partial(Stop, 0)):
        fault = f"it goes on for {result.seconds:.1f} s after its time is up; ask `run.stop()`"
        case.require(result.seconds < GRACE_SECONDS, fault)


def keeps_its_guarantee(plugin: Algorithm) -> None:
    """It earns what it promises, against the optimum that brute force finds."""
    assert plugin.guarantee
    kinds = [simplest(plugin.features, feature) for feature in usable(plugin.features)]
    plainest = simplest(plugin.features)
    cases = chain(samples(plainest, TINY * 6), *(samples(k, TINY[:3]) for k in kinds))
    tested = False
    for case, best in _solved(
        c for c in cases if applicability(plugin, c.mission).name == "native"
    ):
        if (floor := plugin.guarantee.floor(case.mission, best.score.utility)) is not None:
            tested, earned = True, (_run(plugin, case).score or Score()).utility
            fault = f"it earns {earned:g}, below its promise of {floor:g}"
            case.require(earned >= floor - 10 * TOLERANCE, fault)
    if not tested:
        raise AssertionError("its guarantee applies to none of the generated missions")


def keeps_an_optimum(plugin: Optimizer) -> None:
    """Given the best plan, it returns none worse."""
    for case, best in _solved(_tiny(plugin)):
        result = _optimize(plugin, case, best, Stop())
        case.require(result.score, result.reason or "")
        key = (result.score or Score()).key(case.mission.objective)
        case.require(key >= best.score.key(case.mission.objective), "it makes the plan worse")


def proves_only_what_is_true(plugin: Optimizer) -> None:
    """Its bounds, and its claims that a plan is optimal, agree with brute force."""
    for case, best in _solved(_tiny(plugin)):
        result, objective = _run(plugin, case), case.mission.objective
        if result.score and (bound := result.details["bound"]):
            value, found = best.score.value(objective), result.score.value(objective)
            fault = f"its bound is {bound.value:g}, but a plan reaches {value:g}"
            case.require(objective.measure.sign * (value - bound.value) <= 10 * TOLERANCE, fault)
            is_best = np.allclose(result.score.key(objective), best.score.key(objective), 0, 1e-5)
            fault = f"it calls {found:g} optimal, but a better plan reaches {value:g}"
            case.require(is_best or not bound.optimal, fault)


def sample_plans(plugin: Planner) -> dict[str, str]:
    """Its plans for some missions, as JSON, to compare with those made in another process."""
    return {case.source: to_json(result.plan) for case, result in _runs(plugin, _varied(plugin))}


class _StopAfter(Stop):
    """Time runs out once it has been asked so often."""

    def __init__(self, asked: int) -> None:
        super().__init__()
        self._left = asked

    def __call__(self) -> bool:
        self._left -= 1
        return self._left < 0


def _varied(plugin: Planner) -> Iterator[Case]:
    for features in (simplest(plugin.features), *fullest(plugin.features)):
        yield from samples(features, [(5, 4), (8, 5)])


def _tiny(plugin: Optimizer) -> Iterator[Case]:
    for feature in usable(plugin.features):
        objectives = OBJECTIVES[
            len(feature) % len(OBJECTIVES) :
        ]  # So that each has its turn at the first size.
        cases = samples(simplest(plugin.features, feature), TINY[:2], objectives)
        yield from (case for case in cases if _takes(plugin, case))


def _solved(cases: Iterable[Case]) -> Iterator[tuple[Case, Optimum]]:
    for case in cases:
        try:
            yield case, optimum(case.mission, steps=20_000)
        except OutOfReach:
            continue


def _takes(plugin: Planner, case: Case) -> bool:
    if isinstance(plugin, Optimizer):
        return case.mission.features <= plugin.features  # Whatever its share: these are all small.
    return not applicability(plugin, case.mission).reason


def _run(plugin: Planner, case: Case, stop: Stop | None = None) -> Attempt:
    if isinstance(plugin, Optimizer):
        result = _optimize(plugin, case, Optimum(Plan(), Score()), stop or Stop())
    else:
        result = attempt(plugin, case.mission, stop=stop)
    case.require(result.status == "ok", result.reason or "")
    case.require(result.messages >= 0, "it counts fewer than no messages")
    try:
        to_json(result)
    except (TypeError, ValueError) as error:
        case.require(False, f"its outcome is not JSON data: {error}")
    return result


def _optimize(plugin: Optimizer, case: Case, start: Optimum, stop: Stop) -> Attempt:
    rng = np.random.default_rng(0)
    run = OptimizerRun(case.mission, start.plan, start.score, rng, stop, effort=EFFORT)
    try:
        code, started = plugin.load(), clock()
        found = code(run, **resolve_options([plugin])[plugin.name])
        outcome = Outcome(found.plan, details={"bound": found.bound})
        return judged(plugin.name, case.mission, outcome, clock() - started)
    except (Exception, SystemExit) as error:
        return failure(plugin.name, error, 0.0)


def _runs(
    plugin: Planner, cases: Iterable[Case], stop: Callable[[], Stop] = Stop
) -> Iterator[tuple[Case, Attempt]]:
    """Its valid results on the cases that it takes."""
    return ((case, _run(plugin, case, stop())) for case in cases if _takes(plugin, case))


def _run_all(plugin: Planner, cases: Iterable[Case]) -> list[tuple[Case, Attempt]]:
    """As `_runs`, but a plugin that takes no case has shown nothing, and fails."""
    cases = list(cases)
    if not (results := list(_runs(plugin, cases))):
        if not cases or isinstance(plugin, Optimizer):
            raise AssertionError("it declares too few features to take any generated mission")
        cases[0].require(
            False, f"it does not run: {applicability(plugin, cases[0].mission).reason}"
        )
    return results
