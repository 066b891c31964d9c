"""Starting and ending attempts, and extensions."""

from __future__ import annotations

from datetime import datetime, timedelta

import sqlalchemy as sa
from sqlalchemy.orm import Session, contains_eager

from grader.engine import fresh_seed
from grader.errors import Conflict, NotFound, Refusal
from grader.language import _
from grader.records import changes, dealing, direct, grades, problem_sets, rules, settling, standings
from grader.records.database import begin_write, lock
from grader.records.models.base import MAX_ID
from grader.records.models.people import Membership, Person
from grader.records.models.sets import ProblemSet
from grader.records.models.work import Attempt, Standing
from grader.records.reasons import NO_SUCH_ATTEMPT
from grader.records.submissions import Closed
from grader.sets.fields import YEARS, in_utc

MAX_EXTRA_MINUTES = 366 * 24 * 60
MAX_EXTRA_ATTEMPTS = 20

# A shared lock: the class can start together, but an edit waits and then finds the new attempt.
_REVISION = (
    sa.select(ProblemSet.revision).where(ProblemSet.id == sa.bindparam("id")).with_for_update(read=True)
)


def find(db: Session, attempt_id: int) -> Attempt:
    standing = standings.of_attempt(db, attempt_id) if 0 < attempt_id <= MAX_ID else None
    for attempt in standing.attempts if standing else ():
        # Reading the standing through the attempt is what keeps it in the session.
        if attempt.id == attempt_id and attempt.standing:
            return attempt
    raise NotFound(NO_SUCH_ATTEMPT)


def of_set(problem_set: ProblemSet) -> sa.Select[Attempt]:
    query = sa.select(Attempt).join(Standing).where(Standing.problem_set_id == problem_set.id)
    return query.options(contains_eager(Attempt.standing).joinedload(Standing.student))


def start(
    db: Session, problem_set: ProblemSet, student: Membership, now: datetime, another: bool = False
) -> Attempt:
    """The student's latest attempt, begun now if they have none. `another` uses one that was granted."""
    standing = standings.find(db, problem_set, student)
    if standing:
        settling.catch_up(db, standing, now)
    if latest := _attempt_to_resume(problem_set, standing, student, now, another):
        return latest

    revision, seed = problem_set.revision, fresh_seed()
    hand = dealing.draw(problem_set.questions, seed)
    begin_write(db)
    if db.connection().scalar(_REVISION, {"id": problem_set.id}) != revision:
        problem_set_id = problem_set.id
        db.rollback()
        return start(db, problem_sets.find(db, problem_set_id), student, now, another)
    standing = standing or standings.ensure(db, problem_set, student)
    with standings.holding(db, standing):
        if latest := _attempt_to_resume(problem_set, standing, student, now, another):
            return latest
        if standing.attempts:
            grades.record(db, standing, now, settling.finish_all(db, standing, now))
        attempt = dealing.begin_attempt(db, standing, seed, now)
        dealing.deal(db, attempt, hand)
        direct.update(db, attempt, expires_at=rules.deadline(attempt))
    return attempt


def _attempt_to_resume(
    problem_set: ProblemSet, standing: Standing | None, student: Membership, now: datetime, another: bool
) -> Attempt | None:
    """None if a new attempt is to begin."""
    latest = standing.attempts[-1] if standing and standing.attempts else None
    allowed = rules.may_start(problem_set, standing, now)
    if latest and not (another and allowed):
        if another and not rules.is_open(latest, now):
            raise Closed(_("You have no further attempt at this problem set."))
        return latest
    if student.withdrawn:
        raise Conflict("This student has been withdrawn from the course.")
    if not rules.has_opened(problem_set, now):
        raise Closed(_("This problem set has not opened yet."))
    if not allowed:
        raise Closed(_("This problem set has closed."))
    return None


