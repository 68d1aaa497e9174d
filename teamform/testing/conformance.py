"""The conformance suite: small named checks, chosen by what a plugin declares."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

from teamform.core.contract import Algorithm, Optimizer, Plugin
from teamform.core.model.features import Feature
from teamform.testing import planners
from teamform.testing.cases import usable


@dataclass(frozen=True)
class Check:
    """One check of one plugin. Calling it raises AssertionError on a fault."""

    name: str
    run: Callable[[], None]

    def __call__(self) -> None:
        self.run()


def checks_for(plugin: Plugin) -> list[Check]:
    """The checks that apply to an algorithm, an optimizer or a team-size method."""
    if not isinstance(plugin, Algorithm | Optimizer):
        from teamform.testing.team_size import CHECKS  # It brings in numba.

        return _named(plugin, CHECKS)
    basics = [
        planners.does_a_lone_easy_task,
        planners.survives_empty_missions,
        planners.survives_impossible_tasks,
    ]
    honoured = [
        Check(f"honours_{feature}", partial(planners.honours, plugin, feature))
        for feature in usable(plugin.features)
    ]
    further: list[Callable[[Any], None]] = [
        planners.honours_all_at_once,
        planners.repeats_with_the_same_seed,
        planners.leaves_the_mission_untouched,
        planners.obeys_the_stopping_rule,
    ]
    if isinstance(plugin, Optimizer):
        further += [planners.keeps_an_optimum, planners.proves_only_what_is_true]
    else:
        if Feature.UNTIMED in plugin.features:
            further.append(planners.works_through_the_dispatcher)
        if plugin.guarantee:
            further.append(planners.keeps_its_guarantee)
    return [*_named(plugin, basics), *honoured, *_named(plugin, further)]


def check_plugin(plugin: Plugin) -> None:
    """Run every check in this process, and raise one AssertionError that lists the faults."""
    faults = []
    for check in checks_for(plugin):
        try:
            check()
        except AssertionError as error:
            faults.append(f"{check.name}: {error}")
    if faults:
        raise AssertionError("\n".join([f"{plugin.name} does not conform:", *faults]))


def parametrize_with_checks(plugins: Iterable[Plugin]) -> Any:
    """Decorates `def test_conformance(check): check()`, making a pytest test of each check."""
    import pytest

    checks = [pytest.param(c, id=f"{p.name}-{c.name}") for p in plugins for c in checks_for(p)]
    return pytest.mark.parametrize("check", checks)


def _named(plugin: Plugin, functions: Iterable[Callable[[Any], None]]) -> list[Check]:
    return [Check(function.__name__, partial(function, plugin)) for function in functions]
