"""The actions of a course's LMS tab on its LTI link: the roster, roles, activities and grades."""

from __future__ import annotations

from flask import Blueprint, g, redirect, request, url_for
from flask.typing import ResponseReturnValue

from grader.errors import Conflict
from grader.lms.lti import activities, members
from grader.records.courses.models import Role
from grader.web import integrations
from grader.web.auth import access
from grader.web.middleware.failures import refusal_shown
from grader.web.pages.teach import lms
from grader.web.pages.teach.replies import confirm, done

blueprint = Blueprint("lti", __name__, url_prefix="/courses/<int:course_id>/lms")
blueprint.before_request(lms.load_course)


@blueprint.post("/roster")
def sync_roster(course_id: int) -> ResponseReturnValue:
    with refusal_shown():
        synced = members.sync(g.db, integrations.client(), activities.context_of(g.db, course_id), g.now)
        message = f"Added {synced.added:,}, updated {synced.updated:,} and withdrew {synced.withdrawn:,}."
        if names := ", ".join(synced.unlisted_staff[:5]):
            message += f" The LMS does not list {names}. They stay until you remove them under Staff."
        return lms.back(message)
    return lms.show(course_id)


@blueprint.post("/roles/<int:member_id>")
def pin_role(course_id: int, member_id: int) -> ResponseReturnValue:
    context, role = activities.context_of(g.db, course_id), request.form.get("role", type=Role)
    try:
        member = members.pin_role(g.db, context, member_id, role, g.now)
    except Conflict as refusal:
        return lms.back(str(refusal.message), kind="error")
    message = f"{member.name}'s role " + (f"is pinned as {role}." if role else "follows the LMS again.")
    if member.person_id == access.signed_in_person().id and member.role != Role.INSTRUCTOR:
        return done(message, "courses.index")
    return lms.back(message)


@blueprint.post("/grades")
def send_grades(course_id: int) -> ResponseReturnValue:
    context = activities.context_of(g.db, course_id)
    activities.send_grades(g.db, context, g.now)
    return lms.back("Any grade that the LMS lacks is on its way.", context.endpoint_id)


@blueprint.post("/columns")
def add_column(course_id: int) -> ResponseReturnValue:
    activities.add_column(g.db, activities.context_of(g.db, course_id), _chosen_set(), g.now)
    return lms.back("The column will appear in the LMS with its first grade.")


@blueprint.route("/activities/<int:activity_id>", methods=["GET", "POST"])
def assign_activity(course_id: int, activity_id: int) -> ResponseReturnValue:
    activity = activities.find(g.db, course_id, activity_id)
    if not _chosen_set():
        return lms.back("Choose a problem set.", kind="error")
    chosen = activities.set_in(g.db, course_id, _chosen_set())
    old = activities.old_grades(g.db, activity, chosen.id)
    if request.method == "GET":
        return confirm(
            f"Have “{activity.title}” open “{chosen.title}”?",
            f"Grades from another set that its column in the LMS holds: {len(old):,}. A student's grade in "
            "the new set replaces theirs. You can then clear the rest, or keep them.",
            "Change the set",
            url_for("teach.lms.show", course_id=course_id),
        )
    if old and chosen is not activity.problem_set and "problem_set_id" not in request.args:
        return redirect(
            url_for(
                ".assign_activity", course_id=course_id, activity_id=activity_id, problem_set_id=chosen.id
            ),
            303,
        )
    activities.assign(g.db, activity, chosen.id, g.now)
    return lms.back("The activity now opens that problem set.")


@blueprint.post("/activities/<int:activity_id>/old-grades")
def clear_or_keep_old_grades(course_id: int, activity_id: int) -> ResponseReturnValue:
    clear = "clear" in request.form
    count = activities.clear_or_keep_old_grades(
        g.db, activities.find(g.db, course_id, activity_id), clear, g.now
    )
    return lms.back(f"Old grades that the LMS {'will clear' if clear else 'keeps'}: {count:,}.")


@blueprint.post("/activities/<int:activity_id>/forget")
def forget_activity(course_id: int, activity_id: int) -> ResponseReturnValue:
    activities.forget(g.db, activities.find(g.db, course_id, activity_id))
    return lms.back("Grades are no longer sent to that activity.")


def _chosen_set() -> int:
    return request.values.get("problem_set_id", 0, type=int)
