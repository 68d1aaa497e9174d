"""An influence diagram in pgmpy. Importing this module is slow: do it only to compile."""

import warnings
from collections.abc import Mapping

import numpy as np

from teamform.taxonomy.attributes import Attributes
from teamform.taxonomy.diagrams import Diagram

with warnings.catch_warnings():
    warnings.simplefilter("ignore", FutureWarning)
    from pgmpy.factors.discrete import TabularCPD
    from pgmpy.inference import VariableElimination
    from pgmpy.models import DiscreteBayesianNetwork

DECISION = "decision"


def utility_node(attribute: str) -> str:
    return f"{attribute}_utility"


def build_network(diagram: Diagram, choices: Mapping[str, Attributes]) -> DiscreteBayesianNetwork:
    """The diagram as a Bayesian network, since pgmpy has no decision or utility nodes.

    The decision is a uniform root. Each utility term is a binary child of the decision and of
    its attribute, and is 1 with a probability equal to the credit earned.
    """
    states = {name: list(values) for name, values in diagram.domains.items()}
    states |= {utility_node(name): ["0", "1"] for name in diagram.domains}
    states[DECISION] = list(choices)
    network = DiscreteBayesianNetwork()

    def add(node: str, parents: list[str], columns: list[list[float]]) -> None:
        network.add_node(node)
        network.add_edges_from((parent, node) for parent in parents)
        sizes = [len(states[parent]) for parent in parents]
        names = {name: states[name] for name in (node, *parents)}
        table = np.transpose(columns)
        network.add_cpds(TabularCPD(node, len(table), table, parents, sizes, state_names=names))

    add(DECISION, [], [[1 / len(choices)] * len(choices)])
    for attribute, values in diagram.domains.items():
        if attribute in diagram.arcs:
            parent, _ = diagram.arcs[attribute]
            add(attribute, [parent], [diagram.chances(attribute, v) for v in states[parent]])
        else:
            add(attribute, [], [diagram.chances(attribute)])
        credits = [
            diagram.credit(attribute, needed, offer[attribute])
            for offer in choices.values()
            for needed in values
        ]
        add(utility_node(attribute), [DECISION, attribute], [[1 - c, c] for c in credits])
    return network


def compile_joints(diagram: Diagram, choices: Mapping[str, Attributes]) -> list[list[float]]:
    """The flattened joint of each of the diagram's components. They hold for any choices."""
    inference = VariableElimination(build_network(diagram, choices))
    joints = []
    for component in diagram.components():
        factor = inference.query(component, show_progress=False)
        axes = [factor.variables.index(attribute) for attribute in component]
        joints.append(factor.values.transpose(axes).ravel().tolist())
    return joints
