"""What every transform offers: a simpler mission, and a way there and back for plans."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

from teamform.core.model.mission import Mission
from teamform.core.model.plan import Coalition, Plan


class Transform:
    """This one changes nothing."""

    def __init__(self, original: Mission) -> None:
        self.original = original

    @cached_property
    def mission(self) -> Mission:
        return self.original

    def apply(self, plan: Plan) -> Plan:
        """A plan for the original, in the terms of `mission`."""
        return plan

    def restore(self, plan: Plan) -> Plan:
        """A plan for `mission`, in the original's terms."""
        return plan


def each(plan: Plan, change: Callable[[Coalition], Coalition]) -> Plan:
    return replace(plan, coalitions=tuple(map(change, plan.coalitions)))
