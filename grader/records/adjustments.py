"""Changing marks by hand."""

from __future__ import annotations

from datetime import datetime

from sqlalchemy.orm import Session

from grader.errors import NotFound, Refusal
from grader.records import changes, dealing, grades, problem_sets, rules, standings
from grader.records.models.people import Person
from grader.records.models.sets import ProblemSet
from grader.records.models.work import Attempt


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
    question = dealing.question_of(attempt, number)
    comment = changes.checked_comment(comment)
    with standings.holding(db, attempt.standing):
        most = question.set_question.points
        if points is not None and not 0 <= points <= most:
            raise Refusal(f"The points must be from 0 to {most:g}.", "points")
        if points is not None and not comment:
            raise Refusal("Say why the mark is changed. The student will see this comment.", "comment")
        before = rules.earned(question)
        question.override = None if points is None else points / most
        question.comment = "" if points is None else comment
        grades.record(db, attempt.standing, now)
        how = "back to the automatic mark" if points is None else "by hand"
        summary = f"Question {number} set {how}: from {before:g} to {rules.earned(question):g} points"
        changes.note(db, actor, attempt.problem_set, now, summary, comment, attempt.student)


def drop(
    db: Session,
    actor: Person,
    problem_set: ProblemSet,
    question_id: int,
    now: datetime,
    dropped: bool = True,
    comment: str = "",
) -> None:
    """Take a question out of everyone's points and of the maximum, or put it back. Answers are kept."""
    comment = changes.checked_comment(comment)
    with problem_sets.revising(db, problem_set, now):
        question = next((each for each in problem_set.questions if each.id == question_id), None)
        if question is None:
            raise NotFound("This set has no such question.")
        if question.dropped != dropped:
            question.dropped = dropped
            summary = f"{'Dropped' if dropped else 'Restored'} question {question.position + 1}"
            changes.note(db, actor, problem_set, now, summary, comment)
