"""What these pages send back: a form with its refusal, a question before a grave step, or a way onward."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from flask import g, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from grader.errors import Refusal
from grader.web.failures import status_of
from grader.web.localisation import notify


@contextmanager
def refusal_shown() -> Iterator[None]:
    """Undo what is refused inside, and go on, so that `page` shows the form again with the reason."""
    try:
        yield
    except Refusal as refusal:
        g.db.rollback()
        g.refusal = refusal


def page(template: str, /, **context: Any) -> ResponseReturnValue:
    refusal = g.get("refusal")
    shown = render_template(f"teach/{template}.html", refusal=refusal, **context)
    return shown, status_of(refusal) if refusal else 200


def confirm(question: str, consequence: str, button: str, back: str, **more: Any) -> ResponseReturnValue:
    """The GET of a step that cannot be undone. Its button posts to the same address."""
    return page("confirm", question=question, consequence=consequence, button=button, back=back, **more)


def done(message: str, endpoint: str, **values: Any) -> ResponseReturnValue:
    notify(message)
    return redirect(url_for(f"teach.{endpoint}", **values), 303)
