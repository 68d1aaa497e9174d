import json

import pytest

from teamform.errors import InputError
from teamform.store.catalogue import read_entries
from teamform.store.database import open_database
from teamform.workflows.selection.algorithms import (
    diff_algorithms,
    list_algorithms,
    list_plugins,
    show_algorithm,
)
from tests.workflows.newcomer import write_newcomer


def codes(*arguments, **settings):
    return [entry.code for entry in list_algorithms(*arguments, **settings)]


def test_list_filters_by_kind_and_by_attribute():
    assert codes(kind="Algorithm") == [f"A{number}" for number in range(1, 20)]
    assert codes({"Technique": "AUCTION", "preemption": True}) == ["A3", "A14"]
    assert codes([("structure", "social"), ("structure", "hierarchy")]) == ["A4", "A5", "A6", "A15"]
    assert {entry.name for entry in list_algorithms(kind="team-size")} == {"cone2", "neat"}


@pytest.mark.parametrize(
    ("ask", "meant"),
    [
        (lambda: list_algorithms({"tecnique": "auction"}), "technique"),
        (lambda: list_algorithms({"technique": "action"}), "auction"),
        (lambda: list_algorithms(kind="optimiser"), "optimizer"),
        (lambda: show_algorithm("rachnaa"), "rachna"),
    ],
)
def test_a_misspelling_gets_the_near_spelling(ask, meant):
    with pytest.raises(InputError, match=f"did you mean '{meant}'"):
        ask()


def test_diff_parts_the_attributes_into_different_and_shared():
    difference = diff_algorithms("a1", "abdallah-lesser")
    assert difference.names == ("shehory-kraus", "abdallah-lesser")
    assert difference.differences["structure"] == ("none", "hierarchy")
    assert difference.shared["capability_model"] == "resource"
    assert len(difference.differences) + len(difference.shared) == 18


def test_a_plugin_file_is_listed_but_not_catalogued(tmp_path):
    files = [write_newcomer(tmp_path)]
    listed = {entry.name: entry for entry in list_algorithms(plugins=files)}
    assert list_plugins(plugins=files)[-1].plugins == ("newcomer",)
    del listed["newcomer"]
    assert read_entries(open_database()) == listed


def test_an_edited_plugin_file_is_read_again(tmp_path):
    for value in ("yes", "no"):
        files = [write_newcomer(tmp_path, overlap=value)]
        assert show_algorithm("newcomer", plugins=files).attributes["overlap"] == value


@pytest.mark.parametrize(
    ("attributes", "message"),
    [
        ({"overlaps": "no"}, "did you mean 'overlap'"),
        ({"overlap": False}, "must be one word"),
        ({"overlap": "No"}, "must be spelled 'no'"),
    ],
)
def test_a_faulty_taxonomy_row_is_that_plugins_fault(tmp_path, attributes, message):
    with pytest.raises(InputError, match=message):
        list_algorithms(plugins=[write_newcomer(tmp_path, **attributes)])


def test_the_commands(cli, tmp_path):
    listed = json.loads(
        cli("algorithms", "list", "--where", "structure=hierarchy", "--json").stdout
    )
    assert [(entry["code"], entry["kind"]) for entry in listed] == [("A4", "algorithm")]
    plugin = write_newcomer(tmp_path, r"summary='[bold]plain\x1b[31m'")
    assert (
        "[bold]plain\ufffd[31m" in cli("algorithms", "show", "newcomer", "--plugin", plugin).stdout
    )
    assert "hierarchy" in cli("algorithms", "diff", "A1", "A4").stdout
    tree = cli("algorithms", "tree").stdout
    assert "[9] capability_model=service" in tree
    assert "Principal component ranking" in tree
