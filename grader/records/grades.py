"""The one place where a grade changes, and where the change is told to the outbox."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime

import sqlalchemy as sa
from sqlalchemy.orm import Session

from grader.records import direct, outbox, rules
from grader.records.models.people import Membership
from grader.records.models.sets import ProblemSet
from grader.records.models.work import Standing, Submission
from grader.records.outbox import AttemptCompleted, Event, GradeUpdated, SubmissionGraded

_RELEASE = (
    sa.update(Submission)
    .where(Submission.question_id.in_(sa.bindparam("questions", expanding=True)), Submission.withheld)
    .values(withheld=False)
    .returning(Submission.id, Submission.score)
)


def record(db: Session, standing: Standing, now: datetime, graded: Sequence[Submission] = ()) -> None:
    """Bring the grade into line with the questions' scores. The caller holds the lock and commits.

    `graded` are the submissions that were just marked. While marks are withheld nothing is published,
    and the first call after their release publishes all that was held back.
    """
    problem_set, points = standing.problem_set, rules.best_points(standing.attempts)
    times = [standing.submitted_at, *(submission.submitted_at for submission in graded)]
    shown = all(map(rules.marks_shown, standing.attempts))
    held_back = _release(db, standing) if shown and standing.withholding else {}
    state = {
        "points": points,
        "submitted_at": max(filter(None, times), default=None),
        "withholding": not shown,
    }
    if graded and points != standing.points:
        state["earned_at"] = max(submission.submitted_at for submission in graded)

    announced = {"announced_points": points or 0, "announced_max_points": problem_set.max_points}
    is_news = shown and (points is not None or standing.sequence > 0) and _differs(standing, announced)
    if is_news:
        state |= announced | {"sequence": standing.sequence + 1}
    if _differs(standing, state):
        direct.update(db, standing, **state)
    if not shown:
        direct.update_all(db, graded, withheld=True)
        return

    scores = held_back | {submission.id: submission.score for submission in graded}
    events: list[Event] = [
        SubmissionGraded(standing.membership_id, submission_id, problem_set.id, score)
        for submission_id, score in sorted(scores.items())
        if score is not None
    ]
    events += [_grade_updated(standing)] if is_news else []
    events += _completions(db, standing)
    if events:
        outbox.publish(db, problem_set.course_id, events, now)


def current(db: Session, of: ProblemSet | Membership) -> Iterator[GradeUpdated]:
    """The grades of a set, or of a student, as they were last published."""
    owner = Standing.problem_set_id if isinstance(of, ProblemSet) else Standing.membership_id
    published = sa.select(Standing).where(owner == of.id, Standing.sequence > 0)
    return map(_grade_updated, db.scalars(published).all())


def send_to_lms(db: Session, of: ProblemSet | Membership, now: datetime) -> None:
    """Queue published grades that the LMS could not be sent until now. The caller commits."""
    outbox.send_to_lms(db, of.course_id, current(db, of), now)


def _grade_updated(standing: Standing) -> GradeUpdated:
    return GradeUpdated(
        standing.membership_id,
        standing.problem_set_id,
        standing.announced_points or 0,
        standing.announced_max_points or 0,
        standing.sequence,
        standing.earned_at,
    )


def _completions(db: Session, standing: Standing) -> Iterator[AttemptCompleted]:
    for attempt in standing.attempts:
        if not attempt.completion_announced and rules.is_complete(attempt):
            direct.update(db, attempt, completion_announced=True)
            yield AttemptCompleted(
                standing.membership_id,
                attempt.id,
                standing.problem_set_id,
                rules.points(attempt) or 0,
                standing.problem_set.max_points,
            )


def _release(db: Session, standing: Standing) -> dict[int, float | None]:
    """The scores of the submissions whose events were held back, by id."""
    questions = [question.id for attempt in standing.attempts for question in attempt.questions]
    return dict(db.connection().execute(_RELEASE, {"questions": questions}).all())


def _differs(standing: Standing, columns: Mapping[str, object]) -> bool:
    return any(getattr(standing, name) != value for name, value in columns.items())
