"""The search for CoMutaR's cheapest admissible coalition of actions."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from teamform.core.parts import within_limit
from teamform.errors import fold
from teamform.plugins.service_model.comutar.actions import Action, Actions, Bid


class Need(NamedTuple):
    name: str
    consumer: Action | None = None  # The action whose input it is. A slot has none.
    first: int = 0  # Like slots take their providers in order, so that no set is tried twice.


class Partial(NamedTuple):
    bid: Bid
    needs: tuple[Need, ...]
    feeds: tuple[tuple[Action, Action], ...] = ()  # Pairs of a consumer and its provider.


class Search:
    """Depth first, slots before inputs and cheapest provider first, bounded by the best bid."""

    def __init__(self, actions: Actions, task: int, max_depth: int, steps: int) -> None:
        self.actions, self.allocation, self.max_depth = actions, actions.allocation, max_depth
        self.task = actions.mission.tasks[task]
        self.steps = steps + self.task.slots
        self.rank = {agent: k for k, agent in enumerate(actions.allocation.run.pool(task))}
        self.best: Bid | None = None
        self.was_cut = False
        self._providers: dict[str, list[Action]] = {}

    def cheapest(self) -> Bid | None:
        slots = [Need(fold(s)) for s, count in self.task.services.items() for _ in range(count)]
        if not all(self._able(slot.name) for slot in slots):
            return None
        stack = [iter([Partial(Bid(0.0, {}, ()), tuple(slots))])]
        while stack and not self.allocation.run.stop():
            if (partial := next(stack[-1], None)) is None:
                stack.pop()
            elif partial.needs:
                stack.append(self._extensions(partial))
            elif self._may_win(partial.bid.cost, partial.bid):
                self.best = partial.bid
        return self.best

    def _may_win(self, cost: float, bid: Bid) -> bool:
        size = max(len(bid.team), self.task.slots)
        return self.best is None or (cost, size) < (self.best.cost, len(self.best.team))

    def _extensions(self, partial: Partial) -> Iterator[Partial]:
        """Each way to meet the first need."""
        bid, (need, *rest), feeds = partial
        least = bid.cost + sum(self._price(self._able(n.name)[0]) for n in rest if not n.consumer)
        providers = self._able(need.name)
        for k in range(need.first, len(providers)):
            # An input may come free, from an action that is running or in the bid already.
            if not self._may_win(
                least + (0.0 if need.consumer else self._price(providers[k])), bid
            ):
                return
            if self.steps <= 0:
                self.was_cut = True
                return
            self.steps -= 1
            fed = (*feeds, (need.consumer, providers[k])) if need.consumer else feeds
            if need.consumer and _is_too_deep(fed, self.max_depth):
                continue
            if extended := self._with(bid, need, providers[k]):
                if rest and not rest[0].consumer and rest[0].name == need.name:
                    rest[0] = Need(need.name, first=k + 1)
                yield Partial(extended.bid, (*rest, *extended.needs), fed)

    def _with(self, bid: Bid, need: Need, action: Action) -> Partial | None:
        """The bid with the action meeting the need, and the inputs that this calls for."""
        agent, is_slot = action.agent, not need.consumer
        if is_slot and (not action.service or bid.team.get(agent)):
            return None
        team = {**bid.team, agent: action.service if is_slot else bid.team.get(agent)}
        if not within_limit(self.allocation.mission, len(team)):
            return None
        cost = bid.cost + (0.0 if agent in bid.team else self.allocation.costs[agent])
        if action in bid.actions or (not is_slot and self.actions.is_shared(action)):
            return Partial(Bid(cost, team, bid.actions), ())
        if not self.actions.admits(action, bid.actions):
            return None
        inputs = tuple(Need(name, action) for name in action.needs)
        return Partial(Bid(cost + action.cost, team, (*bid.actions, action)), inputs)

    def _price(self, action: Action) -> float:
        return action.cost + self.allocation.costs[action.agent]

    def _able(self, name: str) -> list[Action]:
        """The actions that provide it and could get their own inputs, cheapest first."""
        if name not in self._providers:
            able = list(self._on_offer(name))
            inputs = {need for action in able for need in action.needs}
            lacking = {need for need in inputs if not any(self._on_offer(need))}
            running = self.actions.running
            able = [a for a in able if a in running or lacking.isdisjoint(a.needs)]
            self._providers[name] = sorted(able, key=lambda a: (self._price(a), self.rank[a.agent]))
        return self._providers[name]

    def _on_offer(self, name: str) -> Iterator[Action]:
        actions = self.actions
        for action in actions.providers.get(name, ()):
            if action.agent in self.rank and (actions.is_shared(action) or actions.admits(action)):
                yield action


def _is_too_deep(feeds: Sequence[tuple[Action, Action]], max_depth: int) -> bool:
    """Whether some chain has more actions than that. A cycle is a chain without an end."""
    reached = {provider for _, provider in feeds}
    for _ in range(max_depth - 1):
        reached = {provider for consumer, provider in feeds if consumer in reached}
    return bool(reached)
