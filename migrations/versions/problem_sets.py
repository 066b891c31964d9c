"""Problem sets, and students' work on them."""

import sqlalchemy as sa
from alembic import op

revision = "problem_sets"
down_revision = "people"


def upgrade() -> None:
    op.create_table(
        "problem_sets",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("course_id", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("instructions", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("tries", sa.Integer(), nullable=False),
        sa.Column("opens_at", sa.DateTime(), nullable=True),
        sa.Column("due_at", sa.DateTime(), nullable=True),
        sa.Column("closes_at", sa.DateTime(), nullable=True),
        sa.Column("time_limit_minutes", sa.Integer(), nullable=True),
        sa.Column("late_penalty_percent", sa.Double(), nullable=False),
        sa.Column("follow_through", sa.Double(), nullable=False),
        sa.Column("show_marks", sa.Text(), nullable=False),
        sa.Column("show_solutions", sa.Text(), nullable=False),
        sa.Column("max_points", sa.Double(), nullable=False),
        sa.Column("last_closes_at", sa.DateTime(), nullable=True),
        sa.Column("released_at", sa.DateTime(), nullable=True),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("settled_revision", sa.Integer(), nullable=False),
        sa.CheckConstraint(
            "kind = 'homework' OR show_marks <> 'at-once'", name=op.f("ck_problem_sets_exam_withholds_marks")
        ),
        sa.CheckConstraint("kind IN ('homework', 'exam')", name=op.f("ck_problem_sets_kind")),
        sa.CheckConstraint("tries >= 1", name=op.f("ck_problem_sets_tries")),
        sa.ForeignKeyConstraint(
            ["course_id"], ["courses.id"], name=op.f("fk_problem_sets_course_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_problem_sets")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_problem_sets_course_id"), "problem_sets", ["course_id"], unique=False)
    op.create_table(
        "changes",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("problem_set_id", sa.Integer(), nullable=False),
        sa.Column("membership_id", sa.Integer(), nullable=True),
        sa.Column("actor_id", sa.Integer(), nullable=True),
        sa.Column("actor_name", sa.Text(), nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.Column("summary", sa.Text(), nullable=False),
        sa.Column("comment", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["actor_id"], ["people.id"], name=op.f("fk_changes_actor_id"), ondelete="SET NULL"
        ),
        sa.ForeignKeyConstraint(
            ["membership_id"], ["memberships.id"], name=op.f("fk_changes_membership_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["problem_set_id"],
            ["problem_sets.id"],
            name=op.f("fk_changes_problem_set_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_changes")),
    )
    op.create_index(op.f("ix_changes_actor_id"), "changes", ["actor_id"], unique=False)
    op.create_index(op.f("ix_changes_membership_id"), "changes", ["membership_id"], unique=False)
    op.create_index(op.f("ix_changes_problem_set_id"), "changes", ["problem_set_id"], unique=False)
    op.create_table(
        "set_questions",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("problem_set_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("description", sa.JSON(), nullable=False),
        sa.Column("points", sa.Double(), nullable=False),
        sa.Column("dropped", sa.Boolean(), nullable=False),
        sa.CheckConstraint("points > 0", name=op.f("ck_set_questions_points")),
        sa.ForeignKeyConstraint(
            ["problem_set_id"],
            ["problem_sets.id"],
            name=op.f("fk_set_questions_problem_set_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_set_questions")),
        sqlite_autoincrement=True,
    )
    op.create_index(
        op.f("ix_set_questions_problem_set_id"), "set_questions", ["problem_set_id"], unique=False
    )
    op.create_table(
        "standings",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("problem_set_id", sa.Integer(), nullable=False),
        sa.Column("membership_id", sa.Integer(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("extra_minutes", sa.Integer(), nullable=False),
        sa.Column("extra_attempts", sa.Integer(), nullable=False),
        sa.Column("until", sa.DateTime(), nullable=True),
        sa.Column("points", sa.Double(), nullable=True),
        sa.Column("submitted_at", sa.DateTime(), nullable=True),
        sa.Column("earned_at", sa.DateTime(), nullable=True),
        sa.Column("sequence", sa.Integer(), nullable=False),
        sa.Column("announced_points", sa.Double(), nullable=True),
        sa.Column("announced_max_points", sa.Double(), nullable=True),
        sa.Column("withholding", sa.Boolean(), nullable=False),
        sa.CheckConstraint("extra_minutes >= 0 AND extra_attempts >= 0", name=op.f("ck_standings_extension")),
        sa.ForeignKeyConstraint(
            ["membership_id"], ["memberships.id"], name=op.f("fk_standings_membership_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["problem_set_id"],
            ["problem_sets.id"],
            name=op.f("fk_standings_problem_set_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_standings")),
        sa.UniqueConstraint(
            "problem_set_id", "membership_id", name=op.f("uq_standings_problem_set_id_membership_id")
        ),
    )
    op.create_index(op.f("ix_standings_membership_id"), "standings", ["membership_id"], unique=False)
    op.create_table(
        "attempts",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("standing_id", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("seed", sa.BigInteger(), nullable=True),
        sa.Column("started_at", sa.DateTime(), nullable=False),
        sa.Column("expires_at", sa.DateTime(), nullable=True),
        sa.Column("finished_at", sa.DateTime(), nullable=True),
        sa.Column("timed_out", sa.Boolean(), nullable=False),
        sa.Column("completion_announced", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["standing_id"], ["standings.id"], name=op.f("fk_attempts_standing_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_attempts")),
        sa.UniqueConstraint("standing_id", "number", name=op.f("uq_attempts_standing_id_number")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_attempts_expires_at"), "attempts", ["expires_at"], unique=False)
    op.create_table(
        "attempt_questions",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("attempt_id", sa.Integer(), nullable=False),
        sa.Column("set_question_id", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("variant", sa.JSON(), nullable=False),
        sa.Column("answer_key", sa.JSON(), nullable=False),
        sa.Column("params", sa.JSON(), nullable=True),
        sa.Column("has_choices", sa.Boolean(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("version_seen", sa.Integer(), nullable=False),
        sa.Column("solution_seen", sa.Boolean(), nullable=False),
        sa.Column("draft", sa.JSON(), nullable=True),
        sa.Column("draft_saved_at", sa.DateTime(), nullable=True),
        sa.Column("tries_used", sa.Integer(), nullable=False),
        sa.Column("repeats", sa.JSON(), nullable=True),
        sa.Column("score", sa.Double(), nullable=True),
        sa.Column("override", sa.Double(), nullable=True),
        sa.Column("comment", sa.Text(), nullable=False),
        sa.CheckConstraint(
            "score BETWEEN 0 AND 1 AND override BETWEEN 0 AND 1", name=op.f("ck_attempt_questions_scores")
        ),
        sa.ForeignKeyConstraint(
            ["attempt_id"], ["attempts.id"], name=op.f("fk_attempt_questions_attempt_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["set_question_id"],
            ["set_questions.id"],
            name=op.f("fk_attempt_questions_set_question_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_attempt_questions")),
        sa.UniqueConstraint("attempt_id", "number", name=op.f("uq_attempt_questions_attempt_id_number")),
    )
    op.create_index(
        op.f("ix_attempt_questions_set_question_id"), "attempt_questions", ["set_question_id"], unique=False
    )
    op.create_table(
        "submissions",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("question_id", sa.Integer(), nullable=False),
        sa.Column("try_number", sa.Integer(), nullable=True),
        sa.Column("tries_allowed", sa.Integer(), nullable=False),
        sa.Column("idempotency_key", sa.Text(), nullable=True),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("submitted_at", sa.DateTime(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("past_variant", sa.JSON(), nullable=True),
        sa.Column("answers", sa.JSON(), nullable=False),
        sa.Column("fingerprint", sa.Text(), nullable=False),
        sa.Column("score", sa.Double(), nullable=True),
        sa.Column("marks", sa.JSON(), nullable=True),
        sa.Column("has_unreadable", sa.Boolean(), nullable=False),
        sa.Column("fault", sa.Text(), nullable=True),
        sa.Column("withheld", sa.Boolean(), nullable=False),
        sa.CheckConstraint(
            "(score IS NULL) = (fault IS NOT NULL)", name=op.f("ck_submissions_marked_or_faulted")
        ),
        sa.CheckConstraint("score BETWEEN 0 AND 1", name=op.f("ck_submissions_score")),
        sa.CheckConstraint(
            "try_number BETWEEN 1 AND tries_allowed", name=op.f("ck_submissions_within_tries")
        ),
        sa.ForeignKeyConstraint(
            ["question_id"],
            ["attempt_questions.id"],
            name=op.f("fk_submissions_question_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_submissions")),
        sa.UniqueConstraint("question_id", "idempotency_key", name="uq_submissions_idempotency_key"),
        sa.UniqueConstraint("question_id", "try_number", name="uq_submissions_try"),
        sqlite_autoincrement=True,
    )
