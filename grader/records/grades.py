"""The one place where a grade changes, and where the change is told to the outbox."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import datetime

import sqlalchemy as sa
from sqlalchemy.orm import Session

from grader.records import outbox, rules
from grader.records.models.sets import ProblemSet
from grader.records.models.work import Standing, Submission
from grader.records.outbox import AttemptCompleted, Event, GradeUpdated, SubmissionGraded


def record(db: Session, standing: Standing, now: datetime, graded: Sequence[Submission] = ()) -> None:
    """Bring the grade into line with the questions' scores. The caller holds the lock and commits.

    `graded` are the submissions that were just marked. While marks are withheld nothing is published,
    and the first call after their release publishes all that was held back.
    """
    standing.points = rules.best_points(standing.attempts)
    if not all(map(rules.marks_shown, standing.attempts)):
        standing.withholding = True
        for submission in graded:
            submission.withheld = True
        return
    problem_set = standing.problem_set
    events: list[Event] = [*_completions(standing)]
    grade = (standing.points or 0, problem_set.max_points)
    has_grade = standing.points is not None or standing.sequence
    if has_grade and grade != (standing.announced_points, standing.announced_max_points):
        standing.announced_points, standing.announced_max_points = grade
        standing.sequence += 1
        events.insert(0, _grade_updated(standing))
    if standing.withholding or graded:
        events[:0] = _graded(db, standing, graded)
    if events:
        outbox.publish(db, problem_set.course_id, events, now)


def current(db: Session, problem_set: ProblemSet) -> Iterator[GradeUpdated]:
    """Each student's grade as it was last published."""
    published = sa.select(Standing).where(Standing.problem_set_id == problem_set.id, Standing.sequence > 0)
    return map(_grade_updated, db.scalars(published).all())


def _grade_updated(standing: Standing) -> GradeUpdated:
    return GradeUpdated(
        standing.membership_id,
        standing.problem_set_id,
        standing.announced_points or 0,
        standing.announced_max_points or 0,
        standing.sequence,
        standing.submitted_at,
    )


def _completions(standing: Standing) -> Iterator[AttemptCompleted]:
    for attempt in standing.attempts:
        if not attempt.completion_announced and rules.is_complete(attempt):
            attempt.completion_announced = True
            yield AttemptCompleted(
                standing.membership_id,
                attempt.id,
                standing.problem_set_id,
                rules.points(attempt) or 0,
                standing.problem_set.max_points,
            )


def _graded(db: Session, standing: Standing, graded: Sequence[Submission]) -> list[SubmissionGraded]:
    db.flush()
    scores = {submission.id: submission.score for submission in graded}
    if standing.withholding:
        questions = [question.id for attempt in standing.attempts for question in attempt.questions]
        release = (
            sa.update(Submission)
            .where(Submission.question_id.in_(questions), Submission.withheld)
            .values(withheld=False)
            .returning(Submission.id, Submission.score)
        )
        scores |= dict(db.execute(release).all())
        standing.withholding = False
    return [
        SubmissionGraded(standing.membership_id, submission_id, standing.problem_set_id, score)
        for submission_id, score in sorted(scores.items())
        if score is not None
    ]
