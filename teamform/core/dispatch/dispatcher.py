"""The dispatcher, which makes an algorithm that plans one instant usable on a whole mission."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from teamform.core.contract import Outcome, Run
from teamform.core.dispatch.offer import instant
from teamform.core.instance.arrays import Bools, Floats, Ints
from teamform.core.model.network import is_connected
from teamform.core.model.plan import Coalition, Member, Plan, Unassigned
from teamform.core.model.tolerance import SLACK
from teamform.core.scheduling.matching import within_limit
from teamform.core.scheduling.schedule import Schedule
from teamform.core.transforms.utility import downstream_utility

# A timed offer holds this many tasks, or two for each free agent, so that a long backlog does not
# make every event slow.
PAGE = 48
# A task is given up after this many offers from which nothing at all was taken.
PATIENCE = 30


def dispatch(solve: Callable[[Run], Outcome], run: Run) -> Outcome:
    """At each event, offer the ready tasks and the free agents, and schedule what comes back.

    Without time there is one event, at which tasks are offered in waves as their prerequisites
    are met. A coalition that would be late is offered again alone, to the agents that are not.
    """
    return _Dispatcher(solve, run).outcome()


class _Dispatcher:
    def __init__(self, solve: Callable[[Run], Outcome], run: Run) -> None:
        self.solve, self.run, self.mission = solve, run, run.mission
        self.schedule = Schedule(run.mission)
        self.messages = self.offers = 0
        self.notes: dict[str, None] = {}
        self.reasons: dict[str, Unassigned] = {}
        self.utility = self.schedule.arrays.of_tasks("utility")
        self.decay = self.schedule.arrays.of_tasks("decay")
        self.downstream_utility = np.array(downstream_utility(run.mission))
        self.refusals = np.zeros(len(run.mission.tasks), dtype=int)
        self.alone = np.array([bool(t.assign) or t.needs_nothing for t in run.mission.tasks], bool)
        self.holds = self.schedule.arrays.offers.astype(float)

    def outcome(self) -> Outcome:
        schedule, now = self.schedule, 0.0
        while now < np.inf and not self.run.stop():
            if not self._event(now):
                now = self._next_event(now)
        done = {coalition.task for coalition in schedule.coalitions}
        left_out = tuple(entry for task, entry in self.reasons.items() if task not in done)
        plan = Plan(tuple(schedule.coalitions), left_out)
        return Outcome(plan, self.messages, tuple(self.notes), {"offers": self.offers})

    def _next_event(self, now: float) -> float:
        if self.schedule.done.all():
            return np.inf
        times = np.concatenate([self.schedule.free_at, self.schedule.opens[~self.schedule.done]])
        return float(times[times > now].min(initial=np.inf))

    def _event(self, now: float) -> bool:
        """Make offers until one is taken up, and say whether one was."""
        schedule = self.schedule
        agents = np.flatnonzero(schedule.free_at <= now)
        tasks = self._ready(now, agents)
        if not len(tasks):
            return False
        tasks, arrivals = self._by_priority(tasks, agents)
        before = len(schedule.coalitions)
        for task in tasks[self.alone[tasks]].tolist():
            self._offer_alone(task, now)
        tasks, arrivals = tasks[~self.alone[tasks]], arrivals[~self.alone[tasks]]
        size = max(PAGE, 2 * len(agents)) if self.mission.timed else len(tasks) + 1
        for first in range(0, len(tasks), size):
            if len(schedule.coalitions) > before or (first and self._next_event(now) < np.inf):
                break
            page = slice(first, first + size)
            for task in self._schedule(self._ask(tasks[page], agents, arrivals[page])):
                self._offer_alone(task, now)
            self.refusals[tasks[page]] += len(schedule.coalitions) == before
        return len(schedule.coalitions) > before

    def _ready(self, now: float, agents: Ints) -> Ints:
        """The open tasks for which the free agents have enough in total."""
        schedule, arrays = self.schedule, self.schedule.arrays
        tasks = np.flatnonzero(
            ~schedule.done & (schedule.opens <= now) & (self.refusals < PATIENCE)
        )
        # Whoever can still be on time was offered the task when it became free, or it opened.
        tasks = tasks[
            now + schedule.calendar.duration[tasks] <= schedule.calendar.deadline[tasks] + SLACK
        ]
        staffed = (arrays.slots[tasks] <= self.holds[agents].sum(axis=0)).all(axis=1)
        supplied = (arrays.needs[tasks] <= schedule.left[agents].sum(axis=0) + SLACK).all(axis=1)
        return tasks[staffed & supplied]

    def _by_priority(self, tasks: Ints, agents: Ints) -> tuple[Ints, Floats]:
        """The tasks that enough agents can reach in time, the most valuable and nearest first."""
        arrivals, enough, nearest = self._reach(tasks, agents)
        if not enough.all():  # Give up on those that the busy agents could not reach either.
            doubtful = tasks[~enough]
            _, hope, _ = self._reach(doubtful, np.arange(len(self.holds)))
            self.refusals[doubtful[~hope]] = PATIENCE
        order = np.lexsort((nearest, -self._worth(tasks, arrivals), self.refusals[tasks]))
        order = order[enough[order]]
        return tasks[order], arrivals[order]

    def _reach(self, tasks: Ints, agents: Ints) -> tuple[Floats, Bools, Floats]:
        """The arrivals, whether those in time have enough, and the first that is of any use."""
        schedule, arrays = self.schedule, self.schedule.arrays
        arrivals = schedule.arrivals(tasks, agents)
        has = np.hstack([self.holds[agents], schedule.left[agents]])
        needs = np.hstack([arrays.slots[tasks], arrays.needs[tasks]])
        enough = np.all(needs <= np.isfinite(arrivals) @ has + SLACK, axis=1)
        nearest = np.where(needs @ has.T > 0, arrivals, np.inf).min(axis=1, initial=np.inf)
        return arrivals, enough, nearest

    def _worth(self, tasks: Ints, arrivals: Floats) -> Floats:
        """What each task would earn if it were done now, and what it would unlock."""
        worth = self.utility[tasks]
        if self.decay.any():
            first = np.nan_to_num(arrivals.min(axis=1, initial=np.inf), posinf=0.0)
            ends = (
                np.maximum(first, self.schedule.opens[tasks])
                + self.schedule.calendar.duration[tasks]
            )
            worth = np.maximum(0.0, worth - self.decay[tasks] * ends)
        return worth + self.downstream_utility[tasks]

    def _ask(self, tasks: Ints, agents: Ints, arrivals: Floats) -> tuple[Coalition, ...]:
        worth = self._worth(tasks, arrivals).tolist()
        offer, arrivals = instant(self.schedule, tasks, agents, arrivals, worth)
        running = tuple(
            coalition
            for coalition in self.run.running
            if coalition.task in offer.task_index
            and offer.agent_index.keys() >= {*coalition.agents}
        )
        # However many offers there are, their efforts sum to little more than one whole run's.
        self.offers += 1
        effort = self.run.effort / (
            len(self.mission.tasks) if self.mission.timed else self.offers**2
        )
        outcome = self.solve(
            replace(self.run, mission=offer, arrivals=arrivals, running=running, effort=effort)
        )
        self.messages += outcome.messages
        self.notes |= dict.fromkeys(outcome.notes)
        self.reasons |= {entry.task: entry for entry in outcome.plan.unassigned}
        return outcome.plan.coalitions

    def _offer_alone(self, t: int, now: float) -> None:
        """Offer one task to the agents that can be on time: its own first, then the nearest."""
        schedule, task = self.schedule, self.mission.tasks[t]
        tasks, agents = np.array([t]), np.flatnonzero(schedule.free_at <= now)
        assigned = self.mission.indices(task.assign)
        arrivals = schedule.arrivals(tasks, agents)[0]
        own = np.isin(agents, assigned) & np.isfinite(arrivals)
        if own.sum() < len(assigned) or self.run.stop():
            return
        if task.needs_nothing:
            self._schedule((Coalition(task.id),))
            return
        arrivals[own] = 0.0
        order = np.argsort(arrivals, kind="stable")[: np.isfinite(arrivals).sum()]
        for pool in (order[: len(assigned)], order):
            if len(pool) and not schedule.done[t]:
                self._schedule(self._ask(tasks, agents[pool], arrivals[None, pool]))

    def _schedule(self, proposals: tuple[Coalition, ...]) -> list[int]:
        """Commit the proposals that keep the dispatcher's rules, and return the other tasks.

        The members' parts stay as proposed, so that a faulty algorithm still fails the checker.
        """
        mission, schedule = self.mission, self.schedule
        scheduled, refused = [], []
        for proposal in proposals:
            t = mission.task_index[proposal.task]
            absent = [name for name in mission.tasks[t].assign if name not in proposal.agents]
            members = (*proposal.members, *map(Member, absent))
            agents = mission.indices(member.agent for member in members)
            fits = within_limit(mission, len(members))
            fits = fits and (not absent or is_connected(mission, t, agents))
            if fits and (coalition := schedule.earliest(t, members)):
                scheduled.append(coalition)
            else:
                refused.append(t)
        for coalition in scheduled:  # Only now, so that those who share an agent start together.
            schedule.commit(coalition)
        return refused
