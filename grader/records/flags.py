"""Answers that staff should look at. A flag never changes a mark."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any, Literal, NamedTuple

import sqlalchemy as sa
from sqlalchemy.orm import Session

from grader.records.copying import Keys
from grader.records.models.people import Membership
from grader.records.models.sets import ProblemSet
from grader.records.models.work import Attempt, AttemptQuestion, Standing, Submission

Kind = Literal["fault", "unreadable", "copied"]


class Flag(NamedTuple):
    kind: Kind
    student: Membership
    attempt_id: int
    number: int
    detail: str
    # For a copy, the attempt whose key was matched.
    other_attempt_id: int | None = None


def of_set(db: Session, problem_set: ProblemSet) -> list[Flag]:
    enrolled = sa.select(Membership).join(Standing).where(Standing.problem_set_id == problem_set.id)
    students = {student.id: student for student in db.scalars(enrolled)}
    found = [*_unmarked(db, problem_set, students), *_copied(db, problem_set, students)]
    # A student who sent the same thing at each try is one thing to look at.
    return list({(flag.kind, flag.attempt_id, flag.number): flag for flag in found}.values())


def _questions(problem_set: ProblemSet, *columns: Any) -> sa.Select[*tuple[Any, ...]]:
    query = sa.select(Standing.membership_id, AttemptQuestion.attempt_id, AttemptQuestion.number, *columns)
    query = query.select_from(Standing).join(Attempt).join(AttemptQuestion)
    return query.where(Standing.problem_set_id == problem_set.id).execution_options(yield_per=1000)


def _unmarked(db: Session, problem_set: ProblemSet, students: dict[int, Membership]) -> list[Flag]:
    """Answers that the grader could not mark in full. Setting the mark by hand settles them."""
    query = _questions(problem_set, Submission.fault, Submission.marks).join(Submission)
    query = query.where(Submission.fault.is_not(None) | Submission.has_unreadable)
    query = query.where(AttemptQuestion.override.is_(None), sa.func.coalesce(AttemptQuestion.score, 0) < 1)
    found = []
    for membership_id, attempt_id, number, fault, marks in db.execute(query.order_by(Submission.id)):
        if student := students.get(membership_id):
            if fault:
                detail = f"The grader failed ({fault}). The answer is kept: regrade once that is mended."
            else:
                parts = ", ".join(part for part, mark in marks.items() if mark["verdict"] == "unreadable")
                detail = f"What was typed for {parts} could not be read, and earned nothing."
            found.append(Flag("fault" if fault else "unreadable", student, attempt_id, number, detail))
    return found


def _copied(db: Session, problem_set: ProblemSet, students: dict[int, Membership]) -> Iterator[Flag]:
    """One question of the set at a time, so that only its keys are held in memory."""
    sent = _questions(problem_set, AttemptQuestion.variant, Submission.marks).join(Submission)
    wrong = _by_question(db, sent.where(Submission.score < 1), Submission.id)
    dealt = _by_question(db, _questions(problem_set, AttemptQuestion.answer_key), AttemptQuestion.id)
    for place, answers in wrong:
        rows: Iterable[Any] = next((found for other, found in dealt if other == place), ())
        keys = Keys(
            ((students[membership_id], attempt_id), key)
            for membership_id, attempt_id, _number, key, _place in rows
            if membership_id in students
        )
        for membership_id, attempt_id, number, variant, marks, _place in answers:
            student = students.get(membership_id)
            for (classmate, other_attempt_id), parts in keys.matches(marks, variant["decimals"]):
                if student and classmate is not student:
                    detail = (
                        f"The answer for {', '.join(parts)} is wrong for this student's numbers, "
                        f"and right for those of {classmate.name} ({classmate.student_id})."
                    )
                    yield Flag("copied", student, attempt_id, number, detail, other_attempt_id)
                    break


def _by_question(db: Session, query: sa.Select[*tuple[Any, ...]], then: Any) -> Iterator[tuple[int, Any]]:
    """The rows for each question of the set, with its id as their last column."""
    place = AttemptQuestion.set_question_id
    with db.execute(query.add_columns(place).order_by(place, then)) as rows:
        yield from groupby(rows, key=itemgetter(-1))
