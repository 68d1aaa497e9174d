import random

import pytest
from hypothesis import given, strategies as st

from teamform.taxonomy.attributes import PROMINENT_ATTRIBUTES
from teamform.taxonomy.criteria import parse_criteria
from teamform.taxonomy.diagrams import ALGORITHM_DIAGRAM
from teamform.taxonomy.principal_components import rank_attributes
from teamform.taxonomy.selector import Selector, shortlist
from tests.taxonomy.oracles import AgrumOracle, PgmpyOracle
from tests.taxonomy.strategies import CRITERIA

rng = random.Random(0)
CHOICES = {
    f"a{number:02}": {name: rng.choice(values) for name, values in PROMINENT_ATTRIBUTES.items()}
    for number in range(40)
}
CHOICES["a00"] |= {"technique": "genetic", "structure": "ring"}


@pytest.fixture(scope="module")
def selector():
    return Selector(ALGORITHM_DIAGRAM, CHOICES)


@pytest.mark.parametrize(
    "evidence",
    [
        {},
        {"requirement_model": "service", "spatial": "yes"},
        {"communication": "low", "implementation": "centralized", "allocation": "time_extended"},
        {"structure": "ring", "technique": "genetic"},
    ],
)
def test_expected_utilities_are_those_of_pgmpy_and_pyagrum(selector, evidence):
    question = selector.ask(parse_criteria(evidence))
    ours = selector.rank(question, CHOICES)
    pgmpy = PgmpyOracle(selector.diagram, CHOICES).utilities(evidence, question.weights)
    agrum = AgrumOracle(selector.diagram, CHOICES, question.weights, evidence).utilities(evidence)
    assert ours == pytest.approx(pgmpy, abs=1e-8)
    assert ours == pytest.approx(agrum, abs=1e-8)


def test_a_stated_probability_is_a_marginal_and_moves_its_neighbours(selector):
    beliefs = selector.ask({"capability_model": {"service": 0.8}}).beliefs
    assert beliefs["capability_model"] == pytest.approx([0.2, 0.8])
    assert beliefs["requirement_model"][1] == pytest.approx(0.8 * 0.95 + 0.2 * 0.05)


def test_two_stated_marginals_are_fitted_together(selector):
    """A fit keeps the odds ratio of the two, which with their marginals fixes the table."""
    cells = {  # (extended, windows) -> the joint with (no travel, travel)
        (1, 1): (0.7 * 0.15 * 0.2, 0.3 * 0.8 * 0.5),
        (1, 0): (0.7 * 0.15 * 0.8, 0.3 * 0.8 * 0.5),
        (0, 1): (0.7 * 0.85 * 0.2, 0.3 * 0.2 * 0.5),
        (0, 0): (0.7 * 0.85 * 0.8, 0.3 * 0.2 * 0.5),
    }
    scaled = {cell: 3 ** cell[0] * 0.25 ** cell[1] for cell in cells}
    total = sum(scaled[cell] * sum(cells[cell]) for cell in cells)
    extended, windows = (
        sum(scaled[cell] * sum(cells[cell]) for cell in cells if cell[axis]) / total
        for axis in (0, 1)
    )
    travel = sum(scaled[cell] * cells[cell][1] for cell in cells) / total
    stated = {"allocation": {"time_extended": extended}, "intra_task": {"yes": windows}}
    assert selector.ask(stated).beliefs["spatial"][1] == pytest.approx(travel)


@given(CRITERIA, CRITERIA, st.randoms(use_true_random=True), st.booleans())
def test_the_tree_never_changes_a_shortlist(selector, stated, inferred, rng, measured):
    allowed = rng.sample(sorted(CHOICES), rng.randint(1, len(CHOICES)))
    shares = {name: rng.random() for name in allowed[1:]} if measured else None
    question = selector.ask(stated, inferred, shares)
    found = selector.search(question, selector.path(question), allowed)
    assert shortlist(found) == shortlist(selector.rank(question, allowed))


def test_the_tree_skips_work(selector):
    question = selector.ask(parse_criteria(CHOICES["a07"]))
    assert len(selector.search(question, selector.path(question), CHOICES)) < len(CHOICES)


@given(CRITERIA)
def test_the_parts_add_up_to_the_expected_utility(selector, stated):
    question = selector.ask(stated, shares={"a01": 0.5})
    for name, utility in selector.rank(question, ["a00", "a01"]).items():
        assert sum(selector.parts(question, name).values()) == pytest.approx(utility)
        assert 0 <= utility <= 1


def test_an_unmeasured_choice_is_passed_by_none_that_it_led(selector):
    before = list(selector.rank(selector.ask({}), CHOICES))
    shares = {name: 0.5 + place / 100 for place, name in enumerate(before) if place != 5}
    after = list(selector.rank(selector.ask({}, shares=shares), CHOICES))
    assert after.index(before[5]) <= 5
    assert after.index(before[-1]) < after.index(before[0])


def test_principal_components_favour_attributes_that_vary_together():
    domains = {"rare": ("a", "b"), "fixed": ("a", "b"), "left": ("a", "b"), "right": ("a", "b")}
    rows = [
        {"rare": "ab"[n < 2], "fixed": "a", "left": "ab"[n % 2], "right": "ab"[n % 2]}
        for n in range(40)
    ]
    # The first component, left with right, holds 1 of a variance of 1.095: enough by itself.
    expected = {"left": 0.5, "right": 0.5, "rare": 0, "fixed": 0}
    assert rank_attributes(domains, rows) == pytest.approx(expected)
