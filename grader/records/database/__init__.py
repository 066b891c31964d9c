"""Connecting to SQLite or PostgreSQL, and the few things that the two do differently."""

from __future__ import annotations

import os
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, cast

import orjson
import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.orm import Session

from grader.errors import Refusal
from grader.records.database.sqlite_driver import Connection
from grader.settings import Settings

SQLITE_FILE = "grader.sqlite3"
POOL_SIZE = 8
# When going through a class's answers. Each row's JSON becomes some kilobytes of objects.
ROWS_AT_ONCE = 100

_OPTIONS: dict[str, Any] = {
    "json_serializer": lambda value: orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY).decode(),
    "json_deserializer": orjson.loads,
    "pool_size": POOL_SIZE,
    # The connection used last has the warmest cache.
    "pool_use_lifo": True,
    # Otherwise a logged error would quote answers, names and secrets.
    "hide_parameters": True,
}

# By default, each end would wait for two hours before giving up on a machine that has lost power, and the
# rows that an app server had locked would stay locked.
_POSTGRESQL_DEFAULTS: dict[str, Any] = {
    "client_encoding": "utf8",
    "connect_timeout": "5",
    "keepalives_idle": "10",
    "keepalives_interval": "5",
    "tcp_user_timeout": "30000",
    "options": "-c lock_timeout=20s -c tcp_keepalives_idle=10 -c tcp_keepalives_interval=5 "
    "-c tcp_keepalives_count=3 -c tcp_user_timeout=30000",
}

# What either database raises when it is down, full, or has been locked for too long.
UNAVAILABLE = (sa.exc.OperationalError, sa.exc.InterfaceError, sa.exc.TimeoutError, sqlite3.OperationalError)


def connect(settings: Settings) -> sa.Engine:
    """An engine for the database as it is. `schema.open_database` also brings it up to date."""
    if settings.database_url:
        return _postgresql_engine(settings.database_url)
    try:
        settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        path = settings.data_dir.resolve() / SQLITE_FILE
        if not path.exists():
            # SQLite gives its journal files the mode of this one.
            path.touch(mode=0o600)
    except OSError as error:
        raise Refusal(f"The data folder {settings.data_dir} cannot be used: {error.strerror}.") from None
    for each in (path.parent, path, path.with_suffix(".lock")):
        if each.exists() and not os.access(each, os.R_OK | os.W_OK):
            raise Refusal(f"{each} is read-only for this user. Allow writing, or set GRADER_DATA_DIR.")
    return sqlite_engine(path)


def sqlite_engine(path: Path) -> sa.Engine:
    url = sa.URL.create("sqlite", database=str(path))
    return sa.create_engine(url, creator=lambda: Connection(path), **_OPTIONS)


def _postgresql_engine(address: str) -> sa.Engine:
    try:
        url = sa.make_url(address).set(drivername="postgresql+psycopg")
        url = url.update_query_dict(_POSTGRESQL_DEFAULTS | dict(url.query))
        # Without the ping, each pooled connection would fail one request after the database restarts.
        return sa.create_engine(url, pool_pre_ping=True, **_OPTIONS)
    except ImportError:
        raise Refusal("PostgreSQL needs its driver: pip install 'mlp-grader[postgres]'.") from None
    except (sa.exc.ArgumentError, ValueError):
        raise Refusal("The database address must look like postgresql://user:password@host/name.") from None


def reason_for(error: Exception) -> str:
    """The driver's first line. Its later ones may quote a row."""
    return str(getattr(error, "orig", error)).partition("\n")[0]


def copy_sqlite(engine: sa.Engine, target: Path) -> None:
    """A consistent copy, readable by its owner alone. It has its name only once it is whole."""
    with tempfile.TemporaryDirectory(dir=target.parent) as folder, engine.connect() as connection:
        unfinished = Path(folder, target.name)
        unfinished.touch(mode=0o600)
        connection.exec_driver_sql("VACUUM INTO ?", (str(unfinished.resolve()),))
        # Older releases of SQLite do not flush this copy to the disk.
        _flush(unfinished)
        unfinished.rename(target)
    _flush(target.parent)


def _flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def open_session(engine: sa.Engine) -> Session:
    return Session(engine, expire_on_commit=False)


def sqlite_connection(connection: sa.Connection) -> Connection:
    return cast(Connection, connection.connection.driver_connection)


@contextmanager
def transaction(db: Session) -> Iterator[None]:
    """Commit at the end of the block, or roll back if it raises. Inside another, it is part of that one."""
    if db.info.get("has_owner"):
        yield
        return
    db.info["has_owner"] = True
    try:
        yield
        db.commit()
    except BaseException:
        db.rollback()
        raise
    finally:
        db.info["has_owner"] = False


@contextmanager
def rolled_back(db: Session) -> Iterator[None]:
    """Roll back what the block writes. The transaction around it goes on."""
    with transaction(db), db.begin_nested() as savepoint:
        yield
        savepoint.rollback()


def begin_write(db: Session) -> None:
    """Begin the transaction in which rows read `with_for_update()` cannot change until the commit.

    On SQLite every other writer waits from here on, so slow work belongs before this call.
    """
    connection = db.connection()
    if connection.dialect.name == "sqlite":
        sqlite_connection(connection).begin_write()


def lock(db: Session, row: object) -> None:
    """Begin a write, read the row again, and keep others from locking or changing it until the commit."""
    begin_write(db)
    # FOR NO KEY UPDATE: others may still insert rows that refer to this one.
    db.refresh(row, with_for_update={"key_share": True, "of": type(row)})


def upsert(db: Session, model: Any) -> sqlite.Insert | postgresql.Insert:
    """An INSERT that takes `on_conflict_do_update` or `on_conflict_do_nothing` on either database."""
    return upsert_in(db.get_bind().dialect.name, model)


def upsert_in(dialect: str, model: Any) -> sqlite.Insert | postgresql.Insert:
    return sqlite.insert(model) if dialect == "sqlite" else postgresql.insert(model)


def insert_or_skip(db: Session, model: Any) -> sqlite.Insert | postgresql.Insert:
    return upsert(db, model).on_conflict_do_nothing()
