"""Problem sets that are still being built."""

from __future__ import annotations

from datetime import datetime
from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column, relationship

from grader.records.models.base import Base
from grader.records.models.people import Course


class SetDraft(Base):
    """Kept apart from problem sets, so that no query for a student, a gradebook or an LMS can meet one."""

    __tablename__ = "set_drafts"
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: Mapped[int] = mapped_column(primary_key=True)
    course_id: Mapped[int] = mapped_column(sa.ForeignKey("courses.id", ondelete="CASCADE"), index=True)
    settings: Mapped[dict[str, Any]]
    questions: Mapped[list[Any]]
    # Never lowered, so that an old tab cannot take a new question for one that was removed.
    last_question_id: Mapped[int]
    changed_at: Mapped[datetime]

    course: Mapped[Course] = relationship()
