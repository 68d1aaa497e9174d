import json
import subprocess
import sys
from dataclasses import replace

import pytest
from hypothesis import given, strategies as st

from teamform.core.formats.mission_reader import parse_mission
from teamform.core.model.objective import Objective, Score
from teamform.errors import InputError
from teamform.missions.files import save
from teamform.missions.generators import FAMILIES, generate_mission
from teamform.taxonomy.measured import FORMAT, label, shipped_measurements
from teamform.workflows.selection.catalogue import open_catalogue
from teamform.workflows.selection.learning import learn
from teamform.workflows.selection.recommend import recommend
from tests.taxonomy.strategies import CRITERIA
from tests.workflows.newcomer import write_newcomer

SKILLS = generate_mission("skills", agents=14, tasks=9, seed=77)


def names(entries):
    return [entry.algorithm for entry in entries]


def likeliest(belief):
    return max(belief.probabilities, key=belief.probabilities.get)


def test_the_first_level_is_the_papers_service_and_resource_split():
    catalogue = open_catalogue()
    clusters = {
        frozenset(int(catalogue.registry.plugins[name].code[1:]) for name in cluster.members)
        for cluster in catalogue.tree.children
    }
    assert clusters == {
        frozenset({3, 11, 12, 13, 14, 15, 16, 17, 18}),
        frozenset({1, 2, 4, 5, 6, 7, 8, 9, 10, 19}),
    }


def test_an_algorithms_own_attributes_rank_it_first_or_tied():
    for algorithm in open_catalogue().algorithms:
        result = recommend(criteria=algorithm.attributes)
        utilities = {entry.algorithm: entry.expected_utility for entry in result.ranking}
        assert utilities[algorithm.name] == result.ranking[0].expected_utility == 1
        assert set(result.unweighted) == {"orientation", "agent_type", "awareness", "coupling"}


def test_one_stated_value_shortlists_exactly_those_that_have_it():
    catalogue = open_catalogue()
    for attribute, value in [("technique", "auction"), ("structure", "social"), ("overlap", "yes")]:
        having = {a.name for a in catalogue.algorithms if a.attributes[attribute] == value}
        assert set(recommend(criteria={attribute: value}).shortlist) == having


@given(CRITERIA, st.none() | st.sampled_from(list(FAMILIES)), st.booleans())
def test_the_shortlist_is_the_top_of_the_whole_ranking(criteria, family, taxonomy_only):
    mission = family and generate_mission(family, agents=20, tasks=8)
    whole = recommend(mission, criteria, all=True, taxonomy_only=taxonomy_only)
    assert len(whole.ranking) + len(whole.excluded) == 19
    assert list(whole.ranking) == sorted(
        whole.ranking, key=lambda entry: (-entry.expected_utility, entry.algorithm)
    )
    top = [
        e for e in whole.ranking if e.expected_utility >= 0.9 * whole.ranking[0].expected_utility
    ]
    assert list(recommend(mission, criteria, taxonomy_only=taxonomy_only).ranking) == top


def test_cluster_only_can_lose_a_good_algorithm_as_the_paper_does():
    criteria = {"capability_model": {"service": 0.55}, "structure": "social"}
    narrow = recommend(criteria=criteria, cluster_only=True)
    assert set(narrow.shortlist) <= set(narrow.cluster)
    assert set(recommend(criteria=criteria).shortlist) - set(narrow.cluster)


def test_arguments_override_the_file_and_the_file_overrides_the_data():
    mission = parse_mission(
        {
            "agents": [{"id": "a", "services": ["lift"], "links": ["b"]}, {"id": "b"}],
            "tasks": [{"id": "t", "services": {"lift": 1}, "position": [1, 1]}],
            "criteria": {"overlap": "yes", "communication": "low"},
        }
    )
    beliefs = recommend(mission, {"communication": "high"}).criteria
    found = {attribute: (belief.source, likeliest(belief)) for attribute, belief in beliefs.items()}
    assert found["structure"] == ("data", "social")
    assert found["spatial"] == ("data", "yes")
    assert found["overlap"] == ("stated", "yes")
    assert found["communication"] == ("stated", "high")
    assert found["implementation"] == ("inferred", "decentralized")


def test_no_criterion_brings_back_an_algorithm_that_cannot_run_the_mission():
    mission = generate_mission("rewiring", agents=8, tasks=4)
    result = recommend(mission, open_catalogue().registry.plugins["rachna"].attributes, all=True)
    assert "rachna" not in names(result.ranking)
    assert "connected" in next(e.reason for e in result.excluded if e.algorithm == "rachna")


@pytest.mark.parametrize(
    ("schema", "best"), [(1, "neat"), (2, "neat"), (6, "cone2"), (10, "cone2")]
)
def test_team_size_methods_are_ranked_by_the_schemas_cooperation(schema, best):
    task = {"id": "wall", "construction": {"schema": schema, "service": "build"}}
    mission = parse_mission({"agents": [{"id": "r", "services": ["build"]}], "tasks": [task]})
    [methods] = recommend(mission).team_size_methods
    assert methods.ranking[0].algorithm == best
    [methods] = recommend(mission, {"controller_topology": "evolved"}).team_size_methods
    assert methods.ranking[0].algorithm == "neat"


