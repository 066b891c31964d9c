"""Bringing a database up to this program's schema, once, however many servers start together."""

from __future__ import annotations

import sqlite3
from datetime import UTC, datetime
from pathlib import Path

import sqlalchemy as sa

from grader.errors import Refusal
from grader.records.database import connect, copy_sqlite, reason_for, sqlite_connection
from grader.settings import Settings

_PACKAGE = Path(__file__).parents[2]
# A wheel holds the migrations inside the package, and a checkout beside it.
MIGRATIONS = _PACKAGE / "migrations" if (_PACKAGE / "migrations").is_dir() else _PACKAGE.parent / "migrations"

# Any number serves, so long as every server asks for the same one.
_MIGRATION_LOCK = 0x6D6C70
# How long to wait for another server that is migrating.
_MIGRATION_SECONDS = 3600


def open_database(settings: Settings) -> sa.Engine:
    engine = connect(settings)
    try:
        migrate(engine)
    except (sa.exc.DBAPIError, sqlite3.Error) as error:
        raise Refusal(f"The database {describe(engine)} cannot be opened: {reason_for(error)}.") from None
    finally:
        # No connection may cross a fork, or keep the settings that migrating gave it.
        engine.dispose()
    return engine


def describe(engine: sa.Engine) -> str:
    """Where the database is, without its password."""
    url = engine.url
    return f"{url.database} on {url.host}" if url.host else str(url.database)


def migrate(engine: sa.Engine) -> None:
    with engine.connect() as connection:
        current, on_sqlite = is_current(connection), connection.dialect.name == "sqlite"
        if on_sqlite:
            # Also for a current one: a backup that was copied into place has no such log.
            sqlite_connection(connection).use_write_ahead_log()
        if current:
            return
        if on_sqlite:
            # SQLite alters a table by dropping and rebuilding it, which would cascade.
            connection.exec_driver_sql("PRAGMA foreign_keys=OFF")
            sqlite_connection(connection).begin_write(_MIGRATION_SECONDS)
        else:
            connection.exec_driver_sql("SET LOCAL lock_timeout = 0")
            connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
        if is_current(connection):
            return
        if on_sqlite and revisions(connection):
            folder = Path(str(engine.url.database)).parent
            copy_sqlite(engine, folder / f"before-upgrade-{datetime.now(UTC):%Y%m%d-%H%M%S-%f}.sqlite3")
        upgrade(connection, "heads")
        connection.commit()


def upgrade(connection: sa.Connection, revision: str) -> None:
    # Imported only here, since few starts need it.
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, revision)


def revisions(connection: sa.Connection) -> set[str]:
    if not sa.inspect(connection).has_table("alembic_version"):
        return set()
    return set(connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalars())


def is_current(connection: sa.Connection) -> bool:
    """Whether no migration is left to run. Refuses a database that a later release has migrated."""
    # Each file is named after its revision, and they run in the order of their numbers.
    known = {path.stem.partition("_")[0] for path in MIGRATIONS.glob("versions/[0-9]*.py")}
    found = revisions(connection)
    if found - known:
        raise Refusal(
            f"The database {describe(connection.engine)} belongs to a newer version of mlp-grader. "
            "Upgrade this program, or restore a backup from before the upgrade."
        )
    return found == {max(known)}
