"""Carrying problem sets into a new term: unpublished copies, their dates, and publishing them together."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date, datetime

from sqlalchemy.orm import Session

from grader.errors import Refusal
from grader.records.assignments import problem_sets, unpublished_sets
from grader.records.assignments.models import ProblemSet, UnpublishedSet
from grader.records.courses import courses
from grader.records.courses.models import Course, Person
from grader.records.database import lock, transaction
from grader.sets import SetPlan
from grader.sets.fields import YEARS
from grader.sets.plan import TIMES


def all_sets(db: Session, course: Course) -> list[ProblemSet | UnpublishedSet]:
    return [*db.scalars(problem_sets.with_questions(course.id)), *unpublished_sets.in_course(db, course.id)]


def copy_set(
    db: Session, original: ProblemSet | UnpublishedSet, course: Course, now: datetime
) -> UnpublishedSet:
    if isinstance(original, UnpublishedSet):
        return unpublished_sets.create(db, course, unpublished_sets.plan_of(original), now)
    return unpublished_sets.create(db, course, problem_sets.plan_to_copy(original), now)


def copy_course(db: Session, creator: Person, source: Course, title: str, now: datetime) -> Course:
    """A course with an unpublished copy of each set, and none of the people or their work."""
    with transaction(db):
        course = courses.create_course(db, creator, title, now, source.time_zone)
        for original in all_sets(db, source):
            copy_set(db, original, course, now)
    return course


def local_plan(unpublished: UnpublishedSet) -> SetPlan:
    """With its times on the clocks of the course's zone."""
    return unpublished_sets.plan_of(unpublished).in_zone(unpublished.course.time_zone)


def first_day(unpublished: Sequence[UnpublishedSet]) -> date | None:
    dates = (each for plan in map(local_plan, unpublished) for each in (plan, *plan.sections))
    times = (getattr(each, name) for each in dates for name in TIMES)
    return min((moment.date() for moment in times if moment), default=None)


def move_dates(db: Session, chosen: Sequence[UnpublishedSet], first: date, now: datetime) -> int:
    """Move the earliest date to `first`, and all others by as many days, which it gives."""
    if first.year not in YEARS:
        raise Refusal(f"{first.year} is too far from this year.", "first")
    with transaction(db):
        for unpublished in chosen:
            lock(db, unpublished)
        if (earliest := first_day(chosen)) is None:
            raise Refusal("These sets have no dates to move.", "first")
        days = (first - earliest).days
        for unpublished in chosen:
            try:
                unpublished_sets.edit(
                    db, unpublished, lambda plan: plan.in_zone(chosen[0].course.time_zone).shifted(days), now
                )
            except Refusal as refusal:
                raise _naming(unpublished, refusal.message) from None
    return days


def publish(db: Session, chosen: Sequence[UnpublishedSet], now: datetime) -> None:
    """None is published while any would make all work late, or would open an exam at once."""
    for unpublished in chosen:
        plan = local_plan(unpublished)
        times = TIMES if plan.kind == "exam" else ("due", "closes")
        moments = (getattr(each, name) for each in (plan, *plan.sections) for name in times)
        if any(moment and moment <= now for moment in moments):
            raise _naming(unpublished, "one of its times has passed. Move the dates first.")
        if plan.kind == "exam" and not plan.opens:
            raise _naming(
                unpublished, "this exam has no opening time. Give it one in its settings, or untick it."
            )
    for unpublished in chosen:
        try:
            unpublished_sets.publish(db, unpublished, now)
        except Refusal as refusal:
            raise _naming(unpublished, refusal.message) from None


def _naming(unpublished: UnpublishedSet, reason: object) -> Refusal:
    return Refusal(f"“{unpublished.settings['title']}”: {reason}")
