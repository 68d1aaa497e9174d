"""Searching for a set of candidates whose pooled holdings cover a need."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from teamform.core.instance.arrays import Bools, Floats, Ints
from teamform.core.model.tolerance import SLACK
from teamform.core.parts.inventory import covers
from teamform.core.runtime.stopping import Stop

DEEPEST = 24  # Larger covers are built greedily, and not searched for.
Compatible = Callable[[int], Bools]  # The candidates that may share a cover with a given one.


def greedy_cover(
    held: Floats, need: Floats, compatible: Compatible | None = None
) -> list[int] | None:
    """A small minimal cover, as rows of `held`: add whoever meets most of the shortfall.

    Unless `compatible` restricts it, it finds one whenever there is one.
    """
    if not covers(held.sum(axis=0), need):
        return None
    chosen: list[int] = []
    short, open_ = need, np.ones(len(held), dtype=bool)
    while (wanted := short > SLACK).any():
        gains = np.minimum(held, short) @ (wanted / np.maximum(short, SLACK)) * open_
        best = int(gains.argmax())
        if not gains[best]:
            return None
        batch = [best]
        if len(chosen) >= DEEPEST and not compatible:  # Growing batches keep huge covers cheap.
            ranked = np.argsort(-gains, kind="stable")[: len(chosen) // 4]
            batch = ranked[gains[ranked] > 0].tolist()
        chosen += batch
        open_[batch] = False
        if compatible:
            open_ &= compatible(best)
        short = short - held[batch].sum(axis=0)
    return sorted(without_spares(held, need, chosen[::-1]))


def may_cover(held: Floats, need: Floats, most: int) -> bool:
    """A quick test that any `most` candidates pass if they cover a need that is above zero."""
    parts = np.minimum(held / need, 1.0)
    largest = np.sort(np.column_stack([parts, parts.mean(axis=1)]), axis=0)[-most:]
    return bool(largest.sum(axis=0).min() >= 1 - SLACK - SLACK / need.min())


def without_spares(held: Floats, need: Floats, members: list[int]) -> list[int]:
    """Walk a cover in order, and drop each member that the rest can do without."""
    surplus = (held[members].sum(axis=0) - need).tolist()
    kept = []
    for member, own in zip(members, held[members].tolist(), strict=True):
        rest = [extra - x for extra, x in zip(surplus, own, strict=True)]
        if min(rest, default=0.0) >= -SLACK:
            surplus = rest
        else:
            kept.append(member)
    return kept


@dataclass
class CoverSearch:
    """Branch and bound for the cover with the best score, (utility - costs) x weights[size].

    Ties go to the smaller cover, then to the one that comes first in the order of the rows. The
    result is exact unless `nodes` falls below zero; it is never worse than a cover given to `best`.
    """

    held: Floats  # [candidate, resource]
    need: Floats  # Above zero throughout.
    weights: Floats  # By size, from 0 to the largest allowed.
    nodes: float
    stop: Stop
    costs: Floats
    utility: float
    floor: float = 0.0  # Only higher scores count.
    minimal: bool = True
    compatible: Compatible | None = None
    # Scales the scores of covers, given as [cover, member], by at most 1.
    discount: Callable[[Ints], Floats] | None = None

    def best(self, known: list[int] | None = None) -> tuple[float, list[int]] | None:
        """The best score and its cover."""
        self._rank: tuple[float, float] = (self.floor, 0)
        self._cover: list[int] | None = None
        if known is not None and len(known) < len(self.weights):
            self._consider(np.array([known]), self.costs[known].sum(keepdims=True))
            if self._cover:
                self._rank = (self._rank[0], self._rank[1] - 0.5)  # It loses ties.
        self._limit = min(len(self.weights) - 1, DEEPEST, len(self.held))
        if self._limit and len(known or ()) <= DEEPEST:
            self._columns = np.ascontiguousarray(self.held.T)
            allowed = self.nodes
            self._extend([], self.need[:, None], 0.0, np.arange(len(self.held)))
            if self.nodes < 0 and self._cover is None:  # Any cover will now do: try the strongest.
                self.nodes, strength = allowed, np.minimum(self.held / self.need, 1).sum(axis=1)
                self._extend([], self.need[:, None], 0.0, np.argsort(-strength, kind="stable"))
        return None if self._cover is None else (self._rank[0], self._cover)

    def _consider(self, teams: Ints, costs: Floats) -> None:
        size = teams.shape[1]
        scores = (self.utility - costs) * self.weights[size]
        if self.discount:
            scores = scores * self.discount(teams)
        first = int(scores.argmax())
        if (rank := (float(scores[first]), -size)) > self._rank:
            self._rank, self._cover = rank, teams[first].tolist()

    def _extend(self, members: list[int], short: Floats, cost: float, open_: Ints) -> None:
        """Try each open candidate as the next member. Arrays here are [resource, candidate]."""
        self.nodes -= 1
        held = self._columns[:, open_]
        if self.minimal:
            keep = self._keeps_all_needed(members, short, held)
            open_, held = open_[keep], held[:, keep]
        after, costs = short - held, cost + self.costs[open_]
        done = (after <= SLACK).all(axis=0)
        if done.any():
            teams = np.empty((np.count_nonzero(done), len(members) + 1), dtype=np.intp)
            teams[:, :-1], teams[:, -1] = members, open_[done]
            self._consider(teams, costs[done])
            if self.minimal:  # Whoever completes these members alone makes any other spare.
                open_, held, after, costs = (
                    open_[~done],
                    held[:, ~done],
                    after[:, ~done],
                    costs[~done],
                )
        if len(members) + 1 == self._limit or len(open_) < 2:
            return
        for k, ceiling, size in self._ceilings(len(members) + 1, open_, held, after, costs):
            if (ceiling, -size) > self._rank:
                if self.nodes <= 0 or self.stop():
                    self.nodes = -1
                    return
                member, rest = int(open_[k]), open_[k + 1 :]
                if self.compatible:
                    rest = rest[self.compatible(member)[rest]]
                self._extend([*members, member], after[:, k, None], float(costs[k]), rest)

    def _keeps_all_needed(self, members: list[int], short: Floats, held: Floats) -> Bools:
        """The candidates that help, and leave each member the one thing that it is needed for."""
        helps: Bools = np.asarray(((held > 0) & (short > SLACK)).any(axis=0))
        if not members:
            return helps
        own = self.held[members, :, None]
        lacking = np.where(own > 0, short + own - SLACK, 0.0)
        return helps & (held < lacking).any(axis=1).all(axis=0)

    def _ceilings(
        self, size: int, open_: Ints, held: Floats, after: Floats, costs: Floats
    ) -> list[tuple[int, float, int]]:
        """Each promising next member, the most that its covers could score, and at what size."""
        # One more row bounds candidates that are each strong in a different resource.
        scale = 1 / self.need
        lacking = np.maximum(after - SLACK, 0.0)
        useful = np.minimum(held, (after + held).clip(0.0))
        lacking, useful = np.vstack([lacking, scale @ lacking]), np.vstack([useful, scale @ useful])
        strongest = np.maximum.accumulate(useful[:, :0:-1], axis=1)[:, ::-1]
        fewest = (lacking[:, :-1] / (strongest + 1e-30)).max(axis=0) - 1e-9
        more = np.arange(1, self._limit - size + 1)[:, None]
        cheapest = np.minimum.accumulate(self.costs[open_[:0:-1]])[::-1]
        scores = (self.utility - costs[:-1] - more * cheapest) * self.weights[size + more]
        if self.discount:
            scores = np.maximum(scores, 0.0)
        scores[(more < fewest) | (more > np.arange(len(open_) - 1, 0, -1))] = -np.inf
        ceilings, sizes = scores.max(axis=0), scores.argmax(axis=0) + size + 1
        hopeful = np.flatnonzero(ceilings >= self._rank[0])
        return list(
            zip(*(x.tolist() for x in (hopeful, ceilings[hopeful], sizes[hopeful])), strict=True)
        )


def usual_size(holdings: Floats, needs: Floats) -> int:
    """A coalition size that is enough for the largest tasks, those past DEEPEST members aside."""
    strongest = holdings.max(axis=0, initial=SLACK)
    needs = needs[covers(np.minimum(holdings.sum(axis=0), DEEPEST * strongest), needs)]
    hardest = np.argsort(-(needs / strongest).sum(axis=1), kind="stable")[:8]
    sizes = [len(greedy_cover(holdings, need) or ()) for need in needs[hardest]]
    return min(DEEPEST, max([1, *sizes]))
