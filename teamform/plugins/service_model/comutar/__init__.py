"""A18, CoMutaR, after Shiroma & Campos (2009).

Tasks are auctioned once each, as their prerequisites are awarded. A bid is a coalition of actions:
one for each slot, and one for each input that those need. It is admissible if every resource
holds under its claims and all that were awarded before, so an agent can serve several tasks.
The cheapest bid wins, and nobody is evicted.

An agent has one action for each service, with the mission's `claims`, unless it declares its own:

    extra: {comutar: {shared: {link: 5}}}       # On the mission: resources that all draw on.
    extra: {comutar: {actions: [                # On an agent.
      {provides: push, needs: [pose], cost: 1, claims: {cpu: 2, link: 3}, places: [door]}]}}

Guarantee: no resource is oversubscribed, and each award is the cheapest given the earlier ones.
Cost: a matching for each task; with declared actions, a bounded search that notes if it was cut.
Departures: a member fills one slot of a task, and serves several tasks only under `overlap`.
A bid includes its members' costs. Only the winning bid is worked out, though all are counted.
"""

import heapq

from teamform.core.api import Coalition, Feature, Outcome, Plan, Run
from teamform.core.parts import Allocation, downstream_utility, members_of
from teamform.plugins.service_model.comutar.actions import Actions, Bid
from teamform.plugins.service_model.comutar.bidding import Search

SEARCH_STEPS = 1_000_000  # Shared among the tasks, each of which gets at least the next number.
FEWEST_STEPS = 1_000
NO_CLAIMS = "the mission has `overlap` and no `claims`, so each slot takes a whole agent"
CUT_SHORT = "the search for some bids was cut short, so cheaper ones may exist"


def solve(run: Run, *, max_depth: int) -> Outcome:
    mission, allocation = run.mission, Allocation(run)
    actions, ahead = Actions(allocation), downstream_utility(mission)
    steps = max(FEWEST_STEPS, int(SEARCH_STEPS * run.effort / (len(mission.tasks) or 1)))
    unshared = mission.overlap and Feature.CLAIMS not in mission.features
    notes = dict.fromkeys([NO_CLAIMS] if unshared else [])
    blockers = [len(earlier) for earlier in mission.prerequisites]
    ready = sorted((-task.utility, t) for t, task in enumerate(mission.tasks) if not task.after)
    coalitions, messages, bids = [], 0, {}
    while ready and not run.stop():
        _, t = heapq.heappop(ready)
        task, bid = mission.tasks[t], None
        if (team := allocation.staff(t)) is not None:
            bid = actions.plain_bid(team)
            if actions.declared:
                bid = (search := Search(actions, t, max_depth, steps)).cheapest()
                notes |= dict.fromkeys([CUT_SHORT] if search.was_cut else [])
        messages += _messages(allocation, t, bid)
        if bid is None or allocation.cost(bid.team) > task.utility + ahead[t]:
            continue
        actions.award(bid)
        bids[task.id] = bid.cost
        coalitions.append(Coalition(task.id, members_of(mission, bid.team)))
        for later in mission.successors[t]:
            blockers[later] -= 1
            if not blockers[later]:
                heapq.heappush(ready, (-mission.tasks[later].utility, later))
    return Outcome(Plan(tuple(coalitions)), messages, tuple(notes), {"bids": bids})


def _messages(allocation: Allocation, t: int, bid: Bid | None) -> int:
    """The announcement, each leader's queries and their replies, the bids, and the start orders."""
    task, agents = allocation.mission.tasks[t], len(allocation.offers)
    if not task.services:
        return agents
    first = next(iter(task.services))
    queries = [service for service, count in task.services.items() if count > (service == first)]
    replies = sum(allocation.supply(service) - (service == first) for service in queries)
    inputs = len({name for action in bid.actions for name in action.needs}) if bid else 0
    each = (len(queries) + inputs) * (agents - 1) + replies + inputs
    leaders = allocation.supply(first)
    return agents + leaders * each + (2 * leaders + len(bid.team) - 1 if bid else 0)
