"""How far a class has got, in counts for its staff's front pages."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import sqlalchemy as sa
from sqlalchemy.orm import Session

from grader.records import people
from grader.records.models.people import Course, Membership, Role
from grader.records.models.sets import ProblemSet
from grader.records.models.work import Attempt, Standing


class Size(NamedTuple):
    students: int
    problem_sets: int


class Progress(NamedTuple):
    started: int = 0
    working: int = 0
    mean_points: float | None = None


def sizes(db: Session, course_ids: Sequence[int]) -> dict[int, Size]:
    students = sa.select(sa.func.count()).where(
        Membership.course_id == Course.id, Membership.role == Role.STUDENT, ~Membership.withdrawn
    )
    problem_sets = sa.select(sa.func.count()).where(ProblemSet.course_id == Course.id)
    query = sa.select(Course.id, students.scalar_subquery(), problem_sets.scalar_subquery())
    return {id_: Size(*counts) for id_, *counts in db.execute(query.where(Course.id.in_(course_ids)))}


def of_sets(db: Session, course_id: int) -> dict[int, Progress]:
    """By the set's id. Withdrawn students are left out, as they are from the gradebook."""
    working = sa.func.count().filter(Standing.attempts.any(Attempt.finished_at.is_(None)))
    query = (
        sa.select(Standing.problem_set_id, sa.func.count(), working, sa.func.avg(Standing.points))
        .join(Membership)
        .where(Membership.course_id == course_id, ~Membership.withdrawn, Standing.attempts.any())
        .group_by(Standing.problem_set_id)
    )
    return defaultdict(Progress, {id_: Progress(*figures) for id_, *figures in db.execute(query)})


def not_started(problem_set: ProblemSet) -> sa.Select[Membership]:
    started = sa.select(Standing.membership_id).where(
        Standing.problem_set_id == problem_set.id, Standing.attempts.any()
    )
    return people.students(problem_set.course_id).where(Membership.id.not_in(started))
