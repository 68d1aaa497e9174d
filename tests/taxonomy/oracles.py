"""The same question put to pgmpy and to pyAgrum, for the tests and the benchmark."""

import pyagrum
import pyagrum.influence_diagram

from teamform.taxonomy import network


class PgmpyOracle:
    def __init__(self, diagram, choices):
        self.inference = network.VariableElimination(network.build_network(diagram, choices))

    def utilities(self, evidence, weights):
        totals = {}
        for attribute, weight in weights.items():
            node = network.utility_node(attribute)
            joint = self.inference.query([network.DECISION, node], evidence, show_progress=False)
            names = joint.state_names[network.DECISION]
            for name in names:
                earned = joint.get_value(**{network.DECISION: name, node: "1"}) * len(names)
                totals[name] = totals.get(name, 0.0) + weight * earned
        return totals


class AgrumOracle:
    """A true influence diagram, with decision and utility nodes."""

    def __init__(self, diagram, choices, weights, observed):
        self.names = list(choices)
        self.model = model = pyagrum.influence_diagram.InfluenceDiagram()
        model.addDecisionNode(pyagrum.LabelizedVariable("decision", "", self.names))
        for attribute, values in diagram.domains.items():
            model.addChanceNode(pyagrum.LabelizedVariable(attribute, "", list(values)))
        for attribute, values in diagram.domains.items():
            if attribute in diagram.arcs:
                parent = diagram.arcs[attribute][0]
                model.addArc(parent, attribute)
                for value in diagram.domains[parent]:
                    model.cpt(attribute)[{parent: value}] = diagram.chances(attribute, value)
            else:
                model.cpt(attribute).fillWith(diagram.chances(attribute))
            node = network.utility_node(attribute)
            model.addUtilityNode(pyagrum.LabelizedVariable(node, "", 1))
            model.addArc(attribute, node)
            model.addArc("decision", node)
            for name, offer in choices.items():
                for needed in values:
                    earned = weights[attribute] * diagram.credit(
                        attribute, needed, offer[attribute]
                    )
                    model.utility(node)[{"decision": name, attribute: needed}] = earned
        for attribute in observed:  # Evidence reaches a decision only through its parents.
            model.addArc(attribute, "decision")

    def utilities(self, evidence):
        inference = pyagrum.influence_diagram.ShaferShenoyLIMIDInference(self.model)
        inference.setEvidence(evidence)
        inference.makeInference()
        return dict(zip(self.names, inference.posteriorUtility("decision").tolist(), strict=True))
