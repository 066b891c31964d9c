"""Every student's points in every set, and the same as files."""

from __future__ import annotations

from flask import Blueprint, g, request
from flask.typing import ResponseReturnValue
from pydantic import ValidationError

from grader.errors import Refusal
from grader.files.gradebooks import Lms
from grader.records.courses import people
from grader.records.courses.models import Role
from grader.records.grades import gradebook
from grader.web import grade_files
from grader.web.auth import access
from grader.web.middleware.failures import refusal_shown
from grader.web.pages.searching import page_number, search_words
from grader.web.pages.teach.replies import page

blueprint = Blueprint("gradebook", __name__, url_prefix="/courses/<int:course_id>/gradebook")


@blueprint.get("")
def show(course_id: int) -> ResponseReturnValue:
    course = access.course_for(course_id, Role.ASSISTANT)
    found = gradebook.page(g.db, course, g.now, search_words(), page_number())
    return page("gradebook", course=course, found=found, search=search_words())


@blueprint.get("/<any(csv, xlsx):layout>")
def export(course_id: int, layout: str) -> ResponseReturnValue:
    return grade_files.spreadsheet(access.course_for(course_id, Role.ASSISTANT), layout)


@blueprint.get("/<any(canvas, moodle):lms>")
def for_lms(course_id: int, lms: Lms) -> ResponseReturnValue:
    course = access.course_for(course_id, Role.ASSISTANT)
    choices = grade_files.Choices(match=grade_files.usual_match(course))
    if "download" in request.args:
        with refusal_shown():
            choices = _typed_choices()
            if not choices.sets:
                raise Refusal("Tick one or more of the sets.")
            return grade_files.attachment(grade_files.for_lms(course, lms, choices), f"gradebook-{lms}")
    without_email = g.db.scalars(people.without_usable_email(course_id)).all()
    risks = grade_files.risks(course)
    return page(
        "grade_file", course=course, lms=lms, risks=risks, choices=choices, without_email=without_email
    )


def _typed_choices() -> grade_files.Choices:
    try:
        return grade_files.Choices.model_validate(
            {**request.args.to_dict(), "sets": request.args.getlist("sets")}
        )
    except ValidationError:
        raise Refusal("Choose from the options on this page.") from None
