"""Consistent copies of the database, taken while it is in use."""

from __future__ import annotations

import os
from pathlib import Path

import sqlalchemy as sa


def copy_sqlite(engine: sa.Engine, target: Path) -> None:
    os.close(os.open(target, os.O_CREAT | os.O_EXCL, 0o600))
    with engine.connect() as connection:
        connection.exec_driver_sql("VACUUM INTO ?", (str(target),))
