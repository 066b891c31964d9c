"""The members of a course."""

from __future__ import annotations

from datetime import datetime

import sqlalchemy as sa
from sqlalchemy.orm import Session

from grader.errors import NotFound
from grader.records.models.people import Course, Membership, Person, Role

_MEMBERSHIP = sa.select(Membership).where(
    Membership.person_id == sa.bindparam("person"), Membership.course_id == sa.bindparam("course")
)


def membership(db: Session, person: Person, course_id: int) -> Membership | None:
    return db.scalar(_MEMBERSHIP, {"person": person.id, "course": course_id})


def student(db: Session, course_id: int, student_id: str) -> Membership:
    found = db.scalar(students(course_id, withdrawn=None).where(Membership.student_id == student_id))
    if found is None:
        raise NotFound(f'No student in this course has the id "{student_id[:60]}".', "student_id")
    return found


def students(course_id: int, withdrawn: bool | None = False) -> sa.Select[Membership]:
    query = sa.select(Membership).where(Membership.course_id == course_id, Membership.role == Role.STUDENT)
    return query if withdrawn is None else query.where(Membership.withdrawn == withdrawn)


def add_member(
    db: Session,
    course: Course,
    role: Role,
    *,
    name: str,
    now: datetime,
    email: str = "",
    student_id: str | None = None,
    person: Person | None = None,
    lms_issuer: str | None = None,
    lms_subject: str | None = None,
) -> Membership:
    """Give `person`, or else a new person with no account, a place in the course. The caller commits."""
    member = Membership(
        course=course,
        person=person or Person(name=name, created_at=now),
        role=role,
        student_id=student_id,
        name=name,
        email=email,
        lms_issuer=lms_issuer,
        lms_subject=lms_subject,
        created_at=now,
    )
    db.add(member)
    db.flush()
    return member
