import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from teamform.errors import InputError
from teamform.workflows.plugins import check_conformance, new_plugin

TUTORIAL = Path(__file__).parents[2] / "docs" / "writing-a-plugin.md"
MISSION = {
    "agents": [{"id": "r", "count": 3, "services": ["lift"]}],
    "tasks": [
        {"id": name, "services": {"lift": slots}, "utility": utility}
        for name, slots, utility in (("piano", 3, 9), ("box", 1, 5), ("sofa", 2, 8))
    ],
}


def test_the_tutorials_plugin_installs_and_is_listed_clustered_ranked_and_run(cli, tmp_path):
    cli("plugins", "new", "thrifty", "--dir", tmp_path / "thrifty")
    module = tmp_path / "thrifty" / "teamform_thrifty.py"
    priority = re.compile(r"def priority.*\n(?:    .*\n)+")
    module.write_text(priority.sub(priority.search(TUTORIAL.read_text())[0], module.read_text()))
    pip = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--no-build-isolation"]
    subprocess.run([*pip, "--no-index", "--target", tmp_path / "site", module.parent], check=True)
    (mission := tmp_path / "mission.json").write_text(json.dumps(MISSION))

    def ask(*arguments):
        env = {"PYTHONPATH": tmp_path / "site", "TEAMFORM_HOME": tmp_path / "home"}
        return json.loads(cli(*arguments, "--json", env=env).stdout)

    assert ["thrifty"] in [source["plugins"] for source in ask("plugins", "list")]
    assert "thrifty" in ask("algorithms", "tree")["tree"]["members"]
    assert "thrifty" in [e["algorithm"] for e in ask("recommend", mission, "--all")["ranking"]]
    # The scaffold would take the piano, for 9.
    assert ask("evaluate", mission, "--algorithm", "thrifty")["score"]["utility"] == 13
    assert ask("plugins", "test", "thrifty")["passed"]


def test_the_scaffolds_own_test_passes(tmp_path):
    folder = new_plugin("2-step", tmp_path).directory
    subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd=folder, check=True)


def test_new_overwrites_nothing(tmp_path):
    (tmp_path / "pyproject.toml").write_text("mine")
    with pytest.raises(InputError, match="will not overwrite"):
        new_plugin("thrifty", tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize("name", ["../up", "My Plugin", "", "gdap", "a6", "x\n"])
def test_new_refuses_a_name_that_would_not_load(tmp_path, name):
    with pytest.raises(InputError):
        new_plugin(name, tmp_path)


@pytest.mark.parametrize(
    ("fault", "status"),
    [("while True: pass", "timeout"), ("raise KeyError(1)", "failed")],
)
def test_a_plugin_that_hangs_or_raises_fails_its_test(cli, tmp_path, fault, status):
    module = new_plugin("faulty", tmp_path).module
    module.write_text(module.read_text().replace("    busy: set", f"    {fault}\n    busy: set"))
    limit = 0.5 if status == "timeout" else 60
    options = ("--plugin", module, "--time-limit", limit, "--json")
    result = json.loads(cli("plugins", "test", "faulty", *options, status=1).stdout)
    assert not result["passed"]
    assert {check["status"] for check in result["checks"]} - {"skipped"} == {status}


def test_a_plan_that_depends_on_the_order_of_a_set_is_caught(tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONHASHSEED", raising=False)
    module = new_plugin("hashed", tmp_path).module
    by_hash = "in sorted(candidates, key=lambda agent: hash(agent.id)):"
    module.write_text(module.read_text().replace("in candidates:", by_hash))
    checks = check_conformance("hashed", plugins=[module]).checks
    assert [c.check for c in checks if c.status != "ok"] == ["repeats_in_another_process"]
