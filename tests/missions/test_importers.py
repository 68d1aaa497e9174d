import json
import logging
import re

import pytest
from hypothesis import HealthCheck, given, settings, strategies as st

from teamform import InputError, import_mission
from teamform.testing.brute_force import optimum


def robot(x, *skills):
    return {"pose": {"x": x, "y": 0}, "skillset": dict(enumerate(skills))}


HETEROMRTA = {
    "setup": {"robots": 2},
    "robots": {"0": robot(0, 1, 0), "1": robot(1, 0, 1)},
    "tasks": {"0": {"pos": {"x": 0.4, "y": 0}, "skillset": {"0": 1, "1": 1}, "duration": 2.5}},
}
DCMRTA = {
    "robots": 3,
    "speed": 0.5,
    "depot": [0, 0],
    "tasks": [
        {"pos": [3, 4], "duration": 1, "robots_needed": 2},
        {"pos": [3, 4], "duration": 2, "robots_needed": 2},
    ],
}
MSPSP = """% two skills; three real tasks
mint = 5;
nActs = 5;
dur = [0,2,3,4,0];
nSkills = 2;
sreq = [| 0,0,
    | 1,1,
    | 1,0,
    | 0,1,
    | 0,0, |];
nResources = 2;
mastery = [| true,true,
    | false,true, |];
nPrecs = 5;
pred = [1,1,2,3,4];
succ = [2,4,3,5,5];
USEFUL_RES = [{}, {1,2}, {1}, {1,2}, {}];
"""
MKNAP = """2
3 2 10.5
6 4.5 7
2 1 3
0 1 1
3 1

1 1 0
9
1
1
"""
SAMPLES = {
    "heteromrta": json.dumps(HETEROMRTA, indent=1),
    "dcmrta": json.dumps(DCMRTA, indent=1),
    "mspsp": MSPSP,
    "mknap": MKNAP,
}


@pytest.fixture
def load(tmp_path):
    def load(format, content=None, index=None):
        content = SAMPLES[format] if content is None else content
        path = tmp_path / "sample.txt"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return import_mission(format, path, index)

    return load


@pytest.mark.parametrize(
    ("format", "value"),
    [
        ("heteromrta", 3 + 2.5 + 3),  # The farther robot goes 0.6 each way at 0.2.
        ("dcmrta", 10 + 1 + 2 + 10),  # Three robots cannot make two pairs at once.
        ("mspsp", 2 + 4),  # Both robots do task 2, and then one each of 3 and 4.
        ("mknap", 6 + 4.5),
    ],
)
def test_the_optimum_is_the_one_worked_by_hand(load, format, value):
    mission = load(format)
    assert optimum(mission).score.value(mission.objective) == pytest.approx(value)
    assert all(task.required == (format != "mknap") for task in mission.tasks)


def test_a_robot_with_several_skills_brings_them_all(load):
    mission = load("heteromrta", json.dumps(HETEROMRTA | {"robots": {"0": robot(0, 1, 1)}}))
    assert optimum(mission).score.makespan == pytest.approx(2 + 2.5 + 2)


def test_only_true_dummies_are_dropped(load):
    assert [(t.id, t.after) for t in load("mspsp").tasks] == [
        ("task-2", ()),
        ("task-3", ("task-2",)),
        ("task-4", ()),
    ]
    assert load("mspsp", MSPSP.replace("[0,2,3", "[1,2,3")).task("task-2").after == ("task-1",)


def test_the_first_of_several_problems_is_taken_with_a_warning(load, caplog):
    with caplog.at_level(logging.WARNING):
        assert load("mknap", index=1).tasks[0].utility == 9
        assert not caplog.text
        assert load("mknap") == load("mknap", index=0)
    assert "holds problems 0 to 1; taking 0" in caplog.text


@pytest.mark.parametrize(("format", "index"), [("mknap", 2), ("mknap", -1), ("mspsp", 1)])
def test_a_problem_that_is_not_there_is_refused(load, format, index):
    with pytest.raises(InputError, match=f"there is no problem {index}"):
        load(format, index=index)


def test_an_unknown_format_or_file_is_named(tmp_path):
    with pytest.raises(InputError, match="did you mean 'mspsp'"):
        import_mission("mpsp", tmp_path)
    with pytest.raises(InputError, match="cannot read"):
        import_mission(" MKnap", tmp_path / "absent")


@pytest.mark.parametrize("format", SAMPLES)
@pytest.mark.parametrize(
    "save",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("\n", " \t\n\n"),
        lambda text: text.rstrip(";\n"),
    ],
    ids=["mark", "windows", "mac", "spaces", "unfinished"],
)
def test_the_way_a_file_is_saved_changes_nothing(load, format, save):
    assert load(format, save(SAMPLES[format])) == load(format)


