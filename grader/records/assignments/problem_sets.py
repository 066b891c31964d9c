"""Finding, making, copying and deleting problem sets."""

from __future__ import annotations

import math
from datetime import datetime

import sqlalchemy as sa
from sqlalchemy.orm import Session, selectinload

from grader import sets
from grader.errors import Conflict, NotFound
from grader.records.assignments.models import ProblemSet, SetQuestion
from grader.records.attempts import rules
from grader.records.attempts.models import AssignmentRecord, Attempt
from grader.records.courses.models import Course, Membership
from grader.records.database import lock, transaction
from grader.records.database.base import MAX_ID
from grader.records.reasons import NO_SUCH_SET
from grader.sets import SetPlan
from grader.sets.fields import MAX_TITLE
from grader.sets.plan import TIMES

# Each setting of a plan, and the column that holds it.
SETTINGS = {
    name: f"{name}_at" if name in TIMES else name for name in SetPlan.model_fields if name != "questions"
}


def find(db: Session, problem_set_id: int) -> ProblemSet:
    found = db.get(ProblemSet, problem_set_id) if 0 < problem_set_id <= MAX_ID else None
    if found is None:
        raise NotFound(NO_SUCH_SET)
    return found


def of_course(course_id: int) -> sa.Select[ProblemSet]:
    return sa.select(ProblemSet).where(ProblemSet.course_id == course_id).order_by(ProblemSet.id)


def with_questions(course_id: int) -> sa.Select[ProblemSet]:
    return of_course(course_id).options(selectinload(ProblemSet.questions))


def in_course(db: Session, course_id: int) -> list[ProblemSet]:
    return list(db.scalars(of_course(course_id)))


def plan_of(problem_set: ProblemSet) -> SetPlan:
    """The set's description, with its times in the course's zone."""
    settings = {name: getattr(problem_set, column) for name, column in SETTINGS.items()}
    settings["sections"] = problem_set.sections or []
    plan = SetPlan(**settings, questions=[question.plan for question in problem_set.questions])
    return plan.in_zone(problem_set.course.time_zone)


def plan_to_copy(problem_set: ProblemSet) -> SetPlan:
    """A question that was dropped is left out, or it would count again unnoticed."""
    counted = [question.plan for question in problem_set.questions if not question.dropped]
    return plan_of(problem_set).model_copy(update={"questions": counted})


def has_attempts(db: Session, problem_set: ProblemSet) -> bool:
    started = sa.select(Attempt.id).join(AssignmentRecord).join(Membership)
    started = started.where(AssignmentRecord.problem_set_id == problem_set.id, ~Membership.is_trial)
    return bool(db.scalar(sa.select(started.exists())))


def create(db: Session, course: Course, plan: SetPlan, now: datetime) -> ProblemSet:
    plan = plan.in_utc(course.time_zone)
    sets.check(plan)
    problem_set = ProblemSet(course=course, created_at=now)
    fill(problem_set, plan, {})
    with transaction(db):
        db.add(problem_set)
        db.flush()
    return problem_set


def copy(
    db: Session, problem_set: ProblemSet, course: Course, now: datetime, title: str | None = None
) -> ProblemSet:
    """The same settings, and the questions that count, with none of the students' work."""
    if title is None:
        suffix = " (copy)" if course.id == problem_set.course_id else ""
        title = problem_set.title[: MAX_TITLE - len(suffix)] + suffix
    return create(db, course, sets.parse(plan_to_copy(problem_set).model_dump() | {"title": title}), now)


def delete(db: Session, problem_set: ProblemSet, with_work: bool = False) -> None:
    with transaction(db):
        lock(db, problem_set)
        if not with_work and has_work(db, problem_set):
            raise Conflict(
                "Students have started this set. Deleting it would delete their work and marks too."
            )
        db.execute(sa.delete(ProblemSet).where(ProblemSet.id == problem_set.id))


def has_work(db: Session, problem_set: ProblemSet) -> bool:
    """Whether there is an attempt, an excusal, or a grade that was set by hand."""
    by_hand = sa.exists().where(
        AssignmentRecord.problem_set_id == problem_set.id,
        AssignmentRecord.override.is_not(None) | AssignmentRecord.excused,
    )
    return has_attempts(db, problem_set) or bool(db.scalar(sa.select(by_hand)))


def fill(problem_set: ProblemSet, plan: SetPlan, kept: dict[int, SetQuestion]) -> None:
    """Make the rows say what the plan does. `kept` are the stored questions that stay, by position."""
    for name, column in SETTINGS.items():
        setattr(problem_set, column, getattr(plan, name))
    problem_set.sections = [each.model_dump(mode="json", exclude_none=True) for each in plan.sections] or None
    rows = [kept.get(position) or SetQuestion() for position in range(len(plan.questions))]
    for position, (row, question) in enumerate(zip(rows, plan.questions, strict=True)):
        row.position, row.description, row.points = position, question.description(), question.points
    problem_set.questions = rows
    problem_set.max_points = max_points(problem_set)


def max_points(problem_set: ProblemSet) -> float:
    counted = (each.plan.max_points for each in problem_set.questions if not each.dropped)
    return round(math.fsum(counted), rules.POINT_DECIMALS)
