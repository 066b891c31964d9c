"""Writing single rows at once, and keeping the session's copies in step.

A flush spends longer on planning the order of its statements than a submission spends on everything else,
and it does so under the write lock.
"""

from __future__ import annotations

from functools import cache
from typing import Any, TypeVar

import sqlalchemy as sa
from sqlalchemy.orm import Session, make_transient_to_detached
from sqlalchemy.orm.attributes import set_committed_value

from grader.records.models.base import Base

Row = TypeVar("Row", bound=Base)


def insert(db: Session, model: type[Row], **columns: Any) -> Row:
    columns = _defaults(model.__table__) | columns
    row = model(id=db.connection().scalar(_insert(model.__table__), columns), **columns)
    make_transient_to_detached(row)
    db.add(row)
    return row


def adopt(parent: Base, collection: str, child: Base, backwards: str) -> None:
    """Join an inserted row to its parent in memory, as loading the two again would."""
    set_committed_value(child, backwards, parent)
    if collection in vars(parent):
        set_committed_value(parent, collection, [*getattr(parent, collection), child])


def update(db: Session, row: Any, **columns: Any) -> None:
    db.connection().execute(_update(row.__table__), {"row": row.id, **columns})
    for name, value in columns.items():
        set_committed_value(row, name, value)


@cache
def _defaults(table: sa.Table) -> dict[str, Any]:
    return {column.name: getattr(column.default, "arg", None) for column in table.c if not column.primary_key}


@cache
def _insert(table: sa.Table) -> sa.Executable:
    return sa.insert(table).returning(table.c.id)


@cache
def _update(table: sa.Table) -> sa.Executable:
    return sa.update(table).where(table.c.id == sa.bindparam("row"))
