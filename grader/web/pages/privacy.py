"""Exporting and erasing one student's data."""

from __future__ import annotations

import orjson
from flask import Blueprint, Response, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from grader.errors import Refusal
from grader.records import people, privacy
from grader.records.models.people import Membership, Role
from grader.web import access
from grader.web.failures import form_again
from grader.web.localisation import notify

blueprint = Blueprint(
    "privacy", __name__, url_prefix="/teach/courses/<int:course_id>/students/<int:member_id>"
)


@blueprint.get("/data.json")
def export(course_id: int, member_id: int) -> Response:
    return Response(
        orjson.dumps(privacy.export(g.db, _student(course_id, member_id)), option=orjson.OPT_INDENT_2),
        mimetype="application/json",
        headers={"Content-Disposition": f"attachment; filename=student-{member_id}.json"},
    )


@blueprint.route("/erase", methods=["GET", "POST"])
def erase(course_id: int, member_id: int) -> ResponseReturnValue:
    member = _student(course_id, member_id)
    if request.method != "POST":
        return render_template("account/erase.html", member=member)
    if request.form.get("student_id", "").strip() != member.student_id:
        return form_again(
            "account/erase.html", Refusal("That is not this student's id.", "student_id"), member=member
        )
    privacy.erase(g.db, member)
    notify("The student and all their work are erased.")
    return redirect(url_for("teach.students.index", course_id=course_id), 303)


def _student(course_id: int, member_id: int) -> Membership:
    access.course_for(course_id, Role.INSTRUCTOR)
    return people.member(g.db, course_id, member_id)
