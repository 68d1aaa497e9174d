import resource
import socket
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from teamform.errors import TeamformError
from teamform.store import tables
from teamform.store.catalogue import Entry, read_entries, sync_entries
from teamform.store.database import REVISION, open_database
from teamform.store.sizings import get_sizing, put_sizing

PRELUDE = """
import os, sys
from teamform.store import tables
from teamform.store.database import open_database
from teamform.store.sizings import put_sizing
url = sys.argv[1]
"""


@pytest.fixture
def path(tmp_path):
    return tmp_path / "teamform.db"


@pytest.fixture
def url(path):
    return f"sqlite:///{path}"


def start(code, url, **settings):
    command = [sys.executable, "-c", PRELUDE + code, url]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen(command, text=True, **pipes, **settings)


def test_the_migrations_make_the_declared_tables(url):
    with open_database(url).read() as connection:
        context = MigrationContext.configure(connection)
        assert context.get_current_revision() == REVISION
        assert compare_metadata(context, tables.metadata) == []


def test_the_default_database_is_made_under_teamform_home(tmp_path, monkeypatch):
    monkeypatch.setenv("TEAMFORM_HOME", str(tmp_path / "not yet" / "50%?"))
    open_database()
    assert (tmp_path / "not yet" / "50%?" / "teamform.db").is_file()


def test_a_current_database_opens_without_alembic(url):
    open_database(url)
    code = "open_database(url); print('alembic' in sys.modules)"
    assert start(code, url).communicate()[0] == "False\n"


def test_eight_commands_at_once_on_a_new_database(url):
    code = """
import alembic.command, multiprocessing
context = multiprocessing.get_context("fork")
ready = context.Barrier(8)
def command(number):
    ready.wait()
    database = open_database(url)
    put_sizing(database, "shared", 1)
    put_sizing(database, number, number)
for number in range(8):
    context.Process(target=command, args=[number]).start()
"""
    assert start(code, url).communicate() == ("", "")
    assert [get_sizing(open_database(url), number) for number in range(8)] == list(range(8))


def test_the_catalogue_follows_the_installed_plugins(url):
    database = open_database(url)
    first = Entry("first", "A1", "algorithm", "Reference", "Summary", {"overlap": "no"})
    second = replace(first, name="second", code=None)
    for installed in ([first, second], [replace(second, attributes={"overlap": "yes"})], []):
        sync_entries(database, installed)
        assert list(read_entries(database).values()) == installed


def test_a_kill_during_a_write_loses_nothing(url):
    put_sizing(open_database(url), "kept", 3)
    code = """
with open_database(url).write() as connection:
    connection.execute(tables.sizings.delete())
    connection.execute(tables.sizings.insert(), {"key": "big", "value": "x" * 5_000_000})
    os.kill(os.getpid(), 9)
"""
    killed = start(code, url)
    killed.communicate()
    assert killed.returncode == -9
    assert get_sizing(open_database(url), "kept") == 3


def test_a_full_disk_is_reported_and_loses_nothing(url, path):
    put_sizing(open_database(url), "kept", 3)
    limit = (path.stat().st_size,) * 2
    code = "put_sizing(open_database(url), 'kept', 'x' * 500_000)"
    child = start(code, url, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit))
    assert "free some space" in child.communicate()[1].splitlines()[-1]
    assert get_sizing(open_database(url), "kept") == 3


@pytest.mark.parametrize("kept", [0, 100, 5000])
def test_a_damaged_database_is_reported_and_left_alone(url, path, tmp_path, kept):
    open_database(url)
    damaged = tmp_path / "damaged.db"
    content = path.read_bytes()[:kept].ljust(path.stat().st_size, b"?")
    damaged.write_bytes(content)
    with pytest.raises(TeamformError, match=r"damaged\.db is damaged .* move it aside"):
        read_entries(open_database(f"sqlite:///{damaged}"))
    assert damaged.read_bytes() == content


def test_a_newer_database_is_reported_and_left_alone(url, path):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript("CREATE TABLE alembic_version AS SELECT '9999' AS version_num")
    content = path.read_bytes()
    with pytest.raises(TeamformError, match=r"newer release.*upgrade teamform"):
        open_database(url)
    assert path.read_bytes() == content


@pytest.mark.parametrize(
    ("template", "message"),
    [
        ("postgresql://me:hunter2@127.0.0.1:{port}/runs", "cannot use the database"),
        ("postgresql://me@127.0.0.1:{port}/runs?password=hunter2", "cannot use the database"),
        ("postgresql://me:x@hunter2@127.0.0.1:{port}/runs", "%40"),
        ("postgresql://me:hunter2/runs", "must be a URL"),
        ("nonesuch://me:hunter2@127.0.0.1:{port}/runs", "nonesuch"),
        ("me:hunter2@127.0.0.1", "must be a URL"),
    ],
)
def test_no_message_holds_a_password(template, message):
    with socket.socket() as deaf:  # Bound but not listening, so the port is ours and refuses.
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(TeamformError, match=message) as raised:
            open_database(template.format(port=deaf.getsockname()[1]))
    assert "hunter2" not in str(raised.value)
