"""Does before the workers fork what each would otherwise do for the first students to arrive."""

from __future__ import annotations

from datetime import UTC, datetime

from flask import Flask

from grader import bank
from grader.language import languages
from grader.records.attempts import assignment_records
from grader.records.auth import sign_ins
from grader.records.database import open_session
from grader.render import html
from grader.web.middleware.localisation import language_names

STUDENTS_PAGES = ("study/", "account/layout", "account/student_link")


def warm_up(app: Flask) -> None:
    for template in bank.templates().values():
        template.configure()
    question = bank.template("forward-pass").configure().draw(0).question()
    for language in languages():
        html.blocks(question, language)
    language_names()
    for name in app.jinja_env.list_templates():
        if "/" not in name or name.startswith(STUDENTS_PAGES):
            app.jinja_env.get_template(name)
    app.url_map.update()
    # They find nothing, but are compiled from now on.
    with open_session(app.config["ENGINE"]) as db:
        sign_ins.find(db, [""], datetime.now(UTC))
        assignment_records.of_attempt(db, 0)
    # No connection may cross the fork.
    app.config["ENGINE"].dispose()
