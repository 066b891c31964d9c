"""Accounts with a password: the first administrator's, and those of staff."""

from __future__ import annotations

from datetime import datetime

import sqlalchemy as sa
from sqlalchemy.orm import Session

from grader.records import links
from grader.records.database import begin_write
from grader.records.models.people import Link, Person, Purpose


def first_start_code(db: Session, now: datetime) -> str | None:
    """The code of the link that makes the first administrator, until there is one."""
    begin_write(db)
    code = None
    if not db.scalar(sa.select(sa.exists().where(Person.is_administrator, Person.email.is_not(None)))):
        link = db.scalar(sa.select(Link).where(Link.purpose == Purpose.FIRST_START).limit(1))
        code = links.code_of(db, link or links.issue(db, Purpose.FIRST_START, now))
    db.commit()
    return code
