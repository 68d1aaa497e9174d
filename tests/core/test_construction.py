import pytest

from teamform.core.model.construction import parse_schema
from teamform.errors import InputError


def test_numbered_schemas_have_the_papers_blocks_and_robots():
    """Table I of Nitschke and Tolkamp: the number of A, B and C blocks, and the robots required."""
    table = [(5, 5, 0, 1), (4, 5, 1, 2), (3, 5, 2, 2), (2, 5, 3, 2), (1, 5, 4, 2)]
    table += [(0, 5, 5, 2), (0, 6, 4, 3), (0, 7, 3, 3), (0, 8, 2, 3), (0, 9, 1, 3)]
    schemas = [parse_schema(number) for number in range(1, 11)]
    assert [(*map(s.letters.count, "ABC"), max(s.joints)) for s in schemas] == table


@pytest.mark.parametrize(
    "typed", ["6", " 06 ", "cbcbcbcbcb", "C-B-C-B-C-B-C-B-C-B", "CBCBC BCBCB", "\u0421\u0432" * 5]
)
def test_schemas_are_read_as_people_type_them(typed):
    assert parse_schema(typed) == parse_schema(6)


def test_joints_hold_in_either_order_and_rules_add_or_replace_them():
    assert parse_schema("BABBCB").joints == (1, 1, 1, 3, 2, 2)
    assert parse_schema("CABB", {"a-c": 4, "BB": "2"}).joints == (1, 4, 1, 2)


@pytest.mark.parametrize(
    ("text", "rules", "cause"),
    [
        ("", None, "neither a number"),
        (0, None, "neither a number"),
        (11, None, "neither a number"),
        (-1, None, "neither a number"),
        ("ABD", None, "neither a number"),
        ("AB" * 21, None, "may have 40 blocks"),
        ("ABCA", None, "joins A to C"),
        ("AB", {"AX": 1}, "two block types"),
        ("AB", {"AB": 0}, "from 1 to 20"),
        ("AB", {"AB": True}, "from 1 to 20"),
        ("AB", {"AB": 1, "BA": 2}, "two rules"),
    ],
)
def test_a_bad_schema_is_refused_with_its_cause(text, rules, cause):
    with pytest.raises(InputError, match=cause):
        parse_schema(text, rules)
