"""The paper's principal component ranking of the attributes."""

from collections.abc import Sequence

import numpy as np

from teamform.taxonomy.attributes import Attributes, Domains

VARIANCE_KEPT = 0.9


def rank_attributes(domains: Domains, rows: Sequence[Attributes]) -> dict[str, float]:
    """Each attribute's share of the variance along the leading components, largest first.

    Every value is a 0/1 column. The leading components are the fewest that hold `VARIANCE_KEPT`
    of the variance. An attribute on which all rows agree gets 0.
    """
    pairs = [(attribute, value) for attribute, values in domains.items() for value in values]
    table = np.array([[row[name] == value for name, value in pairs] for row in rows], float)
    shares = dict.fromkeys(domains, 0.0)
    if len(np.unique(table, axis=0)) > 1:
        _, lengths, directions = np.linalg.svd(table - table.mean(axis=0), full_matrices=False)
        variances = lengths**2
        kept = np.searchsorted(variances.cumsum(), VARIANCE_KEPT * variances.sum()) + 1
        loadings = variances[:kept] @ directions[:kept] ** 2 / variances[:kept].sum()
        for (attribute, _), loading in zip(pairs, loadings.tolist(), strict=True):
            shares[attribute] += loading
    return dict(sorted(shares.items(), key=lambda item: -round(item[1], 9)))
