"""One agent joins the coalition being formed: the slot that it fills, and what it gives."""

from typing import Any

from teamform.core.parts import inlined, step
from teamform.plugins.optimizers.lns.coalitions.state import State
from teamform.plugins.optimizers.lns.common.basics import below, uniform
from teamform.plugins.optimizers.lns.common.records import NONE, SLACK


@step
def begin(s: State, task: Any) -> None:
    """Start a coalition with no members. `unmet` counts the things that it still lacks."""
    scratch = s.scratch
    scratch.size, scratch.groups, scratch.work_missing = 0, task.groups, task.workload
    scratch.unmet = task.slots + task.assign_end - task.assign + (task.workload > 0)
    for j in range(task.needs_end - task.needs):
        need, demand = s.needs[task.needs + j], s.demands[j]
        demand.missing, demand.open = need.amount, need.amount > SLACK
        demand.weight = s.capabilities[need.capability].price
        scratch.unmet += demand.open and task.needs + j >= task.resources and not need.together
    groups = task.groups
    while groups:
        scratch.unmet += 1
        groups &= groups - 1


@inlined
def _free_residual(s: State, task: Any, g: int, slot: int, j: int) -> float:
    """What a position can give of need `j`, once its slot's claim is met."""
    if slot == NONE or not s.rules.has_claims:
        return s.residual[g, j]
    resource = s.capabilities[s.needs[task.needs + j].capability].resource
    return s.residual[g, j] - s.claims[s.needs[task.needs + slot].capability, resource]


@step
def _whole_groups(s: State, task: Any, g: int, slot: int) -> int:
    """Those of the unmet `together` groups that a position could give in full."""
    groups = s.scratch.groups
    for j in range(task.resources - task.needs, task.needs_end - task.needs):
        need = s.needs[task.needs + j]
        if _free_residual(s, task, g, slot, j) < need.amount - SLACK:
            groups &= ~need.together
    return groups


@inlined
def usefulness(s: State, task: Any, g: int) -> float:
    """The worth of what a position would add to the coalition. It only falls as others join."""
    worth, services = 0.0, task.resources - task.needs
    for j in range(services):
        if s.demands[j].open and s.residual[g, j] > 0:
            worth = task.size / task.slots
            break
    groups = _whole_groups(s, task, g, NONE) if s.scratch.groups else 0
    for j in range(services, task.needs_end - task.needs):
        demand, need = s.demands[j], s.needs[task.needs + j]
        if need.together:
            worth += demand.weight * need.amount * (need.together & groups != 0)
        elif demand.open and s.residual[g, j] > SLACK:
            worth += demand.weight * min(demand.missing, s.residual[g, j])
    if s.scratch.work_missing > 0:
        worth += task.size * min(s.scratch.work_missing, s.positions[g].work) / task.workload
    s.scratch.work += 6 + 2 * (task.needs_end - task.needs)
    return worth


@step
def _reopen(s: State, task: Any) -> None:
    """Find the services that can take one more: by a free slot, or by moving a member on."""
    services, bank, grew = task.resources - task.needs, s.scratch.bank, False
    for j in range(services):
        s.demands[j].open = s.demands[j].missing > 0
        grew |= s.demands[j].missing > 0
    while grew:
        grew = False
        s.scratch.work += s.scratch.size * (2 + services)
        for m in range(bank, bank + s.scratch.size):
            member = s.members[m]
            # Another slot's claim might not leave what the member has given.
            fixed = member.slot == NONE or (s.rules.has_claims and member.gave)
            if fixed or s.demands[member.slot].open:
                continue
            for j in range(services):
                if s.demands[j].open and s.residual[member.position, j] > 0:
                    demand = s.demands[member.slot]
                    demand.open, demand.mover, demand.target, grew = True, m, j, True
                    break


@inlined
def _take_slot(s: State, task: Any, member: Any) -> None:
    for j in range(task.resources - task.needs):
        needier = member.slot == NONE or s.demands[j].missing > s.demands[member.slot].missing
        if needier and s.demands[j].open and s.residual[member.position, j] > 0:
            member.slot = j
    j = member.slot
    if j == NONE:
        return
    while s.demands[j].missing == 0:
        s.members[s.demands[j].mover].slot = s.demands[j].target
        j = s.demands[j].target
    s.demands[j].missing -= 1
    s.scratch.unmet -= 1
    if j != member.slot or s.demands[j].missing == 0:
        _reopen(s, task)


