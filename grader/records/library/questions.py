"""An instructor's library of questions."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import Session

from grader.errors import Conflict, NotFound, Refusal
from grader.records.database import begin_write, insert_or_skip, transaction
from grader.records.library.models import LibraryQuestion
from grader.sets import Source

MAX_LIBRARY = 2000


def listed(db: Session, person_id: int) -> Sequence[LibraryQuestion]:
    latest = (LibraryQuestion.changed_at.desc(), LibraryQuestion.id.desc())
    return db.scalars(sa.select(LibraryQuestion).filter_by(person_id=person_id).order_by(*latest)).all()


def find(db: Session, person_id: int, question_id: int) -> LibraryQuestion:
    question = db.get(LibraryQuestion, question_id)
    if question is None or question.person_id != person_id:
        raise NotFound("That question is not in your library.")
    return question


def copy_of(db: Session, person_id: int, source: Source) -> LibraryQuestion | None:
    return db.scalar(
        sa.select(LibraryQuestion).filter_by(person_id=person_id, digest=_columns(source)["digest"])
    )


def add(db: Session, person_id: int, sources: Iterable[Source], now: datetime) -> int:
    """Gives how many were not there already."""
    rows = [_columns(source) | {"person_id": person_id, "changed_at": now} for source in sources]
    with transaction(db):
        begin_write(db)
        insert = insert_or_skip(db, LibraryQuestion).returning(LibraryQuestion.id)
        added = sum(db.scalar(insert.values(row)) is not None for row in rows)
        if (
            db.scalar(sa.select(sa.func.count()).where(LibraryQuestion.person_id == person_id)) or 0
        ) > MAX_LIBRARY:
            raise Refusal(
                f"A library holds up to {MAX_LIBRARY:,} questions. Remove some that you do not use."
            )
    return added


def replace(db: Session, question: LibraryQuestion, seen: str, source: Source, now: datetime) -> None:
    """`seen` is the digest of the question that the edit began from."""
    columns = _columns(source)
    with transaction(db):
        begin_write(db)
        twin = copy_of(db, question.person_id, source)
        if twin and twin is not question:
            db.delete(twin)
            db.flush()
        unchanged = LibraryQuestion.digest.in_([seen, columns["digest"]])
        update = sa.update(LibraryQuestion).where(LibraryQuestion.id == question.id, unchanged)
        if db.scalar(update.values(columns | {"changed_at": now}).returning(LibraryQuestion.id)) is None:
            raise Conflict(
                "This question was changed in another tab after you opened it here. "
                "What you typed is below. Save again to put it in place of that change."
            )


def remove(db: Session, question: LibraryQuestion) -> None:
    with transaction(db):
        db.delete(question)


def _columns(source: Source) -> dict[str, Any]:
    description = source.description()
    digest = hashlib.blake2b(json.dumps(description).encode(), digest_size=16).hexdigest()
    return {"title": str(source.title), "description": description, "digest": digest}
