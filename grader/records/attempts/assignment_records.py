"""Loading and locking all of one student's work in one set."""

from __future__ import annotations

import random
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import cast

import sqlalchemy as sa
from sqlalchemy.orm import Session, aliased, joinedload
from sqlalchemy.orm.attributes import set_committed_value

from grader.errors import NotFound
from grader.language import _
from grader.records.assignments.models import ProblemSet
from grader.records.attempts.models import AssignmentRecord, Attempt, AttemptQuestion
from grader.records.courses.models import Membership, Role
from grader.records.database import transaction, upsert_in
from grader.records.reasons import NO_SUCH_ATTEMPT, NO_SUCH_SET

# Questions in one transaction when a whole class is gone through. Submissions wait for at most one batch.
BATCH_QUESTIONS = 250

_QUESTIONS = joinedload(AssignmentRecord.attempts).joinedload(Attempt.questions)
# One statement, so that the rows agree with the record's revision. These are built once, for speed.
_WORK = (
    sa.select(AssignmentRecord)
    .options(
        joinedload(AssignmentRecord.problem_set, innerjoin=True),
        joinedload(AssignmentRecord.student, innerjoin=True),
        _QUESTIONS.joinedload(AttemptQuestion.set_question),
    )
    .execution_options(populate_existing=True)
)
_wanted = aliased(Attempt)
_BY_ATTEMPT = _WORK.where(
    AssignmentRecord.id
    == sa.select(_wanted.record_id).where(_wanted.id == sa.bindparam("id")).scalar_subquery()
)
_BY_ID = _WORK.where(AssignmentRecord.id == sa.bindparam("id"))
_OF_STUDENT = _WORK.where(AssignmentRecord.membership_id == sa.bindparam("student"))
_BY_IDS = _WORK.where(AssignmentRecord.id.in_(sa.bindparam("ids", expanding=True)))
_WITH_SUBMISSIONS = _BY_IDS.options(_QUESTIONS.selectinload(AttemptQuestion.submissions))
# For a class, where each row would otherwise repeat the set and its question.
_BATCH = (
    sa.select(AssignmentRecord)
    .where(AssignmentRecord.id.in_(sa.bindparam("ids", expanding=True)))
    .order_by(AssignmentRecord.id)
    .options(
        joinedload(AssignmentRecord.student, innerjoin=True),
        joinedload(AssignmentRecord.attempts)
        .selectinload(Attempt.questions)
        .selectinload(AttemptQuestion.submissions),
    )
    .execution_options(populate_existing=True)
)
_SET = (
    sa.select(ProblemSet)
    .where(ProblemSet.id == sa.bindparam("id"))
    .options(joinedload(ProblemSet.questions))
    .execution_options(populate_existing=True)
)
_table = cast(sa.Table, AssignmentRecord.__table__)
_ID = sa.select(_table.c.id).filter_by(
    problem_set_id=sa.bindparam("set"), membership_id=sa.bindparam("student")
)
_LOCK = (
    sa.update(_table)
    .where(_table.c.id == sa.bindparam("record"))
    .values(revision=_table.c.revision + 1)
    .returning(_table.c.revision)
)


def of_attempt(db: Session, attempt_id: int) -> AssignmentRecord | None:
    return db.scalars(_BY_ATTEMPT, {"id": attempt_id}).unique().one_or_none()


def of_student(db: Session, student: Membership) -> list[AssignmentRecord]:
    return list(db.scalars(_OF_STUDENT, {"student": student.id}).unique())


def find(db: Session, problem_set: ProblemSet, student: Membership) -> AssignmentRecord | None:
    # When a class starts, nobody has one, and the large query is dear even if it finds nothing.
    record_id = db.connection().scalar(_ID, {"set": problem_set.id, "student": student.id})
    return db.scalars(_BY_ID, {"id": record_id}).unique().one_or_none() if record_id else None


def check_takes(problem_set: ProblemSet, student: Membership) -> None:
    if student.course_id != problem_set.course_id or student.role != Role.STUDENT:
        raise NotFound(_("Only a student of this course can take this problem set."))


