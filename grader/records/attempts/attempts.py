"""Starting and ending attempts."""

from __future__ import annotations

from datetime import datetime

import sqlalchemy as sa
from sqlalchemy.orm import Session, contains_eager

from grader.errors import Conflict, NotFound
from grader.language import _
from grader.records.assignments.models import ProblemSet
from grader.records.attempts import assigning, assignment_records, deadlines, drawing_ahead, lifecycle, rules
from grader.records.attempts.models import AssignmentRecord, Attempt
from grader.records.attempts.refusals import Closed
from grader.records.courses.models import Membership
from grader.records.database import begin_write, transaction
from grader.records.database.base import MAX_ID
from grader.records.reasons import NO_SUCH_ATTEMPT, NO_SUCH_SET

# A shared lock: the class can start together, but an edit waits and then finds the new attempt.
_REVISION = (
    sa.select(ProblemSet.revision).where(ProblemSet.id == sa.bindparam("id")).with_for_update(read=True)
)


def find(db: Session, attempt_id: int) -> Attempt:
    record = assignment_records.of_attempt(db, attempt_id) if 0 < attempt_id <= MAX_ID else None
    for attempt in record.attempts if record else ():
        # Reading the assignment record through the attempt is what keeps it in the session.
        if attempt.id == attempt_id and attempt.record:
            return attempt
    raise NotFound(NO_SUCH_ATTEMPT)


def of_set(problem_set: ProblemSet) -> sa.Select[Attempt]:
    query = sa.select(Attempt).join(AssignmentRecord).join(Membership)
    query = query.where(AssignmentRecord.problem_set_id == problem_set.id, ~Membership.is_trial)
    return query.options(contains_eager(Attempt.record).contains_eager(AssignmentRecord.student))


def start(
    db: Session, problem_set: ProblemSet, student: Membership, now: datetime, another: bool = False
) -> Attempt:
    """The student's latest attempt, begun now if they have none. `another` uses one that was granted."""
    assignment_records.check_takes(problem_set, student)
    if record := assignment_records.find(db, problem_set, student):
        deadlines.catch_up(db, record, now)
    if latest := _attempt_to_resume(problem_set, record, student, now, another):
        return latest

    revision = problem_set.revision
    drawn = None if drawing_ahead.has_spare(db, problem_set, now) else drawing_ahead.draw(problem_set)
    with transaction(db):
        begin_write(db)
        if (present := db.connection().scalar(_REVISION, {"id": problem_set.id})) is None:
            raise NotFound(NO_SUCH_SET)
        if present != revision:
            db.expire_all()
            drawn = None
        record = assignment_records.locked(db, problem_set, student)
        if latest := _attempt_to_resume(problem_set, record, student, now, another):
            return latest
        graded = lifecycle.finish_all(record, now)
        seed, questions = drawn or drawing_ahead.take(db, problem_set)
        attempt = assigning.begin_attempt(db, record, seed, now)
        assigning.assign(db, attempt, questions)
        if len(record.attempts) > 1 or record.sequence:
            deadlines.update(db, record, now, graded)
    return attempt


def _attempt_to_resume(
    problem_set: ProblemSet,
    record: AssignmentRecord | None,
    student: Membership,
    now: datetime,
    another: bool,
) -> Attempt | None:
    """None if a new attempt is to begin."""
    latest = record.attempts[-1] if record and record.attempts else None
    times = rules.window(problem_set, student, record)
    allowed = rules.may_start(times, record, now)
    if latest and not (another and allowed):
        if another and not rules.is_open(latest, now):
            raise Closed(_("You have no further attempt at this problem set."))
        return latest
    if student.withdrawn:
        raise Conflict("This student has been withdrawn from the course.")
    if rules.has_passed(times.start_by, now):
        raise Closed(_("This problem set has closed."))
    if not allowed:
        raise Closed(_("This problem set has not opened yet."))
    return None


def hand_in(db: Session, attempt: Attempt, now: datetime) -> None:
    """End the attempt, grading its drafts. Handing in again changes nothing."""
    deadlines.catch_up(db, attempt.record, now)
    assignment_records.with_submissions(db, [attempt.record_id])
    drafts = lifecycle.DraftMarker([attempt] if attempt.finished_at is None else [])
    with assignment_records.holding(db, attempt.record):
        graded = lifecycle.finish(attempt, now, drafts) if rules.is_open(attempt, now) else []
        deadlines.update(db, attempt.record, now, graded)


def give_up(db: Session, attempt: Attempt, number: int, now: datetime) -> None:
    """Forfeit the tries that are left at a question, in return for its solution."""
    question = deadlines.current_question(db, attempt, number, now)
    with assignment_records.holding(db, attempt.record):
        waits = rules.solution_needs_class(question) and (
            rules.can_submit(question, now) or deadlines.anyone_can_answer(db, attempt.problem_set, now)
        )
        if waits or not rules.has_solution(question):
            raise Conflict(_("The solution to this question cannot be shown yet."))
        if rules.can_submit(question, now):
            question.tries_used = rules.tries_allowed(question)
        deadlines.update(db, attempt.record, now)
