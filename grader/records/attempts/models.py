"""Tables of assignment records, attempts, submissions and the audit log.

The relationships are for reading only, which halves the cost of a flush. Whoever adds a row therefore sets
its foreign key, and adds it to the session and to its parent's list.
"""

from __future__ import annotations

from datetime import datetime
from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, Relationship, mapped_column, relationship

from grader.records.assignments.models import ProblemSet, SetQuestion
from grader.records.courses.models import Membership
from grader.records.database.base import Base
from grader.records.draft_answers import HasDraft


def _children(order_by: str) -> Relationship[Any]:
    return relationship(viewonly=True, order_by=order_by, cascade="expunge, refresh-expire")


class AssignmentRecord(Base):
    """One student in one set: their extension and their grade. Its lock guards all of their work there."""

    __tablename__ = "standings"
    __table_args__ = (
        sa.UniqueConstraint("problem_set_id", "membership_id"),
        sa.CheckConstraint("extra_minutes >= 0 AND extra_attempts >= 0", name="extension"),
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    problem_set_id: Mapped[int] = mapped_column(sa.ForeignKey("problem_sets.id", ondelete="CASCADE"))
    membership_id: Mapped[int] = mapped_column(
        sa.ForeignKey("memberships.id", ondelete="CASCADE"), index=True
    )
    # Raised by whoever takes the lock, which tells the next holder whether what it read is still true.
    revision: Mapped[int] = mapped_column(default=0)

    extra_minutes: Mapped[int] = mapped_column(default=0)
    extra_attempts: Mapped[int] = mapped_column(default=0)
    until: Mapped[datetime | None]

    # A grade that staff have given for the whole set, as a share of its points, or no grade at all.
    override: Mapped[float | None]
    excused: Mapped[bool] = mapped_column(default=False, server_default=sa.false())
    comment: Mapped[str] = mapped_column(default="", server_default="")

    # The revision of the set that the attempts and the grade follow.
    set_revision: Mapped[int] = mapped_column(default=0, server_default="0")
    # None until there is something to grade. Students see it only as `views` allows.
    points: Mapped[float | None]
    submitted_at: Mapped[datetime | None]
    # When the answer that last moved the points was given. An LMS judges lateness by it.
    earned_at: Mapped[datetime | None]

    # What has been told to the outbox, so that only changes are sent and withheld marks follow later.
    sequence: Mapped[int] = mapped_column(default=0)
    announced_points: Mapped[float | None]
    announced_max_points: Mapped[float | None]
    withholding: Mapped[bool] = mapped_column(default=False)

    problem_set: Mapped[ProblemSet] = relationship(viewonly=True)
    student: Mapped[Membership] = relationship(viewonly=True)
    attempts: Mapped[list[Attempt]] = _children("Attempt.number")

    @property
    def is_trial(self) -> bool:
        return self.student.is_trial

    @property
    def has_grade_by_hand(self) -> bool:
        return self.excused or self.override is not None


class Attempt(Base):
    __tablename__ = "attempts"
    __table_args__ = (
        sa.UniqueConstraint("standing_id", "number"),
        {"sqlite_autoincrement": True},
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    record_id: Mapped[int] = mapped_column("standing_id", sa.ForeignKey("standings.id", ondelete="CASCADE"))
    number: Mapped[int]
    # None for an attempt that was taken on paper.
    seed: Mapped[int | None] = mapped_column(sa.BigInteger)
    # For one on paper, a digest of the sheet and the row from which it was last entered.
    sheet_row: Mapped[str | None]
    started_at: Mapped[datetime]
    # An end that staff have given this attempt, where its time limit would end it sooner.
    extended_until: Mapped[datetime | None]
    # When the sweep is to close it; None once it is finished. `rules.deadline` is what decides.
    expires_at: Mapped[datetime | None] = mapped_column(index=True)
    finished_at: Mapped[datetime | None]
    timed_out: Mapped[bool] = mapped_column(default=False)
    completion_announced: Mapped[bool] = mapped_column(default=False)

    record: Mapped[AssignmentRecord] = relationship(viewonly=True)
    questions: Mapped[list[AttemptQuestion]] = _children("AttemptQuestion.number")

    @property
    def problem_set(self) -> ProblemSet:
        return self.record.problem_set

    @property
    def student(self) -> Membership:
        return self.record.student

    @property
    def on_paper(self) -> bool:
        return self.seed is None


class AttemptQuestion(HasDraft, Base):
    """A variant as it was assigned to one student, with their unsent work and their score. See `keys`."""

    __tablename__ = "attempt_questions"
    __table_args__ = (
        sa.UniqueConstraint("attempt_id", "number"),
        sa.CheckConstraint("score BETWEEN 0 AND 1 AND override BETWEEN 0 AND 1", name="scores"),
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    attempt_id: Mapped[int] = mapped_column(sa.ForeignKey("attempts.id", ondelete="CASCADE"))
    set_question_id: Mapped[int] = mapped_column(
        sa.ForeignKey("set_questions.id", ondelete="CASCADE"), index=True
    )
    number: Mapped[int]

    variant: Mapped[dict[str, Any]]
    # Only for comparing a whole class's keys. Marking works from the variant.
    answer_key: Mapped[dict[str, Any]] = mapped_column(deferred=True)
    # The template's settings, for drawing afresh. None where the whole class shares the question.
    params: Mapped[dict[str, Any] | None]
    has_choices: Mapped[bool]
    # Rises each time that the variant is drawn afresh.
    version: Mapped[int] = mapped_column(default=1)
    # The student could know this variant's key, from its solution or from a choice that was marked wrong.
    revealed: Mapped[bool] = mapped_column("solution_seen", default=False)

    draft_saved_at: Mapped[datetime | None]
    # A draft that arrived after the attempt had ended. `drafts.late_answer` reads it.
    late_answer: Mapped[dict[str, Any] | None]
    tries_used: Mapped[int] = mapped_column(default=0)
    # The idempotency keys under which an answer was lately sent again, each with the id of its submission.
    repeats: Mapped[dict[str, Any] | None]
    # These are shares of the question's points, so that they follow a change of those.
    score: Mapped[float | None]
    late_loss: Mapped[float] = mapped_column(default=0, server_default="0")
    override: Mapped[float | None]
    comment: Mapped[str] = mapped_column(default="")

    attempt: Mapped[Attempt] = relationship(viewonly=True)
    set_question: Mapped[SetQuestion] = relationship(viewonly=True)
    submissions: Mapped[list[Submission]] = _children("Submission.id")

    @property
    def shared(self) -> bool:
        return self.params is None


class Submission(Base):
    """An answer as it was typed. One on which the grader failed has a `fault`, no marks and no try."""

    __tablename__ = "submissions"
    __table_args__ = (
        sa.UniqueConstraint("question_id", "try_number", name="uq_submissions_try"),
        sa.UniqueConstraint("question_id", "idempotency_key", name="uq_submissions_idempotency_key"),
        sa.CheckConstraint("try_number BETWEEN 1 AND tries_allowed", name="within_tries"),
        sa.CheckConstraint("score BETWEEN 0 AND 1", name="score"),
        sa.CheckConstraint("(score IS NULL) = (fault IS NOT NULL)", name="marked_or_faulted"),
        {"sqlite_autoincrement": True},
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    question_id: Mapped[int] = mapped_column(sa.ForeignKey("attempt_questions.id", ondelete="CASCADE"))
    try_number: Mapped[int | None]
    tries_allowed: Mapped[int]
    idempotency_key: Mapped[str | None]
    # "student", "draft" (graded when the attempt ended) or "paper".
    source: Mapped[str]
    submitted_at: Mapped[datetime]

    version: Mapped[int]
    # Filled in when the question moves on to a new variant. Until then the question's own is the one.
    past_variant: Mapped[dict[str, Any] | None]
    answers: Mapped[dict[str, Any]]
    fingerprint: Mapped[str]
    # Before any late penalty.
    score: Mapped[float | None]
    marks: Mapped[dict[str, Any] | None]
    # See `basis`.
    basis: Mapped[str | None]
    has_unreadable: Mapped[bool] = mapped_column(default=False)
    fault: Mapped[str | None]
    # Its event waits for the release of marks.
    withheld: Mapped[bool] = mapped_column(default=False)

    question: Mapped[AttemptQuestion] = relationship(viewonly=True)

    @property
    def variant(self) -> dict[str, Any]:
        return self.past_variant or self.question.variant


class SpareDraw(Base):
    """The questions of an attempt that nobody has begun yet."""

    __tablename__ = "spare_draws"
    __table_args__ = (sa.Index(None, "problem_set_id", "revision"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    problem_set_id: Mapped[int] = mapped_column(sa.ForeignKey("problem_sets.id", ondelete="CASCADE"))
    revision: Mapped[int]
    seed: Mapped[int] = mapped_column(sa.BigInteger)
    questions: Mapped[list[Any]]


class AuditEntry(Base):
    """Who changed what about a set or its marks."""

    __tablename__ = "changes"

    id: Mapped[int] = mapped_column(primary_key=True)
    problem_set_id: Mapped[int] = mapped_column(
        sa.ForeignKey("problem_sets.id", ondelete="CASCADE"), index=True
    )
    # The student concerned, if it is one. The summary never names them, so that erasure leaves no trace.
    membership_id: Mapped[int | None] = mapped_column(
        sa.ForeignKey("memberships.id", ondelete="CASCADE"), index=True
    )
    actor_id: Mapped[int | None] = mapped_column(sa.ForeignKey("people.id", ondelete="SET NULL"), index=True)
    actor_name: Mapped[str]
    at: Mapped[datetime]
    summary: Mapped[str]
    comment: Mapped[str]

    student: Mapped[Membership | None] = relationship()