def ensure(db: Session, problem_set: ProblemSet, student: Membership) -> AssignmentRecord:
    """The student's assignment record, made if they have none."""
    check_takes(problem_set, student)
    return locked(db, problem_set, student)


def locked(db: Session, problem_set: ProblemSet, member: Membership) -> AssignmentRecord:
    """The member's assignment record, made if they have none, and held until the transaction ends."""
    new = {"problem_set_id": problem_set.id, "membership_id": member.id, "set_revision": problem_set.revision}
    record_id = db.connection().scalar(_add_or_lock(db.get_bind().dialect.name), new)
    return db.scalars(_BY_ID, {"id": record_id}).unique().one()


@cache
def _add_or_lock(dialect: str) -> sa.Executable:
    owner, raised = [_table.c.problem_set_id, _table.c.membership_id], {"revision": _table.c.revision + 1}
    insert = upsert_in(dialect, _table).on_conflict_do_update(index_elements=owner, set_=raised)
    return insert.returning(_table.c.id)


def remove_trials(db: Session, problem_set: ProblemSet, member: Membership | None = None) -> None:
    trials = sa.select(Membership.id).filter_by(course_id=problem_set.course_id, is_trial=True)
    owners = AssignmentRecord.membership_id.in_(trials.filter_by(id=member.id) if member else trials)
    with transaction(db):
        db.execute(
            sa.delete(AssignmentRecord).where(AssignmentRecord.problem_set_id == problem_set.id, owners)
        )


def with_attempts(db: Session, ids: Sequence[int]) -> list[AssignmentRecord]:
    return list(db.scalars(_BY_IDS, {"ids": ids}).unique())


def with_submissions(db: Session, ids: Sequence[int]) -> list[AssignmentRecord]:
    return list(db.scalars(_WITH_SUBMISSIONS, {"ids": ids}).unique())


def ids_in(db: Session, problem_set: ProblemSet) -> Sequence[int]:
    here = AssignmentRecord.problem_set_id == problem_set.id
    return db.scalars(sa.select(AssignmentRecord.id).where(here).order_by(AssignmentRecord.id)).all()


def batches(
    db: Session,
    problem_set: ProblemSet,
    ids: Sequence[int],
    while_true: sa.ColumnElement[bool] | None = None,
    reread_set: bool = True,
) -> Iterator[list[AssignmentRecord]]:
    """These assignment records of the set, a few at a time and with their submissions.

    A batch is let go when the next is asked for, and with it what a scratch session has changed.
    Work that makes `while_true` false can be shared: the order is then random, and what is done is left out.
    """
    query = _BATCH if while_true is None else _BATCH.where(while_true)
    set_id, size = problem_set.id, max(1, min(50, BATCH_QUESTIONS // (len(problem_set.questions) or 1)))
    firsts = range(0, len(ids), size)
    for first in firsts if while_true is None else random.sample(firsts, len(firsts)):
        batch = list(db.scalars(query, {"ids": ids[first : first + size]}).unique())
        # After the records, so that the set is no older than any change that they have had.
        if reread_set and not db.scalars(_SET, {"id": set_id}).unique().one_or_none():
            raise NotFound(NO_SUCH_SET)
        yield batch
        if db.autoflush:
            db.flush()
        # The rows refer to one another, so many batches would pile up before the collector freed them.
        for record in batch:
            db.expire(record)


@contextmanager
def holding(db: Session, *records: AssignmentRecord) -> Iterator[bool]:
    """One transaction with the records locked and current. Yields whether any had to be read again.

    Grading and drawing can therefore be done beforehand, and only rarely need doing twice.
    """
    with transaction(db):
        changed = False
        # Always in one order, or two batches could each wait for the other.
        for record in sorted(records, key=lambda record: record.id):
            expected = record.revision + 1
            revision = db.connection().scalar(_LOCK, {"record": record.id})
            if revision is None:
                raise NotFound(NO_SUCH_ATTEMPT)
            if revision == expected:
                set_committed_value(record, "revision", revision)
            else:
                db.scalars(_BY_ID, {"id": record.id}).unique().one()
                changed = True
        yield changed
