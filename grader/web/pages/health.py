"""What a load balancer asks."""

from __future__ import annotations

import sqlalchemy as sa
from flask import Blueprint, g

from grader.records.database import UNAVAILABLE
from grader.records.models.people import Secret

blueprint = Blueprint("health", __name__)


@blueprint.get("/healthz")
def check() -> tuple[dict[str, str], int]:
    try:
        g.db.execute(sa.select(Secret.name).limit(1)).all()
    except UNAVAILABLE:
        return {"status": "the database cannot be reached"}, 503
    return {"status": "ok"}, 200
