"""The stored runs, on SQLite and on a real PostgreSQL server."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from teamform.core.formats.mission_reader import parse_mission
from teamform.core.formats.mission_writer import digest
from teamform.errors import InputError, TeamformError
from teamform.missions.files import save
from teamform.store import tables
from teamform.store.database import REVISION, open_database
from teamform.store.results import find_results, save_result
from teamform.store.runs import FORMAT, list_runs, load_run, run_row, save_run
from tests.workflows.campaigns import CONTENDERS, lifting


@pytest.fixture
def postgresql():
    """The URL of a new, empty database on the server."""
    if not (server := os.environ.get("TEAMFORM_TEST_POSTGRES")):
        pytest.skip("no PostgreSQL server: run under .ci/postgres, or set TEAMFORM_TEST_POSTGRES")
    url, name = sa.make_url(server), f"teamform_{uuid4().hex}"
    engine = sa.create_engine(url.set(drivername="postgresql+psycopg"), poolclass=sa.NullPool)
    with engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        connection.exec_driver_sql(f"CREATE DATABASE {name}")
        yield url.set(database=name).render_as_string(hide_password=False)
        connection.exec_driver_sql(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture(params=["sqlite", "postgresql"])
def url(request, tmp_path):
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path / 'runs.db'}"
    return request.getfixturevalue("postgresql")


def store(database, mission=None, command="evaluate", seed=0, **result):
    given = {"options": {"time_limit": 2.5}, "seed": seed, "versions": {"gone": "3"}}
    return save_run(database, command=command, mission=mission or lifting(), result=result, **given)


def count(database, table):
    with database.read() as connection:
        return connection.scalar(sa.select(sa.func.count()).select_from(table))


def test_a_run_comes_back_whole(url):
    database, mission = open_database(url), lifting(name="crue à 河'; --")
    run_id = store(database, mission, seed=2**63 - 1, plan={"coalitions": []}, reason="\x00\ud800")
    run = load_run(database, run_id)
    assert parse_mission(run.mission) == mission
    assert (run.seed, run.options, run.plan) == (2**63 - 1, {"time_limit": 2.5}, {"coalitions": []})
    assert (run.versions["plugins"], run.result) == ({"gone": "3"}, {"reason": "\x00\ud800"})
    assert {"python", "teamform", "numpy"} <= set(run.versions["packages"])


def test_a_mission_is_stored_once_and_each_run_keeps_its_name(url):
    database = open_database(url)
    first, second = store(database, lifting(name="a")), store(database, lifting(name="b"), "replan")
    assert count(database, tables.missions) == 1
    assert load_run(database, second).mission["name"] == "b"
    assert [run.id for run in list_runs(database, None, None)] == [second, first]
    assert [run.id for run in list_runs(database, 1, None)] == [second]
    assert [run.id for run in list_runs(database, 10**30, "evaluate")] == [first]


def test_an_unknown_or_newer_run_is_explained(url):
    database = open_database(url)
    run_id = store(database)
    for missing in (run_id + 1, -1, 10**30):
        with pytest.raises(InputError, match="there is no run"):
            load_run(database, missing)
    with database.write() as connection:
        connection.execute(tables.runs.update().values(format=FORMAT + 1))
    with pytest.raises(TeamformError, match="newer release"):
        load_run(database, run_id)


def test_campaigns_that_race_store_a_result_once(url):
    database, mission = open_database(url), lifting()
    row = run_row("benchmark", mission, digest(mission), {}, 0, {}, {"status": "ok"})
    with ThreadPoolExecutor(4) as pool:
        saved = list(pool.map(lambda _: save_result(database, "key", mission, row), range(8)))
    assert count(database, tables.runs) == 1
    assert saved == [find_results(database, [*map(str, range(600)), "key"])["key"]] * 8


def test_commands_at_once_migrate_a_new_postgresql_database(postgresql):
    code = """
import alembic.command, multiprocessing, psycopg, sys
from teamform.store.database import open_database
context = multiprocessing.get_context("fork")
ready = context.Barrier(8)
for _ in range(8):
    context.Process(target=lambda: (ready.wait(), open_database(sys.argv[1]))).start()
"""
    assert not subprocess.run([sys.executable, "-c", code, postgresql], capture_output=True).stderr
    with open_database(postgresql).read() as connection:
        context = MigrationContext.configure(connection)
        assert context.get_current_revision() == REVISION
        assert compare_metadata(context, tables.metadata) == []


def test_a_campaign_on_postgresql_keeps_the_password_to_itself(cli, postgresql, tmp_path):
    if not (password := sa.make_url(postgresql).password):
        pytest.skip("the server's URL has no password")
    save(lifting(), mission := tmp_path / "mission.json")
    chosen = "--algorithms", "lone", "--plugin", CONTENDERS, "--db", postgresql
    outputs = [
        cli("benchmark", mission, *chosen),
        cli("runs", "export", 1, "--db", postgresql),
        cli("runs", "show", 2, "--db", postgresql, status=2),
    ]
    assert "Made 1 run" in outputs[0].stdout
    assert all(password not in done.stdout + done.stderr for done in outputs)
