"""Signing in and out, and a person's own account."""

from __future__ import annotations

from flask import Blueprint, redirect
from flask.typing import ResponseReturnValue

from grader.web import access

blueprint = Blueprint("account", __name__)


@blueprint.post("/sign-out")
def sign_out() -> ResponseReturnValue:
    access.sign_out()
    return redirect("/", 303)
