"""A digest of what each mark was worked out from. Older marks have none, so a regrade works them out anew."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.add_column("submissions", sa.Column("basis", sa.Text(), nullable=True))
