"""Mission and plan files, as people really write them."""

import json
import pickle

import pytest

import teamform
from teamform import InputError
from teamform.missions.generators import FAMILIES

CLEAN = """\
name: Zürich 洪水
agents:
  - id: boat
    count: 2
    services: [rescue]
    resources: {fuel: 1000}
    position: [0, 0]
  - id: "7"
    services: [relay]
tasks:
  - id: scout
    services: {relay: 1}
    preemptible: false
  - id: roof
    services: {rescue: 2}
    deadline: 40
    after: [scout]
criteria:
  preemption: false
"""


@pytest.fixture
def load(tmp_path):
    def load(content, name="mission.yaml"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return teamform.load_mission(path)

    return load


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\n", "\r\n"),
        ("name:", "\ufeffname:"),
        ("name:", "---\n# A comment\nNAME :"),
        ("false", "no"),
        ("false", "No"),
        ("1000", "1e3"),
        ('"7"', "7"),
        ("[rescue]", "rescue"),
        ("[scout]", "SCOUT"),
        ("{rescue: 2}", "{' Rescue ': 2.0}"),
        ("{rescue: 2}", "[rescue, Rescue]"),
        ("{relay: 1}", "relay"),
        ("{relay: 1}", "{relay: 1, rescue: 0}"),
        ("deadline: 40", "Deadline: '40'\n    release:\n    forbid: []"),
        ("    count: 2", "    <<: {count: 2, services: [other]}"),
    ],
)
def test_other_ways_to_type_the_same_mission(load, old, new):
    assert load(CLEAN.replace(old, new)) == load(CLEAN)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_encodings(load, encoding):
    mission = load(CLEAN)
    as_json = json.dumps(teamform.to_data(mission), indent="\t", ensure_ascii=False)
    assert load(CLEAN.encode(encoding)) == load(as_json.encode(encoding), "m.json") == mission


def test_ids_keep_their_spelling(load):
    mission = load("agents: [{id: 007}, {id: 1.10}, {id: no}, {id: 1e3}]\ntasks: []")
    assert [agent.id for agent in mission.agents] == ["007", "1.10", "no", "1e3"]


def test_extra_data_is_typed_as_yaml_1_2(load):
    mission = load("agents: []\ntasks: []\nextra: {Mine: {a: 1e3, b: no, c: true, d: '4', e: 4}}")
    assert mission.extra == {"mine": {"a": 1000.0, "b": "no", "c": True, "d": "4", "e": 4}}


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("deadline", "dedline", 16, "tasks[1].dedline: unknown key 'dedline'; did you mean 'deadline'?"),
        ("[scout]", "[scuot]", 17, "unknown task 'scuot'; did you mean 'scout'?"),
        ("[scout]", "scout, roof", 17, "as a list"),
        ("40", "40\n    deadline: 50", 17, "'deadline' is repeated"),
        ("40", "40\n    Deadline: 50", 14, "'deadline' is repeated"),
        ("40", ".inf", 16, "finite"),
        ("40", "4,5", 16, "should be a number, not '4,5'"),
        ("40", "-1", 16, "greater than or equal to 0"),
        ("id: roof", "id: Scout", 14, "'Scout' is repeated"),
        ('"7"', "boat-2", 8, "'boat-2' is repeated"),
        ('"7"', '"a\\e[31m"', 8, "control characters"),
        ("preemptible: false", "after: roof", 13, "cycle"),
        ("preemptible: false", "manager: boat", 13, "name one agent"),
        ("preemptible: false", "workload: 2\n    duration: 3", 13, "not both"),
        ("preemptible: false", "assign: boat\n    forbid: boat-1", 14, "both assigned and forbidden"),
        ("preemptible: false", "together: [fuel]", 13, "unknown resource of this task"),
        ("preemptible: false", "construction: {schema: AXB, service: rescue}", 13, "schema"),
        ("{rescue: 2}", "{rescue: 1.5}", 15, "whole number"),
        ("{rescue: 2}", "{rescue: }", 15, "not empty"),
        ("[0, 0]", "[0]", 7, "at least 2"),
        ("[0, 0]", "dock", 7, "unknown place"),
        ("count: 2", "count: 250001", 2, "past the limit of 250,000"),
        ("count: 2", "count: 9000\n    links: boat", 5, "limit of 5,000,000"),
        ("preemption: false", "communication: {low: 0.8, high: 0.3}", 19, "above 1"),
        ("criteria:", "timed: false\ncriteria:", 16, "timed: false"),
        ("criteria:", "claims: {relay: {fuel: 1}}\ncriteria:", 18, "overlap: true"),
        ("criteria:", "consumable: [feul]\ncriteria:", 18, "did you mean 'fuel'?"),
        ("criteria:", "version: 3\ncriteria:", 18, "newer teamform"),
        ("criteria:", "---\ncriteria:", 19, "second document"),
        ("    count", "\tcount", 4, "tab"),
    ],
)  # fmt: skip
def test_errors_name_the_file_line_and_cause(load, old, new, line, words):
    with pytest.raises(InputError) as error:
        load(CLEAN.replace(old, new))
    assert f"mission.yaml, line {line}: " in str(error.value)
    assert words in str(error.value)


