"""The members of a course."""

from __future__ import annotations

from datetime import datetime
from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import InstrumentedAttribute, Session

from grader.errors import Conflict, NotFound, Refusal
from grader.records.attempts import scoring
from grader.records.auth.models import Link
from grader.records.courses.models import Course, Membership, Person, Role
from grader.records.database import lock, transaction

STAFF_ROLES = (Role.ASSISTANT, Role.INSTRUCTOR)

_MEMBERSHIP = sa.select(Membership).where(
    Membership.person_id == sa.bindparam("person"), Membership.course_id == sa.bindparam("course")
)


def membership(db: Session, person: Person, course_id: int) -> Membership | None:
    return db.scalar(_MEMBERSHIP, {"person": person.id, "course": course_id})


def student_at(db: Session, course_id: int, membership_id: int) -> Membership:
    if found := db.scalar(students(course_id, withdrawn=None).where(Membership.id == membership_id)):
        return found
    raise NotFound("There is no such student in this course.")


def staff_at(db: Session, course_id: int, membership_id: int) -> Membership:
    if found := db.scalar(staff(course_id).where(Membership.id == membership_id)):
        return found
    raise NotFound("There is no such member of staff in this course.")


def staff(course_id: int) -> sa.Select[Membership]:
    present = (Membership.course_id == course_id, Membership.role != Role.STUDENT, ~Membership.withdrawn)
    return sa.select(Membership).where(*present).order_by(Membership.id)


def has_id(student_id: str) -> sa.ColumnElement[bool]:
    """In any letter case."""
    return sa.func.lower(Membership.student_id) == sa.func.lower(student_id)


def has_id_like(student_id: str) -> sa.ColumnElement[bool]:
    """In any letter case, and with any leading zeros."""
    return sa.func.ltrim(sa.func.lower(Membership.student_id), "0") == sa.func.lower(student_id.lstrip("0"))


def student(db: Session, course_id: int, student_id: str) -> Membership:
    """The student with this id, or else the only one who has it in another letter case."""
    everyone = students(course_id, withdrawn=None)
    # Only the exact spelling can use the index.
    for spelling in (Membership.student_id == student_id, has_id(student_id)):
        if len(found := db.scalars(everyone.where(spelling).limit(2)).all()) == 1:
            return found[0]
    raise NotFound(f'No student in this course has the id "{student_id[:60]}".', "student_id")


def students(course_id: int, withdrawn: bool | None = False) -> sa.Select[Membership]:
    query = sa.select(Membership).filter_by(course_id=course_id, role=Role.STUDENT, is_trial=False)
    return query if withdrawn is None else query.where(Membership.withdrawn == withdrawn)


def without_usable_email(course_id: int) -> sa.Select[Membership]:
    """Students whom an LMS cannot find by email: they have none, or joined by code under a classmate's."""
    email = sa.func.lower(Membership.email)
    shared = sa.select(email).where(Membership.course_id == course_id, ~Membership.is_trial)
    shared = shared.group_by(email).having(sa.func.count() > 1).correlate(None)
    return students(course_id).where(
        (Membership.email == "") | (Membership.joined_by_code & email.in_(shared))
    )


def class_list(
    db: Session, course_id: int, *order: InstrumentedAttribute[Any], withdrawn: bool = False
) -> list[Membership]:
    return list(db.scalars(students(course_id, withdrawn).order_by(*order)))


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
    """Give `person`, or else a new person with no account, a place in the course."""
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


def withdraw(db: Session, member: Membership) -> None:
    """Close the course to a student or a member of staff. Their work stays."""
    with transaction(db):
        step_down(db, member)
        member.withdrawn = True


def restore(db: Session, member: Membership, now: datetime) -> None:
    """Undo a withdrawal, during which the LMS was sent no grade."""
    with transaction(db):
        if member.withdrawn:
            member.withdrawn = False
            scoring.send_to_lms(db, member, now)


def set_role(db: Session, member: Membership, role: Role) -> None:
    # A student's link, which staff have seen, must never come to open a staff role.
    if member.role not in STAFF_ROLES or role not in STAFF_ROLES:
        raise Refusal("Only staff can change role, between instructor and assistant.", "role")
    with transaction(db):
        if role != Role.INSTRUCTOR:
            step_down(db, member)
        member.role, member.role_pinned = role, member.lms_subject is not None


def cancel_invitations(db: Session, course_id: int) -> None:
    """Delete all open invitations, since an instructor who leaves could come back through one."""
    db.execute(sa.delete(Link).where(Link.course_id == course_id, Link.role.is_not(None)))


def step_down(db: Session, member: Membership) -> None:
    if member.role != Role.INSTRUCTOR or member.withdrawn:
        return
    lock(db, member.course)
    others = staff(member.course_id).where(Membership.role == Role.INSTRUCTOR, Membership.id != member.id)
    if db.scalar(others.limit(1)) is None:
        raise Conflict("A course needs an instructor. Invite another one first.")
    cancel_invitations(db, member.course_id)
