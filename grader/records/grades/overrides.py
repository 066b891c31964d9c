"""Setting marks by hand: for one question, or for a whole set."""

from __future__ import annotations

from datetime import datetime

from sqlalchemy.orm import Session

from grader.errors import Refusal
from grader.records.assignments import audit_log
from grader.records.assignments.models import ProblemSet
from grader.records.assignments.revisions import Unchanged
from grader.records.attempts import assignment_records, deadlines, rules, scoring
from grader.records.attempts.models import AssignmentRecord, Attempt
from grader.records.courses.models import Membership, Person
from grader.records.database import transaction


def override(
    db: Session,
    actor: Person,
    attempt: Attempt,
    number: int,
    points: float | None,
    comment: str,
    now: datetime,
) -> None:
    """Set a question's points, whatever is submitted or regraded later. None goes back to the automatic mark.

    The student sees the comment with the mark.
    """
    question = deadlines.current_question(db, attempt, number, now)
    with assignment_records.holding(db, attempt.record):
        wanted = _share(points, question.set_question.points), _reason(comment, points is not None)
        if wanted == (question.override, question.comment):
            raise Unchanged("The question already has this mark.")
        before = rules.earned(question)
        question.override, question.comment = wanted
        scoring.update(db, attempt.record, now)
        how = "back to the automatic mark" if points is None else "by hand"
        summary = (
            f"Question {number} set {how}: from {before:g} to {audit_log.points(rules.earned(question))}"
        )
        comment = audit_log.checked_comment(comment)
        audit_log.note(db, actor, attempt.problem_set, now, summary, comment, attempt.student)


def set_grade(
    db: Session,
    actor: Person,
    problem_set: ProblemSet,
    student: Membership,
    now: datetime,
    points: float | None = None,
    excused: bool = False,
    comment: str = "",
) -> AssignmentRecord:
    """Give points for the whole set or excuse the student from it, whether or not they have started.

    With neither, their attempts count again.
    """
    if excused and points is not None:
        raise Refusal("An excused student has no points. Give one or the other.", "points")
    with transaction(db):
        record = assignment_records.ensure(db, problem_set, student)
        reason = _reason(comment, excused or points is not None)
        wanted = _share(points, problem_set.max_points), excused, reason
        if wanted == (record.override, record.excused, record.comment):
            raise Unchanged("The student already has this grade.")
        record.override, record.excused, record.comment = wanted
        deadlines.update(db, record, now)
        summary = "Excused" if excused else "Grade set back to the automatic one"
        summary = summary if points is None else f"Grade set by hand to {audit_log.points(points)}"
        audit_log.note(db, actor, problem_set, now, summary, audit_log.checked_comment(comment), student)
    return record


def _share(points: float | None, most: float) -> float | None:
    if points is None:
        return None
    # The points as they are shown may be a hair over what is stored.
    if not 0 <= points <= max(most, round(most, 2), round(most, rules.POINT_DECIMALS)):
        raise Refusal(f"The points must be from 0 to {most:g}.", "points")
    return 1 if points >= round(most, rules.POINT_DECIMALS) else min(1, points / most)


def _reason(typed: str, needed: bool) -> str:
    comment = audit_log.checked_comment(typed)
    if needed and not comment:
        raise Refusal("Say why the mark is changed. The student will see this comment.", "comment")
    return comment if needed else ""
