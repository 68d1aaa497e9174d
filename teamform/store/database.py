"""The database: where it is, its transactions, and what to tell the user when it fails."""

import atexit
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from json import JSONDecodeError
from pathlib import Path

import platformdirs
import sqlalchemy as sa
from sqlalchemy.exc import ArgumentError, SQLAlchemyError

from teamform.errors import InputError, TeamformError

REVISION = "0001"  # The newest in migrations/versions. Knowing it saves importing Alembic.
LOCK_WAIT_SECONDS = 60
CONNECT_SECONDS = 10
WRITE_LOCKS = {
    "sqlite": "BEGIN IMMEDIATE",
    "postgresql": "SELECT pg_advisory_xact_lock(hashtext('teamform'))",
}


def data_folder() -> Path:
    """Where the user's data lives: `TEAMFORM_HOME`, or else the platform's folder for it."""
    home = os.environ.get("TEAMFORM_HOME") or platformdirs.user_data_dir("teamform", False)
    return Path(home).expanduser().absolute()


def open_database(db: str | None = None) -> "Database":
    """The database at the URL `db`, or in the data folder, created or migrated as needed.

    A process opens each database once.
    """
    return _open(db or data_folder())


@cache
def _open(place: str | Path) -> "Database":
    if isinstance(place, str):
        return Database(_parse(place))
    try:
        place.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise TeamformError(
            f"cannot create the data folder {place}: {error.strerror}; "
            "set TEAMFORM_HOME to a folder that you can write to"
        ) from None
    return Database(sa.URL.create("sqlite", database=str(place / "teamform.db")))


class Database:
    """Transactions on one database. Any failure in one is raised as a `TeamformError`."""

    def __init__(self, url: sa.URL) -> None:
        self._url = url
        # The query is left out because it may hold a password too.
        self.name = url.set(query={}).render_as_string(hide_password=True)
        if url.get_backend_name() == "sqlite":
            self.name = url.database or ":memory:"
        self._engine = self._create_engine()
        atexit.register(self._engine.dispose)
        with self.read() as connection:
            revision = _revision(connection)
        if revision != REVISION:
            self._migrate()

    @contextmanager
    def read(self) -> Iterator[sa.Connection]:
        """A connection for queries."""
        try:
            with self._engine.connect() as connection:
                yield connection
        except (SQLAlchemyError, JSONDecodeError) as error:
            raise self._explain(error) from None

    @contextmanager
    def write(self) -> Iterator[sa.Connection]:
        """A transaction that is stored whole or not at all.

        Writers take turns, so what one reads stays true until it commits.
        """
        with self.read() as connection, connection.begin():
            if lock := WRITE_LOCKS.get(connection.dialect.name):
                connection.exec_driver_sql(lock)
            yield connection

    def _create_engine(self) -> sa.Engine:
        patience = {
            "sqlite": {"timeout": LOCK_WAIT_SECONDS},
            "postgresql": {"connect_timeout": CONNECT_SECONDS},
        }.get(self._url.get_backend_name(), {})
        settings = {key: value for key, value in patience.items() if key not in self._url.query}
        try:
            return sa.create_engine(self._url, connect_args=settings, pool_pre_ping=True)
        except ImportError as error:
            remedy = "teamform[postgresql]" if error.name == "psycopg" else error.name
            raise TeamformError(f"the database {self.name} needs {remedy} installed") from None
        except (SQLAlchemyError, ValueError) as error:
            raise self._explain(error) from None

    def _migrate(self) -> None:
        from alembic import command
        from alembic.config import Config
        from alembic.script import ScriptDirectory

        config = Config()
        config.set_main_option("script_location", "teamform.store:migrations")
        known = {step.revision for step in ScriptDirectory.from_config(config).walk_revisions()}
        with self.write() as connection:
            if (revision := _revision(connection)) not in {None, *known}:
                raise TeamformError(
                    f"the database {self.name} comes from a newer release (schema {revision!r}; "
                    f"this one knows {REVISION!r}): upgrade teamform, or use another database"
                )
            config.attributes["connection"] = connection
            command.upgrade(config, "head")

    def _explain(self, error: Exception) -> TeamformError:
        original = getattr(error, "orig", None) or error
        cause = str(original).strip().partition("\n")[0]
        for password in (self._url.password, *self._url.normalized_query.get("password", ())):
            if password:
                cause = cause.replace(password, "***")
        code = getattr(original, "sqlite_errorname", "")
        if code.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")) or type(error) is JSONDecodeError:
            return TeamformError(
                f"the database {self.name} is damaged ({cause}) and was left as it is: "
                "restore it from a backup, or move it aside to start a new one"
            )
        if code.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
            cause += "; what it held is kept, so free some space and try again"
        return TeamformError(f"cannot use the database {self.name}: {cause}")


def _parse(text: str) -> sa.URL:
    """No message repeats the text, as a password in a malformed URL cannot be told apart."""
    try:
        url = sa.make_url(text.strip())
    except (ArgumentError, ValueError):
        raise InputError(
            "the database must be a URL, such as sqlite:///runs.db or postgresql://user@host/name"
        ) from None
    if url.password is not None and text.count("@") > 1 + text.split(":")[1].count("@"):
        raise InputError("the database URL has a second @; write one in a password as %40")
    if url.drivername in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    return url


def _revision(connection: sa.Connection) -> str | None:
    if not sa.inspect(connection).has_table("alembic_version"):
        return None
    return connection.scalar(sa.text("SELECT version_num FROM alembic_version"))
