"""Library questions and figures."""

from __future__ import annotations

from datetime import datetime
from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column

from grader.language import Text
from grader.records.database.base import Base
from grader.sets import Source


class LibraryQuestion(Base):
    """A set takes a copy, so an edit here never changes what a class is doing."""

    __tablename__ = "library_questions"
    __table_args__ = (sa.UniqueConstraint("person_id", "digest"), {"sqlite_autoincrement": True})

    id: Mapped[int] = mapped_column(primary_key=True)
    person_id: Mapped[int] = mapped_column(sa.ForeignKey("people.id", ondelete="CASCADE"))
    title: Mapped[str]
    # The question's table in SET.toml, less its id and points.
    description: Mapped[dict[str, Any]]
    # Of the description. It keeps out duplicates, and tells an old tab that the question has changed.
    digest: Mapped[str]
    changed_at: Mapped[datetime]

    @property
    def shown_title(self) -> Text | str:
        """`title` holds its mathematics as bare TeX. Only such a one is worth reading the question for."""
        has_tex = "template" not in self.description and any(sign in self.title for sign in "\\^_{")
        return Source.model_validate(self.description).title if has_tex else self.title


class StoredFigure(Base):
    """Stored once, however many questions, sets and attempts name it."""

    __tablename__ = "figures"

    name: Mapped[str] = mapped_column(primary_key=True)
    content: Mapped[bytes] = mapped_column(sa.LargeBinary)