@pytest.mark.parametrize(
    ("format", "old", "new", "message"),
    [
        ("heteromrta", '"duration"', '"duraton"', "did you mean 'duration'"),
        ("heteromrta", "2.5", "-2.5", r"line \d+: tasks.0.duration"),
        ("dcmrta", '"robots": 3', '"robots": 999999', "past the limit"),
        ("dcmrta", "0.5", "0", "line 3: speed"),
        ("mspsp", "nActs = 5;", "", "nActs is missing"),
        ("mspsp", "nActs = 5;", "nActs = 5", "line 3: nActs should end with a semicolon"),
        ("mspsp", "nActs = 5;", "nActs = 5; nActs = 5;", "nActs is given twice"),
        ("mspsp", "mint", "deadline", "line 2: unknown name 'deadline'"),
        ("mspsp", "2,3,4,0]", "2,3,4]", "line 4: dur has 4 values, and should have 5"),
        ("mspsp", "| 1,0,", "| 1,", "line 8: a row of sreq has 1 values"),
        ("mspsp", "false", "maybe", "line 13: mastery should be true or false"),
        ("mspsp", "succ = [2", "succ = [6", "line 16: an activity should be from 1 to 5"),
        ("mspsp", "3,5,5]", "3,2,5]", "a cycle"),
        ("mknap", "4.5", "4,5", "line 3: a profit should be a number"),
        ("mknap", "4.5", "nan", "line 3: a profit should be a number"),
        ("mknap", "2 1 3", "2 1.5 3", "line 4: a weight should be a whole number"),
        ("mknap", "9\n1\n1\n", "9\n1\n", "ends in problem 1 .* capacities"),
        ("mknap", "9\n", "9\n9\n", "line 12: .* goes on after them"),
        ("mknap", "3 2 10.5", "1e30 2 10.5", "ends in problem 0"),
        ("mknap", MKNAP, "", "is empty"),
    ],
)
def test_a_fault_is_named_with_its_file(load, format, old, new, message):
    with pytest.raises(InputError, match=rf"sample\.txt.*{message}"):
        load(format, SAMPLES[format].replace(old, new, 1))


@pytest.mark.parametrize("format", SAMPLES)
def test_a_file_in_another_format_is_refused(load, format):
    for content in (*(text for name, text in SAMPLES.items() if name != format), b"\x80\x04\x95"):
        with pytest.raises(InputError, match=r"sample\.txt"):
            load(format, content)


ODD_WORDS = ["", "0", "-1", "1e999", "1e9", "9" * 5000, "nan", "null", "true", "[]", "{}", '""']
ODD_WORDS += ["|", ";", "=", "%", "/*", "[", "\x00", "٣", "²", '"\\ud800"', "&a", "*a"]


@pytest.mark.parametrize("format", SAMPLES)
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.data())
def test_a_damaged_file_gives_a_mission_or_a_short_message(load, format, data):
    words = re.findall(r'[\w."]+|\W', SAMPLES[format])
    places = st.sampled_from([k for k, word in enumerate(words) if word.strip()])
    changes = st.sampled_from(ODD_WORDS) | st.sampled_from(words) | st.text(max_size=3)
    for k, word in data.draw(st.lists(st.tuples(places, changes), min_size=1, max_size=3)):
        words[k] = word
    try:
        load(format, "".join(words))
    except InputError as error:
        assert "sample.txt" in str(error)
        assert len(str(error)) < 600


SETS = {
    # Both customers fit one route in time, but not one load. The second waits until 50.
    "vrptw": (
        "tiny\nVEHICLE\nNUMBER CAPACITY\n 3 10\nCUSTOMER\nCUST NO. X Y DEMAND READY DUE SERVICE\n"
        "0 0 0 0 0 100 0\n1 3 4 6 0 5 9\n2 -6 8 6 50 60 9\n",
        30,
    ),
    # The way to 1 is 1.414, which is in time only when it is rounded down.
    "toptw": (
        "4 1 2 1\n0 0\n0 0 0 0 0 0 0 0 20\n1 1 1 5 7 1 1 1 0 1.41\n2 0 9 5 3 1 1 1 0 20\n",
        7,
    ),
    "rcpsp": ("5 1\n3\n0 0 3 2 3 4\n4 2 1 5\n3 2 1 5\n5 1 1 5\n0 0 0\n", 7),
    "jobshop": ("2 2\n0 3 1 2\n1 4 0 1\n", 6),
    "fjsp": ("2 2 1.5\n2 1 1 3 2 1 2 2 2\n1 1 2 4\n", 5),
}


@pytest.mark.parametrize("name", SETS)
def test_a_set_has_the_optimum_that_was_worked_by_hand(tmp_path, name):
    text, best = SETS[name]
    (tmp_path / "tiny.txt").write_bytes(text.replace("\n", "\r\n").encode())
    mission = import_mission(name, tmp_path / "tiny.txt")
    assert optimum(mission).score.value(mission.objective) == best


@pytest.mark.parametrize("name", SETS)
def test_a_set_that_is_cut_short_or_spoilt_is_refused(tmp_path, name):
    text = SETS[name][0].rstrip()
    for bad in (text[:-3], text[:-1] + "x", "", text + " 1 2 3\n4"):
        (tmp_path / "tiny.txt").write_text(bad)
        with pytest.raises(InputError, match=r"tiny\.txt"):
            import_mission(name, tmp_path / "tiny.txt")


def test_a_fleet_can_be_resized_and_a_duration_by_machine_is_refused(tmp_path):
    (path := tmp_path / "tiny.txt").write_text(SETS["toptw"][0])
    assert len(import_mission("toptw", path, agents=3).agents) == 3
    path.write_text("1 2\n1 2 1 3 2 4\n")
    with pytest.raises(InputError, match="line 2: a duration depends on the machine"):
        import_mission("fjsp", path)
