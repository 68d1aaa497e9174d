"""Inference from the compiled diagram: what a mission is believed to need, given some criteria."""

from collections.abc import Mapping, Sequence

import numpy as np

from teamform.taxonomy.attributes import Domains

PRECISION = 1e-10
MOST_SWEEPS = 1000


class Component:
    """The joint distribution of some chance nodes that are independent of all the others."""

    def __init__(self, domains: Domains, joint: Sequence[float]) -> None:
        shape = [len(values) for values in domains.values()]
        cells = np.indices(shape).reshape(len(shape), -1)
        # Multiplying the flat joint by one of these sums it into that attribute's marginal.
        self._sums = {
            attribute: np.eye(size)[:, values]
            for attribute, size, values in zip(domains, shape, cells, strict=True)
        }
        self._joint = np.array(joint)
        self._priors = {name: (sums @ self._joint).tolist() for name, sums in self._sums.items()}

    def marginals(self, given: Mapping[str, list[float]]) -> dict[str, list[float]]:
        """Each node's distribution, in the nearest joint that has the given marginals."""
        known = {name: given[name] for name in self._sums if name in given}
        if not known:
            return self._priors
        if len(known) == len(self._sums):
            return known
        joint = self._fit(known)
        return {
            name: known.get(name) or (sums @ joint).tolist() for name, sums in self._sums.items()
        }

    def _fit(self, known: Mapping[str, list[float]]) -> np.ndarray:
        """Iterative proportional fitting. It converges because no cell of the joint is zero."""
        targets = [(self._sums[name], np.array(target)) for name, target in known.items()]
        joint = self._joint
        for _ in range(MOST_SWEEPS):
            before = joint
            for sums, target in targets:
                joint = joint * ((target / (sums @ joint + 1e-300)) @ sums)
            if len(targets) == 1 or abs(joint - before).max() < PRECISION:
                break
        return joint
