"""Exporting and erasing all that is stored about one student.

Both follow the foreign keys that cascade, so a new table is covered as soon as it has one.
"""

from __future__ import annotations

from datetime import datetime
from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import Session

from grader.errors import Refusal
from grader.records.database import begin_write, sqlite_connection
from grader.records.models import all_tables
from grader.records.models.people import Membership, Person, Role

# Ways to sign in are no use to the student, and a danger in a file that is passed around.
_CREDENTIALS = {"digest", "salt", "password_hash"}


def export(db: Session, member: Membership) -> dict[str, list[dict[str, Any]]]:
    found = {}
    for table, theirs in _rows_about(db, member).items():
        columns = [column for column in table.c if column.name not in _CREDENTIALS]
        rows = db.execute(sa.select(*columns).where(theirs).order_by(*table.primary_key)).mappings()
        found[str(table.name)] = [{str(name): _plain(value) for name, value in row.items()} for row in rows]
    return {name: rows for name, rows in found.items() if rows}


def erase(db: Session, member: Membership) -> None:
    begin_write(db)
    root, theirs = next(iter(_rows_about(db, member).items()))
    db.execute(root.delete().where(theirs))
    db.commit()
    if db.get_bind().dialect.name == "sqlite":
        sqlite_connection(db.connection()).empty_write_ahead_log()


def _rows_about(db: Session, member: Membership) -> dict[sa.Table, sa.ColumnElement[bool]]:
    """For each table, the condition that picks the student's rows. The first is the root of the others."""
    if member.role != Role.STUDENT:
        raise Refusal("Only a student's data can be exported or erased.")
    schema = all_tables()
    elsewhere = sa.exists().where(Membership.person_id == member.person_id, Membership.id != member.id)
    if member.person.has_account or db.scalar(sa.select(elsewhere)):
        found = {schema.tables[Membership.__tablename__]: Membership.id == member.id}
    else:
        found = {schema.tables[Person.__tablename__]: Person.id == member.person_id}
    for table in schema.sorted_tables:
        paths = [
            key.parent.in_(sa.select(key.column).where(found[key.column.table]))
            for key in table.foreign_keys
            if key.ondelete == "CASCADE" and key.column.table in found
        ]
        if paths:
            found[table] = sa.or_(*paths)
    return found


def _plain(value: object) -> object:
    return value.isoformat() if isinstance(value, datetime) else value
