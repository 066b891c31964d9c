"""Writing rows at once, and keeping the session's copies in step.

A flush spends longer on planning the order of its statements than a submission spends on everything else,
and it does so under the write lock.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import Any, TypeVar

import sqlalchemy as sa
from sqlalchemy.orm import Session, instrumentation, make_transient_to_detached
from sqlalchemy.orm.attributes import set_committed_value

from grader.records import database
from grader.records.models.base import Base

Row = TypeVar("Row", bound=Base)


def insert(db: Session, model: type[Row], **columns: Any) -> Row:
    columns = _defaults(model.__table__) | columns
    return _stored(db, model, db.connection().scalar(_insert(model.__table__), columns), columns)


def insert_or_skip(db: Session, model: type[Row], **columns: Any) -> Row | None:
    """None if such a row is already there."""
    columns = _defaults(model.__table__) | columns
    statement = database.insert_or_skip(db, model.__table__).returning(model.__table__.c.id)
    id_ = db.connection().scalar(statement, columns)
    return None if id_ is None else _stored(db, model, id_, columns)


def insert_all(db: Session, model: type[Row], rows: Sequence[dict[str, Any]], unique: str) -> list[Row]:
    """In one statement. Its ids may come back in any order, so they are matched by the column `unique`."""
    rows = [_defaults(model.__table__) | columns for columns in rows]
    returned = db.connection().execute(_insert(model.__table__, unique), rows) if rows else ()
    ids = {key: id_ for id_, key in returned}
    return [_stored(db, model, ids[columns[unique]], columns) for columns in rows]


def adopt(parent: Base, collection: str, child: Base, backwards: str) -> None:
    """Join an inserted row to its parent in memory, as loading the two again would."""
    set_committed_value(child, backwards, parent)
    if collection in vars(parent):
        set_committed_value(parent, collection, [*getattr(parent, collection), child])


def update(db: Session, row: Any, **columns: Any) -> None:
    update_all(db, [row], **columns)


def update_all(db: Session, rows: Sequence[Any], **columns: Any) -> None:
    if rows:
        db.connection().execute(_update(rows[0].__table__), [{"row": row.id, **columns} for row in rows])
    for row in rows:
        for name, value in columns.items():
            set_committed_value(row, name, value)


def _stored(db: Session, model: type[Row], id_: Any, columns: dict[str, Any]) -> Row:
    """The row as loading it would give it. The model's constructor would note each column as a change."""
    row: Row = instrumentation.manager_of_class(model).new_instance()
    vars(row).update(columns, id=id_)
    make_transient_to_detached(row)
    db.add(row)
    return row


@cache
def _defaults(table: sa.Table) -> dict[str, Any]:
    return {column.name: getattr(column.default, "arg", None) for column in table.c if not column.primary_key}


@cache
def _insert(table: sa.Table, *also: str) -> sa.Executable:
    return sa.insert(table).returning(table.c.id, *(table.c[name] for name in also))


@cache
def _update(table: sa.Table) -> sa.Executable:
    return sa.update(table).where(table.c.id == sa.bindparam("row"))
