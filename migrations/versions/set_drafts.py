"""Problem sets that are still being built."""

import sqlalchemy as sa
from alembic import op

revision = "set_drafts"
down_revision = "people"


def upgrade() -> None:
    op.create_table(
        "set_drafts",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("course_id", sa.Integer(), nullable=False),
        sa.Column("settings", sa.JSON(), nullable=False),
        sa.Column("questions", sa.JSON(), nullable=False),
        sa.Column("last_question_id", sa.Integer(), nullable=False),
        sa.Column("changed_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["course_id"], ["courses.id"], name=op.f("fk_set_drafts_course_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_set_drafts")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_set_drafts_course_id"), "set_drafts", ["course_id"], unique=False)
