import json

import jsonschema
import pytest
import yaml

from teamform.core.formats.mission_reader import parse_mission
from teamform.core.formats.mission_writer import mission_data
from teamform.missions.examples import EXAMPLES, example_path
from teamform.missions.files import load_mission
from teamform.missions.generators import FAMILIES, generate_mission
from teamform.workflows.missions import example_mission, mission_schema


def test_examples_are_listed_and_keep_their_comments(cli, tmp_path):
    listed = json.loads(cli("missions", "example", "--json").stdout)
    bundled = example_path("flood").parent.glob("*.yaml")
    assert {entry["name"] for entry in listed} == {path.stem for path in bundled}
    assert cli("missions", "example", "Flood").stdout.startswith("# The river")
    cli("missions", "example", "radio", "--out", tmp_path / "radio.json")
    written = json.loads((tmp_path / "radio.json").read_text())
    assert parse_mission(written) == example_mission("radio")
    assert "did you mean 'flood'" in cli("missions", "example", "flod", status=2).stderr


def test_a_generated_file_is_the_librarys_mission(cli, tmp_path):
    path = tmp_path / "mission.yaml"
    cli("missions", "generate", "everything", "--agents", 7, "--seed", 3, "--out", path)
    assert load_mission(path) == generate_mission("everything", agents=7, tasks=30, seed=3)


def test_import_prints_a_mission_and_spares_its_input(cli, tmp_path):
    path = tmp_path / "knapsack.txt"
    path.write_text("1\n2 1 0\n10 7\n3 4\n5\n")
    mission = parse_mission(yaml.safe_load(cli("missions", "import", "mknap", path).stdout))
    assert [task.utility for task in mission.tasks] == [10, 7]
    refusal = cli("missions", "import", "mknap", path, "--out", path, status=2)
    assert "will not write" in refusal.stderr


def test_the_schema_accepts_real_missions_and_refuses_a_wrong_one(cli):
    schema = json.loads(cli("missions", "schema").stdout)
    assert schema == mission_schema()
    jsonschema.Draft202012Validator.check_schema(schema)
    validator = jsonschema.Draft202012Validator(schema)
    for name in EXAMPLES:
        validator.validate(yaml.safe_load(example_path(name).read_text()))
    for family in FAMILIES:
        validator.validate(mission_data(generate_mission(family, agents=4, tasks=6)))
    validator.validate({"agents": [{"id": 7}], "tasks": [{"id": 1, "after": [2]}, {"id": 2}]})
    for task in ({"id": "t", "dedline": 1}, {"id": "t", "utility": -1}, {"utility": 1}):
        with pytest.raises(jsonschema.ValidationError):
            validator.validate({"agents": [], "tasks": [task]})