@step
def _give_groups(s: State, task: Any, m: int) -> int:
    """Give the `together` groups that the member can. Returns the `apart` groups that it used."""
    member, used = s.members[m], 0
    first, count = task.resources - task.needs, task.needs_end - task.needs
    groups = _whole_groups(s, task, member.position, member.slot)
    while groups:
        group, touched, clash = groups & -groups, used, False
        groups -= group
        for j in range(first, count):
            need = s.needs[task.needs + j]
            if need.together & group and not s.shares[m, j]:
                clash |= touched & need.apart != 0
                touched |= need.apart
        if not clash:
            used, member.gave = touched, True
            s.scratch.groups -= group
            s.scratch.unmet -= 1
            for j in range(first, count):
                if s.needs[task.needs + j].together & group:
                    s.shares[m, j] = s.needs[task.needs + j].amount
    return used


@inlined
def _give(s: State, task: Any, m: int) -> None:
    member = s.members[m]
    first, count = task.resources - task.needs, task.needs_end - task.resources
    used = _give_groups(s, task, m) if s.scratch.groups else 0
    k = below(s, count)  # Which of the resources that must be apart it gives is left to chance.
    for _ in range(count):
        k = k + 1 if k + 1 < count else 0
        need, demand = s.needs[task.resources + k], s.demands[first + k]
        amount = min(
            demand.missing, _free_residual(s, task, member.position, member.slot, first + k)
        )
        if demand.open and amount > SLACK and not need.together and not need.apart & used:
            s.shares[m, first + k], member.gave = amount, True
            used |= need.apart
            demand.missing -= amount
            demand.open = demand.missing > SLACK
            s.scratch.unmet -= not demand.open


@step
def join(s: State, task: Any, g: int) -> None:
    scratch, position = s.scratch, s.positions[g]
    m = scratch.bank + scratch.size
    member = s.members[m]
    member.position, member.slot, member.gave, position.chosen = g, NONE, False, True
    scratch.size += 1
    scratch.unmet -= s.agent_marks[position.agent].assigned == scratch.search
    scratch.work += 25 + 6 * (task.needs_end - task.needs)
    for j in range(task.resources - task.needs, task.needs_end - task.needs):
        s.shares[m, j] = 0.0
    # A claim takes from what a member can give, so sometimes the contribution comes first.
    gives = task.resources < task.needs_end
    if not (gives and s.rules.has_claims and uniform(s) < 0.25):
        _take_slot(s, task, member)
    if gives:
        _give(s, task, m)
        if s.rules.has_claims and member.slot == NONE and not member.gave:
            _take_slot(s, task, member)
        if s.rules.has_claims and member.slot != NONE and member.gave:
            _reopen(s, task)  # It can no longer move to another slot.
    if scratch.work_missing > 0:
        scratch.work_missing -= position.work * (1 + 1e-12)
        scratch.unmet -= scratch.work_missing <= 0


@step
def _others_cover(s: State, task: Any, m: int, commit: bool) -> bool:
    """Whether the other members can give what member `m` does. With `commit`, they do."""
    bank = s.scratch.bank
    for j in range(task.resources - task.needs, task.needs_end - task.needs):
        missing, need = s.shares[m, j], s.needs[task.needs + j]
        if not missing:
            continue
        for k in range(bank, bank + s.scratch.size):
            other = s.members[k]
            if k != m and not need.together and (not need.apart or s.shares[k, j] > 0):
                spare = _free_residual(s, task, other.position, other.slot, j) - s.shares[k, j]
                amount = max(0.0, min(missing, spare))
                missing -= amount
                if commit:
                    s.shares[k, j] += amount
        s.scratch.work += 3 * s.scratch.size
        if missing > 1e-12:
            return False
    return True


@step
def dismiss_spares(s: State, task: Any) -> None:
    """Dismiss early members whom later ones have made needless."""
    scratch = s.scratch
    for m in range(scratch.bank + min(scratch.size - 2, 16), scratch.bank - 1, -1):
        member = s.members[m]
        assigned = s.agent_marks[s.positions[member.position].agent].assigned == scratch.search
        if member.slot == NONE and not assigned and _others_cover(s, task, m, False):
            _others_cover(s, task, m, True)
            scratch.size -= 1
            s.members[m] = s.members[scratch.bank + scratch.size]
            for j in range(task.needs_end - task.needs):
                s.shares[m, j] = s.shares[scratch.bank + scratch.size, j]
