"""The record of who changed what about a set and its marks."""

from __future__ import annotations

from datetime import datetime

import sqlalchemy as sa
from sqlalchemy.orm import Session, joinedload

from grader.errors import Refusal
from grader.records.models.people import Membership, Person
from grader.records.models.sets import ProblemSet
from grader.records.models.work import Change

MAX_COMMENT = 2000


def checked_comment(typed: str) -> str:
    comment = "".join(letter for letter in typed if letter == "\n" or not _is_control(letter)).strip()
    if len(comment) > MAX_COMMENT:
        raise Refusal(f"A comment may have up to {MAX_COMMENT:,} characters.", "comment")
    return comment


def _is_control(letter: str) -> bool:
    return letter < " " or "\ud800" <= letter <= "\udfff"


def note(
    db: Session,
    actor: Person,
    problem_set: ProblemSet,
    now: datetime,
    summary: str,
    comment: str = "",
    student: Membership | None = None,
) -> None:
    """The caller commits, with the change itself."""
    db.add(
        Change(
            problem_set_id=problem_set.id,
            membership_id=student and student.id,
            actor_id=actor.id,
            actor_name=actor.name,
            at=now,
            summary=summary,
            comment=comment,
        )
    )


def of_set(problem_set: ProblemSet, student: Membership | None = None) -> sa.Select[Change]:
    """All of them, or those that bear on one student."""
    query = (
        sa.select(Change).where(Change.problem_set_id == problem_set.id).options(joinedload(Change.student))
    )
    if student is None:
        return query
    return query.where(Change.membership_id.is_(None) | (Change.membership_id == student.id))


def history(db: Session, problem_set: ProblemSet, student: Membership | None = None) -> list[Change]:
    """The newest first."""
    return list(db.scalars(of_set(problem_set, student).order_by(Change.id.desc())))
