"""The search for CoMutaR's cheapest admissible coalition of actions."""

from collections.abc import Iterator
from typing import NamedTuple

from teamform.core.parts.staffing import within_limit
from teamform.errors import fold
from teamform.plugins.service_model.actions import Action, Actions, Bid


class Need(NamedTuple):
    name: str
    # The actions that wait for it, from the slot's own down. A slot has none.
    chain: tuple[Action, ...] = ()
    first: int = 0  # Like slots take their providers in order, so that no set is tried twice.


class Partial(NamedTuple):
    bid: Bid
    needs: tuple[Need, ...]


class Search:
    """Depth first and cheapest provider first, dropping what cannot beat the best bid so far."""

    def __init__(self, actions: Actions, task: int, max_depth: int, steps: int) -> None:
        self.actions, self.roster, self.max_depth = actions, actions.roster, max_depth
        self.task, self.steps = (
            actions.mission.tasks[task],
            steps + actions.mission.tasks[task].slots,
        )
        self.rank = {agent: k for k, agent in enumerate(actions.roster.run.pool(task))}
        self.was_cut = False
        self._providers: dict[str, list[Action]] = {}

    def cheapest(self) -> Bid | None:
        slots = [Need(fold(s)) for s, count in self.task.services.items() for _ in range(count)]
        stack, best = [iter([Partial(Bid(0.0, {}, ()), tuple(slots))])], None
        while stack and not self.roster.run.stop():
            if (partial := next(stack[-1], None)) is None:
                stack.pop()
            elif best is None or self._promise(partial) < (best.cost, len(best.team)):
                if partial.needs:
                    stack.append(self._extensions(partial))
                else:
                    best = partial.bid
        return best

    def _promise(self, partial: Partial) -> tuple[float, int]:
        """The least cost and the fewest members of any bid that completes this one."""
        slots = [self._able(need.name) for need in partial.needs if not need.chain]
        least = sum(min((action.cost for action in able), default=0.0) for able in slots)
        filled = sum(service is not None for service in partial.bid.team.values())
        return partial.bid.cost + least, max(len(partial.bid.team), filled + len(slots))

    def _extensions(self, partial: Partial) -> Iterator[Partial]:
        """Each way to meet the first need."""
        bid, (need, *rest) = partial
        providers = self._able(need.name)
        for k in range(need.first, len(providers)):
            if self.steps <= 0:
                self.was_cut = True
                return
            self.steps -= 1
            if extended := self._with(bid, need, providers[k]):
                inputs = extended.needs
                if not need.chain and rest and rest[0].name == need.name and not rest[0].chain:
                    rest[0] = Need(need.name, first=k + 1)
                yield Partial(extended.bid, (*inputs, *rest))

    def _with(self, bid: Bid, need: Need, action: Action) -> Partial | None:
        """The bid with the action meeting the need, and the inputs that this calls for."""
        agent, is_slot = action.agent, not need.chain
        if action in need.chain or (is_slot and (not action.service or bid.team.get(agent))):
            return None
        team = {**bid.team, agent: action.service if is_slot else bid.team.get(agent)}
        if not within_limit(self.roster.mission, len(team)):
            return None
        cost = bid.cost + (0.0 if agent in bid.team else self.roster.costs[agent])
        is_shared = action in self.actions.running and self.actions.engaged[agent]
        if action in bid.actions or (is_shared and not is_slot):
            return Partial(Bid(cost, team, bid.actions), ())
        chain = (*need.chain, action)
        too_deep = action.needs and len(chain) >= self.max_depth
        if too_deep or not self.actions.admits(action, bid.actions):
            return None
        inputs = tuple(Need(name, chain) for name in action.needs)
        return Partial(Bid(cost + action.cost, team, (*bid.actions, action)), inputs)

    def _able(self, name: str) -> list[Action]:
        """The actions that provide it and are still on offer, cheapest first."""
        if name not in self._providers:
            actions, costs = self.actions, self.roster.costs
            able = [
                action
                for action in actions.providers.get(name, ())
                if action.agent in self.rank
                and (action in actions.running or actions.admits(action))
            ]
            able.sort(
                key=lambda action: (action.cost + costs[action.agent], self.rank[action.agent])
            )
            self._providers[name] = able
        return self._providers[name]
