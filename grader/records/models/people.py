"""People, their places in courses, and the ways in which they prove who they are."""

from __future__ import annotations

from datetime import datetime
from enum import StrEnum
from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column, relationship

from grader.records.models.base import Base


class Role(StrEnum):
    """From the fewest rights to the most."""

    STUDENT = "student"
    ASSISTANT = "assistant"
    INSTRUCTOR = "instructor"

    def includes(self, other: Role) -> bool:
        order = list(Role)
        return order.index(self) >= order.index(other)


_ROLE = sa.Enum(Role, native_enum=False, length=16, values_callable=lambda roles: [str(r) for r in roles])


class Secret(Base):
    """Kept in the database, so that every server has the same."""

    __tablename__ = "secrets"

    name: Mapped[str] = mapped_column(primary_key=True)
    value: Mapped[str]


class Person(Base):
    """Staff have an account: an email and a password, good in all their courses.

    A student has none, and is a different person in each course. That is why the link which one
    instructor hands out can open nothing in another's course.
    """

    __tablename__ = "people"
    __table_args__ = (
        sa.CheckConstraint("(email IS NULL) = (password_hash IS NULL)", name="account_is_whole"),
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str]
    email: Mapped[str | None] = mapped_column(unique=True)
    password_hash: Mapped[str | None]
    is_administrator: Mapped[bool] = mapped_column(default=False)
    created_at: Mapped[datetime]

    memberships: Mapped[list[Membership]] = relationship(viewonly=True)

    @property
    def has_account(self) -> bool:
        return self.email is not None

    @property
    def is_staff(self) -> bool:
        """Staff who arrive from an LMS have no account, so their role has to be looked up."""
        return self.has_account or any(member.role != Role.STUDENT for member in self.memberships)


class Course(Base):
    __tablename__ = "courses"

    id: Mapped[int] = mapped_column(primary_key=True)
    title: Mapped[str]
    time_zone: Mapped[str]
    # None while nobody may join by code.
    code: Mapped[str | None] = mapped_column(unique=True)
    created_at: Mapped[datetime]


class Membership(Base):
    """A person's place in a course. A student who leaves is withdrawn, and their work stays."""

    __tablename__ = "memberships"
    __table_args__ = (
        sa.UniqueConstraint("person_id", "course_id"),
        sa.UniqueConstraint("course_id", "student_id"),
        sa.UniqueConstraint("course_id", "lms_issuer", "lms_subject"),
        sa.CheckConstraint("role IN ('student', 'assistant', 'instructor')", name="known_role"),
        sa.CheckConstraint("role != 'student' OR student_id IS NOT NULL", name="student_has_id"),
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    course_id: Mapped[int] = mapped_column(sa.ForeignKey("courses.id", ondelete="CASCADE"))
    person_id: Mapped[int] = mapped_column(sa.ForeignKey("people.id", ondelete="CASCADE"))
    role: Mapped[Role] = mapped_column(_ROLE)
    student_id: Mapped[str | None]
    name: Mapped[str]
    email: Mapped[str] = mapped_column(default="")
    section: Mapped[str] = mapped_column(default="")
    # The columns by which an LMS knew the student in its roster file, which its gradebook wants back.
    lms_columns: Mapped[dict[str, str]] = mapped_column(sa.JSON, default=dict)
    lms_issuer: Mapped[str | None]
    lms_subject: Mapped[str | None]
    # True while the name and id rest on the student's own word.
    joined_by_code: Mapped[bool] = mapped_column(default=False)
    withdrawn: Mapped[bool] = mapped_column(default=False)
    created_at: Mapped[datetime]

    course: Mapped[Course] = relationship()
    person: Mapped[Person] = relationship()


class Purpose(StrEnum):
    FIRST_START = "first_start"
    INVITATION = "invitation"
    RECOVERY = "recovery"
    STUDENT = "student"


class Link(Base):
    """An address that lets its bearer in. Its code is derived from `salt` and found by `digest`."""

    __tablename__ = "links"
    __table_args__ = (sa.UniqueConstraint("person_id", "purpose"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    purpose: Mapped[str]
    salt: Mapped[str]
    digest: Mapped[str] = mapped_column(unique=True)
    person_id: Mapped[int | None] = mapped_column(sa.ForeignKey("people.id", ondelete="CASCADE"))
    course_id: Mapped[int | None] = mapped_column(sa.ForeignKey("courses.id", ondelete="CASCADE"), index=True)
    role: Mapped[Role | None] = mapped_column(_ROLE)
    issued_by_id: Mapped[int | None] = mapped_column(sa.ForeignKey("people.id", ondelete="SET NULL"))
    created_at: Mapped[datetime]
    expires_at: Mapped[datetime | None]

    person: Mapped[Person | None] = relationship(foreign_keys=person_id)
    course: Mapped[Course | None] = relationship()


class SignIn(Base):
    """One browser's proof of who it is. With a course, it opens that course alone."""

    __tablename__ = "sign_ins"

    digest: Mapped[str] = mapped_column(primary_key=True)
    person_id: Mapped[int] = mapped_column(sa.ForeignKey("people.id", ondelete="CASCADE"), index=True)
    course_id: Mapped[int | None] = mapped_column(sa.ForeignKey("courses.id", ondelete="CASCADE"))
    problem_set_id: Mapped[int | None]
    # Carried in the address, for a frame that gets no cookies.
    framed: Mapped[bool]
    # Messages for the next page in such a frame.
    notices: Mapped[list[Any]] = mapped_column(default=list)
    expires_at: Mapped[datetime] = mapped_column(index=True)

    person: Mapped[Person] = relationship()
    course: Mapped[Course | None] = relationship(viewonly=True)


class ApiToken(Base):
    __tablename__ = "api_tokens"

    id: Mapped[int] = mapped_column(primary_key=True)
    person_id: Mapped[int] = mapped_column(sa.ForeignKey("people.id", ondelete="CASCADE"), index=True)
    name: Mapped[str]
    digest: Mapped[str] = mapped_column(unique=True)
    last_characters: Mapped[str]
    created_at: Mapped[datetime]


class Tally(Base):
    """How often something limited has happened lately, such as wrong passwords from one address."""

    __tablename__ = "tallies"

    key: Mapped[str] = mapped_column(primary_key=True)
    count: Mapped[int]
    expires_at: Mapped[datetime] = mapped_column(index=True)
