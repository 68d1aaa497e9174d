"""Upper bounds for the multidimensional knapsack problem."""

import numpy as np

from teamform.core.instance.arrays import Floats

ROUNDS = 30


def knapsack_bound(values: Floats, weights: Floats, capacities: Floats) -> float:
    """No choice of items within every capacity is worth more. `weights` is [row, item].

    Any weighted sum of the rows is a knapsack of one row, whose fractional optimum is a bound
    (Glover's surrogate relaxation). Raising the weights of overfull rows brings it near the LP's.
    """
    useful = (values > 0) & (weights <= capacities[:, None]).all(axis=0)
    values, weights = values[useful], weights[:, useful]
    binding = weights.sum(axis=1) > capacities
    if not binding.any():
        return float(values.sum())
    loads = weights[binding] / capacities[binding, None]
    singles = np.array([values @ _fill(values, load) for load in loads])
    best = singles.min()
    if len(loads) == 1:
        return float(best)
    prices = (best / singles) ** 4
    for done in range(ROUNDS):
        prices /= prices.sum()
        taken = _fill(values, prices @ loads)
        best = min(best, values @ taken)
        prices *= np.exp(np.clip(loads @ taken - 1, -0.5, 0.5) * 4 / np.sqrt(done + 1))
    return float(best)


def _fill(values: Floats, loads: Floats) -> Floats:
    """How much of each item goes into a capacity of 1, densest first."""
    order = np.argsort(loads / values)
    sizes = loads[order]
    room = 1 - (np.cumsum(sizes) - sizes)
    taken = np.empty_like(values)
    taken[order] = np.divide(
        room, sizes, out=np.ones_like(room), where=(room < sizes) & (sizes > 0)
    ).clip(0)
    return taken
