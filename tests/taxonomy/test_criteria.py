import json

import pytest

from teamform.errors import InputError
from teamform.taxonomy.criteria import distribution, parse_assignments, parse_criteria

STRUCTURES = ("none", "social", "hierarchy")


@pytest.mark.parametrize("no", ["no", " No ", "false", "FALSE", False, {False: "1"}, {"no": 1}])
def test_no_is_no_however_it_arrives(no):
    assert parse_criteria({" Preemption": no}) == {"preemption": {"no": 1.0}}


def test_parsed_criteria_are_plain_data_that_parse_to_themselves():
    criteria = parse_criteria({"Coalition size": {"Bounded": "0.8"}, "allocation": "time-extended"})
    assert criteria == {"coalition_size": {"bounded": 0.8}, "allocation": {"time_extended": 1.0}}
    assert parse_criteria(json.loads(json.dumps(criteria))) == criteria


@pytest.mark.parametrize(
    ("raw", "message"),
    [
        ({"comunication": "low"}, "did you mean 'communication'"),
        ({"communication": {"low": 0.8, "high": 0.3}}, "sum to 1.1"),
        ({"communication": {"low": -0.1}}, "from 0 to 1"),
        ({"communication": {"low": "nan"}}, "from 0 to 1"),
        ({"communication": {"low": True}}, "from 0 to 1"),
        ({"communication": {"low": 0.2, "LOW": 0.2}}, "twice"),
        ({"communication": "low", "Communication": "high"}, "twice"),
        ({"communication": ["low", "high"]}, "needs one value"),
        ({"communication": None}, "needs one value"),
        ({"communication": {}}, "needs a value"),
        (["communication"], "must map"),
    ],
)
def test_bad_criteria_are_refused_with_the_cause(raw, message):
    with pytest.raises(InputError, match=message):
        parse_criteria(raw)


def test_assignments_to_one_attribute_add_up():
    parsed = parse_assignments(["structure=social:0.5", "overlap = yes", "structure=none:.2"])
    assert parsed == {"structure": {"social": 0.5, "none": 0.2}, "overlap": {"yes": 1.0}}
    with pytest.raises(InputError, match="ATTR=VALUE"):
        parse_assignments(["structure"])


def test_the_rest_is_shared_among_the_other_values():
    assert distribution("structure", {"social": 0.8}, STRUCTURES) == pytest.approx([0.1, 0.8, 0.1])
    thirds = dict.fromkeys(STRUCTURES, 0.33)
    assert distribution("structure", thirds, STRUCTURES) == pytest.approx([1 / 3] * 3)


def test_a_rest_with_nowhere_to_go_and_an_unknown_value_are_refused():
    with pytest.raises(InputError, match="no value is left"):
        distribution("structure", dict.fromkeys(STRUCTURES, 0.2), STRUCTURES)
    with pytest.raises(InputError, match="did you mean 'social'"):
        distribution("structure", {"socal": 1.0}, STRUCTURES)