@pytest.mark.parametrize(
    ("task", "words"),
    [('{"id": "t", "utility": true}', "not true"), ('{"id": "t", "id": "u"}', "repeated"), ('{"id": "t", "utility": NaN}', "finite")],
)  # fmt: skip
def test_json_errors_have_lines_too(load, task, words):
    with pytest.raises(InputError, match=f"m.json, line 4: .*{words}"):
        load(f'{{\n\t"agents": [],\n\t"tasks": [\n\t\t{task}\n\t]\n}}', "m.json")


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{k + 1}: &a{k + 1} [*a{k}, *a{k}]\n" for k in range(60))


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (BOMB, "aliases expand past"),
        ("a: &a [*a]", "no anchor"),
        ("[" * 200_000, "nest"),
        (
            '{"agents": [], "tasks": [], "extra": {"x": ' + "[" * 900 + "]" * 900 + "}}",
            "levels deep",
        ),
        ('{"agents": [' + "{}," * 4_000_001 + "]}", "limit of 8,000,000"),
        ('{"agents": [' + "1," * 3_000_000 + "1]}", r"agents\[0\]: should be keys and values"),
        (
            f"agents: [{{id: a, count: 60000}}]\ntasks: [{{id: t, services: {[*range(1000)]}}}]",
            "1,000 services",
        ),
        ("#" * (17 * 2**20), "16 MB"),
        (b" " * (65 * 2**20), "64 MB"),
        ("name: caf\xe9".encode("cp1252"), "UTF-8"),
        ("agents:\n\t- id: a", r"line 2: .* in '\\t- id: a'"),
        ("```yaml\nagents: []", "in '```yaml'"),
        ("", "not empty"),
        ("- id: a", "not a list"),
        ("agents: []", "tasks: is missing"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "",
)
def test_files_that_are_refused(load, content, words):
    with pytest.raises(InputError, match=words):
        load(content)


@pytest.mark.parametrize(
    ("agent", "task", "timed"),
    [
        ({"position": [0, 0]}, {}, False),
        ({"available": 0}, {}, True),
        ({}, {"duration": 0}, True),
        ({}, {"decay": 0}, True),
        ({}, {"position": [0, 0]}, True),
    ],
)
def test_time_is_implied(agent, task, timed):
    data = {"agents": [{"id": "a", **agent}], "tasks": [{"id": "t", **task}]}
    assert teamform.parse_mission(data).timed is timed


def test_links_are_symmetric_and_a_counted_id_means_its_copies():
    agents = [{"id": "hub", "links": ["R"]}, {"id": "r", "count": 2}]
    mission = teamform.parse_mission({"agents": agents, "tasks": []})
    assert [agent.links for agent in mission.agents] == [("r-1", "r-2"), ("hub",), ("hub",)]


@pytest.mark.parametrize("family", FAMILIES)
def test_a_saved_mission_reads_back_whole(tmp_path, family):
    mission = teamform.generate_mission(family, agents=9, tasks=8)
    for name in ("m.yaml", "m.json"):
        teamform.save(mission, tmp_path / name)
        assert teamform.load_mission(tmp_path / name) == mission
    assert pickle.loads(pickle.dumps(mission)) == mission


def test_a_mission_is_read_only(load):
    with pytest.raises(TypeError):
        load(CLEAN).agents[0].resources["fuel"] = 0