def hand_in(db: Session, attempt: Attempt, now: datetime) -> None:
    """End the attempt, grading its drafts. Handing in again changes nothing."""
    standings.with_submissions(db, [attempt.standing_id])
    drafts = settling.Drafts([attempt] if attempt.finished_at is None else [])
    with standings.holding(db, attempt.standing):
        graded = settling.finish(db, attempt, now, drafts) if rules.is_open(attempt, now) else []
        settling.settle(db, attempt.standing, now, drafts, graded)


def give_up(db: Session, attempt: Attempt, number: int, now: datetime) -> None:
    """Forfeit the tries that are left at a question, in return for its solution."""
    question = dealing.question_of(attempt, number)
    with standings.holding(db, attempt.standing):
        if not rules.solution_allowed(question, now):
            raise Conflict(_("The solution to this question cannot be shown yet."))
        question.solution_seen = True
        grades.record(db, attempt.standing, now)


def extend(
    db: Session,
    actor: Person,
    problem_set: ProblemSet,
    student: Membership,
    now: datetime,
    extra_minutes: int = 0,
    extra_attempts: int = 0,
    until: datetime | None = None,
    comment: str = "",
) -> Standing:
    """Set a student's whole extension. The minutes move their time limit, due time and close alike.

    `until` is their own due and closing time, where it is later than the set's.
    """
    for field, value, most in (
        ("extra_minutes", extra_minutes, MAX_EXTRA_MINUTES),
        ("extra_attempts", extra_attempts, MAX_EXTRA_ATTEMPTS),
    ):
        if not 0 <= value <= most:
            raise Refusal(f"{field.replace('_', ' ').capitalize()} must be from 0 to {most:,}.", field)
    if until and until.year not in YEARS:
        raise Refusal(f"{until.year} is too far from this year.", "until")
    until = until and in_utc(until, problem_set.course.time_zone, "until")
    comment = changes.checked_comment(comment)

    lock(db, problem_set)
    standing = standings.ensure(db, problem_set, student)
    with standings.holding(db, standing):
        more_attempts = extra_attempts > standing.extra_attempts
        more_time = extra_minutes > standing.extra_minutes or until not in (None, standing.until)
        standing.extra_minutes, standing.extra_attempts, standing.until = extra_minutes, extra_attempts, until
        _check_usable(standing, now, more_attempts, more_time)
        settling.settle(db, standing, now)
        problem_sets.update_last_close(db, problem_set)
        summary = f"Extension set to {extra_minutes} extra minutes and {extra_attempts} extra attempts"
        summary += f", until {until:%Y-%m-%d %H:%M} UTC" if until else ""
        changes.note(db, actor, problem_set, now, summary, comment, student)
    return standing


def _check_usable(standing: Standing, now: datetime, more_attempts: bool, more_time: bool) -> None:
    """An instructor must not believe that a student can go on when they cannot."""
    problem_set = standing.problem_set
    closed = rules.has_passed(rules.window(problem_set, standing).closes_at, now)
    unused_attempt = len(standing.attempts) <= standing.extra_attempts
    # Time given after the fact can still excuse late work.
    was_late = standing.submitted_at and problem_set.due_at and standing.submitted_at > problem_set.due_at
    more_time = more_time and not was_late
    if closed and (more_attempts or more_time):
        raise Refusal("The set has closed. Give the time until which this student may work.", "until")
    if not more_time or unused_attempt:
        return
    latest = standing.attempts[-1]
    if latest.finished_at and not rules.may_reopen(latest):
        raise Conflict(
            "This student has handed in or could see their marks, so more time would change nothing. "
            "Give them another attempt.",
            "extra_attempts",
        )
    if (deadline := rules.deadline(latest)) and deadline <= now:
        needed = standing.extra_minutes + (now - deadline) // timedelta(minutes=1)
        raise Refusal(
            f"Extra time counts from the student's start, and {needed:,} minutes of it have already gone by. "
            "Give more than that, or another attempt.",
            "extra_minutes",
        )
