"""Backing up, restoring, and moving to PostgreSQL. A backup is one SQLite file, whatever it is a copy of."""

from __future__ import annotations

import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

import sqlalchemy as sa

from grader.errors import Conflict, Refusal
from grader.records.database import (
    SQLITE_FILE,
    connect,
    copy_sqlite,
    schema,
    sqlite_connection,
    sqlite_engine,
)
from grader.records.database.tables import all_tables
from grader.settings import Settings

_ROWS_AT_ONCE = 1000
# Made by merely starting a server, so they do not show that anyone has used the database.
_FROM_FIRST_START = {"secrets", "links", "lti_keys", "tallies"}
_COUNTERS = sa.table("sqlite_sequence", sa.column("name"), sa.column("seq"))


def back_up(settings: Settings, target: Path | None = None) -> Path:
    """Copy one moment's state, while writers go on. By default it goes into the data folder."""
    if target is None or target.is_dir():
        target = _new_file(target or settings.data_dir / "backups", "grader")
    if target.exists():
        raise Conflict(f"{target} exists already. Choose another name.")
    with _existing(settings) as engine:
        target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if engine.dialect.name == "sqlite":
            copy_sqlite(engine, target)
            return target
        with engine.connect().execution_options(isolation_level="REPEATABLE READ") as source:
            if not schema.is_current(source):
                raise Refusal("The database is not at this program's version. Back it up with pg_dump.")
            with _scratch(target.parent) as copy:
                _copy(source, copy, replace=False)
                copy_sqlite(copy, target)
    return target


def restore(settings: Settings, backup: Path, replace: bool = False) -> int:
    """Fill the database from a backup of this version or an earlier one. Gives the number of rows."""
    settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    with _scratch(settings.data_dir, backup) as copy, copy.connect() as source, _opened(settings) as target:
        return _copy(source, target, replace)


def move_to_postgresql(settings: Settings) -> int:
    """Copy the SQLite database of the data folder, and put it aside. Gives the number of rows."""
    on_sqlite = settings.model_copy(update={"database_url": None})
    with _existing(on_sqlite) as engine:
        schema.migrate(engine)
        engine.dispose()
        with engine.connect() as source:
            # A server that went on writing here would lose that work once it was switched over.
            _refuse_if_in_use(source)
            with _opened(settings) as target:
                count = _copy(source, target, replace=False)
    # Under its old name, a backup that lacked GRADER_DATABASE_URL would copy it and seem to succeed.
    (settings.data_dir / SQLITE_FILE).rename(_new_file(settings.data_dir, "before-postgresql"))
    return count


def check_exists(settings: Settings) -> None:
    if not settings.database_url and not (settings.data_dir / SQLITE_FILE).exists():
        folder = settings.data_dir.resolve()
        raise Refusal(f"There is no database in {folder}. Is GRADER_DATA_DIR or GRADER_DATABASE_URL set?")


def _new_file(folder: Path, kind: str) -> Path:
    return folder / f"{kind}-{datetime.now(UTC):%Y%m%d-%H%M%S}.sqlite3"


@contextmanager
def _opened(settings: Settings) -> Iterator[sa.Engine]:
    engine = schema.open_database(settings)
    try:
        yield engine
    finally:
        engine.dispose()


@contextmanager
def _existing(settings: Settings) -> Iterator[sa.Engine]:
    check_exists(settings)
    engine = connect(settings)
    try:
        yield engine
    finally:
        engine.dispose()


@contextmanager
def _scratch(beside: Path, backup: Path | None = None) -> Iterator[sa.Engine]:
    """A database of this version that lasts for the block: an empty one, or a copy of a backup."""
    with tempfile.TemporaryDirectory(dir=beside) as folder:
        engine = sqlite_engine(Path(folder, SQLITE_FILE))
        try:
            if backup:
                _check(backup, engine)
            schema.migrate(engine)
            engine.dispose()
            yield engine
        finally:
            engine.dispose()


def _check(backup: Path, copy: sa.Engine) -> None:
    # A data folder that was copied whole keeps its latest commits in this second file.
    for suffix in ("", "-wal"):
        if Path(f"{backup}{suffix}").exists():
            shutil.copyfile(f"{backup}{suffix}", f"{copy.url.database}{suffix}")
    try:
        with copy.connect() as connection:
            if connection.exec_driver_sql("PRAGMA quick_check").scalar() == "ok" and schema.revisions(
                connection
            ):
                return
    except (sa.exc.DatabaseError, sqlite3.DatabaseError):
        pass
    raise Refusal(f"{backup} is damaged, or is not a backup made by `grader backup`.")


def _copy(source: sa.Connection, target: sa.Engine, replace: bool) -> int:
    """All rows, in one transaction, so that a failure leaves the target as it was."""
    tables, count = all_tables().sorted_tables, 0
    with target.begin() as connection:
        _refuse_if_in_use(connection)
        for table in reversed(tables):
            if connection.execute(table.delete()).rowcount and not (
                replace or table.name in _FROM_FIRST_START
            ):
                raise Conflict(f"The database {schema.describe(target)} already holds data.")
        for table in tables:
            query = table.select().order_by(*table.primary_key).execution_options(yield_per=_ROWS_AT_ONCE)
            for rows in source.execute(query).mappings().partitions():
                connection.execute(table.insert(), [dict(row) for row in rows])
                count += len(rows)
            if (key := table.autoincrement_column) is not None:
                # Webhooks and LMS links name ids, so that of a deleted row must not be given out again.
                highest = connection.scalar(sa.select(sa.func.max(key))) or 0
                _set_last_id(connection, key, max(highest, _last_id(source, key), _last_id(connection, key)))
    return count


def _refuse_if_in_use(connection: sa.Connection) -> None:
    """Refuse while another program is connected, since it would write among the restored rows."""
    if connection.dialect.name == "sqlite":
        alone = sqlite_connection(connection).shut_others_out()
    else:
        alone = any(_is_alone(connection) for _look in range(10))
    if not alone:
        where = schema.describe(connection.engine)
        raise Refusal(f"The database {where} is in use. Stop the server and every `grader worker` first.")


def _is_alone(connection: sa.Connection) -> bool:
    # A connection that has just closed takes a moment to leave the list.
    connection.exec_driver_sql("SELECT pg_sleep(0.1), pg_stat_clear_snapshot()")
    return not connection.exec_driver_sql(
        "SELECT count(*) FROM pg_stat_activity "
        "WHERE datname = current_database() AND usename = current_user AND pid != pg_backend_pid()"
    ).scalar()


def _last_id(connection: sa.Connection, key: sa.Column[int]) -> int:
    if connection.dialect.name == "sqlite":
        return connection.scalar(sa.select(_COUNTERS.c.seq).where(_COUNTERS.c.name == key.table.name)) or 0
    return connection.scalar(sa.select(sa.func.pg_sequence_last_value(_sequence(key)))) or 0


def _set_last_id(connection: sa.Connection, key: sa.Column[int], last: int) -> None:
    if connection.dialect.name == "sqlite":
        connection.execute(_COUNTERS.delete().where(_COUNTERS.c.name == key.table.name))
        connection.execute(_COUNTERS.insert().values(name=key.table.name, seq=last))
    elif last:
        connection.execute(sa.select(sa.func.setval(_sequence(key), last)))


def _sequence(key: sa.Column[int]) -> sa.ColumnElement[str]:
    return sa.func.pg_get_serial_sequence(key.table.name, key.name)
