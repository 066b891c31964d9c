"""Applies passed deadlines and changed settings to one student or a class, and stores the result.

The worker does it. A request that comes first does it in the worker's place, with the same result.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime

import sqlalchemy as sa
from sqlalchemy.orm import Session, joinedload

from grader.records.assignments.models import ProblemSet
from grader.records.attempts import assigning, assignment_records, lifecycle, rules, scoring
from grader.records.attempts.models import AssignmentRecord, Attempt, AttemptQuestion, Submission
from grader.records.courses.models import Membership
from grader.records.database import lock, transaction


def sweep(db: Session, now: datetime, course_id: int | None = None) -> None:
    """Do all that is due, in one course or in all. Two queries when nothing is."""
    in_scope = sa.true() if course_id is None else ProblemSet.course_id == course_id
    expired: dict[ProblemSet, list[int]] = defaultdict(list)
    overdue = sa.select(ProblemSet, AssignmentRecord.id).join(AssignmentRecord).join(Attempt)
    for problem_set, record_id in db.execute(overdue.where(in_scope, Attempt.expires_at <= now)).all():
        expired[problem_set].append(record_id)
    is_overdue = AssignmentRecord.attempts.any(Attempt.expires_at <= now)
    for problem_set, ids in expired.items():
        for batch in assignment_records.batches(db, problem_set, ids, is_overdue):
            _update_batch(db, batch, now)

    closed = (ProblemSet.closes_at <= now) | ProblemSet.closed_at.is_not(None)
    releasable = (ProblemSet.show_marks == "after-close") & ProblemSet.released_at.is_(None) & closed
    waiting = sa.select(ProblemSet).where(in_scope, releasable | ProblemSet.is_being_updated)
    for problem_set in db.scalars(waiting.execution_options(populate_existing=True)).all():
        for _progress in update_class(db, problem_set, now):
            pass


def catch_up(db: Session, record: AssignmentRecord, now: datetime) -> None:
    """Do what is due for one student, leaving the rest of the class to the sweep."""
    release_if_due(db, record.problem_set, now)
    if _is_behind(record, now):
        _update_batch(db, assignment_records.with_submissions(db, [record.id]), now)


def current_question(db: Session, attempt: Attempt, number: int, now: datetime) -> AttemptQuestion:
    """The question to act on, as it will be once the worker has come to this student."""
    catch_up(db, attempt.record, now)
    return assigning.question_of(attempt, number)


def update_class(db: Session, problem_set: ProblemSet, now: datetime) -> Iterator[tuple[int, int]]:
    """Carry a change of the set through to every student. Yields how many are done, and of how many."""
    done = 0
    while problem_set.is_being_updated or release_if_due(db, problem_set, now):
        revision, here = problem_set.revision, AssignmentRecord.problem_set_id == problem_set.id
        is_behind = AssignmentRecord.set_revision < revision
        behind = sa.select(AssignmentRecord.id).where(here, is_behind)
        ids = db.scalars(behind).all()
        total = done + len(ids)
        for batch in assignment_records.batches(db, problem_set, ids, is_behind):
            _update_batch(db, batch, now)
            done += len(batch)
            yield done, total
        with transaction(db):
            lock(db, problem_set)
            problem_set.applied_revision = max(problem_set.applied_revision, revision)
            db.flush()


def update_student(db: Session, student: Membership, now: datetime) -> None:
    """Apply a change of the student's section or extra time to all their work."""
    with transaction(db):
        db.flush()
        ids = db.scalars(sa.select(AssignmentRecord.id).where(AssignmentRecord.membership_id == student.id))
        records = assignment_records.with_submissions(db, ids.all())
        with assignment_records.holding(db, *records):
            for record in records:
                update(db, record, now)


def update(db: Session, record: AssignmentRecord, now: datetime, graded: Sequence[Submission] = ()) -> None:
    """Apply the rules as they stand now to one student's work, and store the grade."""
    scoring.update(db, record, now, [*graded, *lifecycle.advance(record, now)])


def keep_on_time_draft(db: Session, question: AttemptQuestion, now: datetime) -> None:
    """Record an exam's draft before late work replaces it, since only the late gain is penalised."""
    attempt, saved_at = question.attempt, question.draft_saved_at
    if attempt.problem_set.marks_at_once or not (question.draft and saved_at):
        return
    if rules.is_late(attempt, now) and not rules.is_late(attempt, saved_at):
        graded = lifecycle.count_draft(question, now) if lifecycle.has_unsent_work(question) else []
        scoring.update(db, attempt.record, now, graded)


def anyone_can_answer(db: Session, problem_set: ProblemSet, now: datetime) -> bool:
    """Whether a student is still working, or may yet start."""
    if problem_set.is_being_updated or not rules.has_passed(rules.window(problem_set).start_by, now):
        return True
    here = (AssignmentRecord.membership_id == Membership.id) & (
        AssignmentRecord.problem_set_id == problem_set.id
    )
    students = sa.select(Membership, AssignmentRecord).outerjoin(AssignmentRecord, here)
    students = students.where(Membership.course_id == problem_set.course_id, Membership.in_class)
    running = Attempt.finished_at.is_(None) & (Attempt.expires_at.is_(None) | (Attempt.expires_at > now))
    working = students.where(AssignmentRecord.attempts.any(running & ~Attempt.completion_announced))
    if db.scalar(sa.select(working.exists())):
        return True
    sections = [dates["section"] for dates in problem_set.sections or ()]
    later = (name for name in sections if not rules.has_passed(problem_set.dates(name).closes_at, now))
    in_later = (Membership.section.contains(name, autoescape=True) for name in later)
    extended = (AssignmentRecord.extra_minutes > 0) | (AssignmentRecord.until > now)
    own_times = students.where(sa.or_(extended, Membership.time_factor > 1, *in_later))
    return any(
        rules.attempts_left(rules.window(problem_set, student, record), record, now)
        for student, record in db.execute(own_times.options(joinedload(AssignmentRecord.attempts))).unique()
    )


def release_if_due(db: Session, problem_set: ProblemSet, now: datetime) -> bool:
    def is_due() -> bool:
        timed = problem_set.show_marks == "after-close" and problem_set.released_at is None
        return timed and not anyone_can_answer(db, problem_set, now)

    if not is_due():
        return False
    with transaction(db):
        lock(db, problem_set)
        # An extension may have been granted a moment ago.
        if is_due():
            problem_set.released_at, problem_set.revision = now, problem_set.revision + 1
    return problem_set.is_being_updated


def _is_behind(record: AssignmentRecord, now: datetime) -> bool:
    if record.set_revision < record.problem_set.revision:
        return True
    unfinished = (attempt for attempt in record.attempts if attempt.finished_at is None)
    return any(
        rules.has_passed(each.expires_at, now) or not rules.is_open(each, now) or assigning.can_fill_gap(each)
        for each in unfinished
    )


def _update_batch(db: Session, batch: Sequence[AssignmentRecord], now: datetime) -> None:
    if batch := [record for record in batch if _is_behind(record, now)]:
        drafts = lifecycle.DraftMarker(lifecycle.expired(batch, now))
        with assignment_records.holding(db, *batch):
            scoring.update_all(db, {each: lifecycle.advance(each, now, drafts) for each in batch}, now)