def test_a_plugin_may_bring_a_new_value(tmp_path):
    with pytest.raises(InputError, match="did you mean 'greedy'"):
        recommend(criteria={"technique": "gredy"})
    with pytest.raises(InputError, match="unknown technique value"):
        recommend(criteria={"technique": "genetic"})
    plugin = write_newcomer(tmp_path, technique="genetic")
    result = recommend(criteria={"technique": "genetic"}, plugins=[plugin])
    assert result.shortlist == ["newcomer"]
    assert "newcomer" in result.tree.members


def test_a_plugin_that_fails_to_say_whether_it_can_run_excludes_only_itself(tmp_path):
    result = recommend(SKILLS, plugins=[write_newcomer(tmp_path, "declines=lambda *_: 1 / 0")])
    assert "ZeroDivisionError" in result.excluded[-1].reason
    assert result.shortlist == recommend(SKILLS).shortlist


def test_the_shipped_table_measures_every_algorithm_at_its_version():
    measured = {
        n for row in shipped_measurements() if row["format"] == FORMAT for n in row["shares"]
    }
    assert measured == {label(a.name, a.version) for a in open_catalogue().algorithms}


def test_measurements_weigh_only_on_a_mission_with_data():
    assert "measured" in recommend(SKILLS).weights
    assert "measured" not in recommend(SKILLS, taxonomy_only=True).weights
    criteria = {"communication": {"low": 0.8}}
    assert recommend(parse_mission({"criteria": criteria})) == recommend(criteria=criteria)


def test_stated_criteria_still_weigh_beside_measurements():
    for technique in ("auction", "greedy"):
        first = recommend(SKILLS, {"technique": technique}).ranking[0]
        assert first.attributes["technique"] == technique


def test_an_unmeasured_algorithm_is_not_penalised(tmp_path):
    ranking = recommend(SKILLS, all=True, plugins=[write_newcomer(tmp_path)]).ranking
    [newcomer] = [entry for entry in ranking if entry.algorithm == "newcomer"]
    assert newcomer.predicted_share is None
    assert newcomer.earned["measured"] == max(entry.earned["measured"] for entry in ranking)


def test_learning_changes_the_ranking_of_like_missions_in_that_database(tmp_path):
    db = f"sqlite:///{tmp_path}/own.db"
    before = recommend(SKILLS, all=True, db=db)
    order = names(before.ranking)
    scores = {name: [Score(utility=100 if name == order[-1] else 40)] for name in order}
    assert learn(SKILLS, scores, db=db)
    alike = generate_mission("skills", agents=14, tasks=9, seed=78)
    assert recommend(alike, db=db).shortlist[0] == order[-1]
    assert recommend(SKILLS, all=True) == before
    assert recommend(SKILLS, taxonomy_only=True, db=db) == recommend(SKILLS, taxonomy_only=True)


def test_winning_among_the_worst_does_not_make_an_algorithm_the_best(tmp_path):
    db = f"sqlite:///{tmp_path}/own.db"
    order = names(recommend(SKILLS, all=True, db=db).ranking)
    assert not learn(SKILLS, {order[-1]: [Score(utility=9)]}, db=db)
    assert learn(SKILLS, {order[-1]: [Score(utility=9)], order[-2]: [None]}, db=db)
    assert recommend(SKILLS, db=db).shortlist[0] == order[0]


@pytest.mark.parametrize(
    ("objective", "changes", "share"),
    [
        ("utility", {"utility": 30}, 0.75),
        ("utility", {"utility": -5}, 0),
        ("utility", {"required": 0}, 0),
        ("tasks", {"tasks": 2}, 0.5),
        ("makespan", {"makespan": 25}, 0.8),
        ("makespan", {"makespan": 10, "tasks": 3}, 0),
        ("cost", {}, 1),
        ("cost", {"cost": 3}, 0),
    ],
)
def test_share_of_best(objective, changes, share):
    best = Score(utility=40, tasks=4, cost=0, makespan=20, required=1)
    assert Objective(objective).share(replace(best, **changes), best) == share


def test_the_command_explains_itself(cli, tmp_path):
    save(SKILLS, path := tmp_path / "mission.json")
    arguments = ("recommend", path, "--criteria", "communication=low:0.8")
    expected = recommend(SKILLS, {"communication": {"low": 0.8}})
    data = json.loads(cli(*arguments, "--json").stdout)
    assert [entry["algorithm"] for entry in data["ranking"]] == expected.shortlist
    assert data["cluster"] == list(expected.cluster)
    text = cli(*arguments).stdout
    for words in ("low 80%", "stated", "the data", "inferred", "measured", "Cluster path"):
        assert words in text
    assert data["excluded"][0]["reason"] in text


def test_a_new_database_needs_no_heavy_import(tmp_path):
    recommend()  # Compiles the diagram, if nobody has yet.
    code = f"""
import sys
from teamform.missions.generators import generate_mission
from teamform.workflows.selection.recommend import recommend
recommend(generate_mission("types", agents=9, tasks=9), db="sqlite:///{tmp_path}/new.db")
print(*{{"pgmpy", "numba", "scipy", "ortools", "neat"}} & set(sys.modules), end="")
"""
    assert (
        subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout == b""
    )
