"""The database, for commands that need one."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy.orm import Session

from grader.errors import Refusal
from grader.records.database import UNAVAILABLE, open_session
from grader.records.schema import open_database
from grader.settings import load_settings


@contextmanager
def session() -> Iterator[Session]:
    engine = open_database(load_settings())
    try:
        with open_session(engine) as db:
            yield db
    except UNAVAILABLE as error:
        raise Refusal(f"The database failed: {getattr(error, 'orig', error)}") from None
    finally:
        engine.dispose()
