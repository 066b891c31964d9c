"""The tables, one module for each topic."""

from __future__ import annotations

import importlib
import pkgutil

import sqlalchemy as sa

from grader.records.models.base import Base


def all_tables() -> sa.MetaData:
    for module in pkgutil.iter_modules(__path__):
        importlib.import_module(f"{__name__}.{module.name}")
    return Base.metadata
