"""A course's LMS tab, and what has been delivered to each of its endpoints."""

from __future__ import annotations

from typing import Literal

from flask import Blueprint, g, redirect, request, url_for
from flask.typing import ResponseReturnValue

from grader.lms import deliveries
from grader.lms.lti import activities, members
from grader.lms.webhooks import enrolments, outgoing
from grader.records.assignments import problem_sets
from grader.records.courses.models import Role
from grader.records.database.base import MAX_ID
from grader.records.outbox.models import Endpoint, State
from grader.web.auth import access
from grader.web.middleware.failures import form_page
from grader.web.middleware.localisation import notify

blueprint = Blueprint("lms", __name__, url_prefix="/courses/<int:course_id>/lms")


@blueprint.before_request
def load_course() -> None:
    assert request.view_args
    g.course = access.course_for(request.view_args["course_id"], Role.INSTRUCTOR)


@blueprint.get("")
def show(course_id: int) -> ResponseReturnValue:
    listed = activities.in_course(g.db, course_id)
    return form_page(
        "lms/show.html",
        course=g.course,
        troubles=deliveries.troubles(g.db, course_id),
        context=activities.linked(g.db, course_id),
        activities=listed,
        copies={each.id: activities.unpublished_copy(g.db, each) for each in listed},
        old_grades={each.id: len(activities.old_grades(g.db, each)) for each in listed},
        staff=members.with_chosen_roles(g.db, course_id),
        problem_sets=problem_sets.in_course(g.db, course_id),
        webhooks=outgoing.in_course(g.db, course_id),
        event_types=outgoing.EVENT_TYPES,
        hook=enrolments.hook_of(g.db, course_id),
    )


@blueprint.get("/endpoints/<int:endpoint_id>")
def endpoint(course_id: int, endpoint_id: int) -> ResponseReturnValue:
    found, state = deliveries.endpoint(g.db, course_id, endpoint_id), request.args.get("state", type=State)
    before = min(max(request.args.get("before", 0, type=int), 0), MAX_ID)
    return form_page(
        "lms/endpoint.html",
        course=g.course,
        endpoint=found,
        event_types=outgoing.EVENT_TYPES,
        state=state,
        page=deliveries.page(g.db, found, state, before),
        failed=deliveries.count_failed(g.db, found),
        body=outgoing.body,
    )


@blueprint.post("/endpoints/<int:endpoint_id>/resend")
def resend_failed(course_id: int, endpoint_id: int) -> ResponseReturnValue:
    found = deliveries.endpoint(g.db, course_id, endpoint_id)
    return _queued(deliveries.resend_failed(g.db, found, g.now), found)


@blueprint.post("/endpoints/<int:endpoint_id>/dismiss")
def dismiss_failed(course_id: int, endpoint_id: int) -> ResponseReturnValue:
    if count := deliveries.dismiss_failed(g.db, deliveries.endpoint(g.db, course_id, endpoint_id)):
        return back(f"{_deliveries(count)} will not be tried again.", endpoint_id)
    return back("Nothing has failed, so there is nothing to dismiss.", endpoint_id)


@blueprint.post("/deliveries/<int:delivery_id>/resend")
def resend(course_id: int, delivery_id: int) -> ResponseReturnValue:
    delivery = deliveries.find(g.db, course_id, delivery_id)
    found = deliveries.endpoint(g.db, course_id, delivery.endpoint_id)
    return _queued(deliveries.resend(g.db, delivery, g.now), found)


def _queued(count: int, found: Endpoint) -> ResponseReturnValue:
    g.db.refresh(found)
    if not count:
        return back("Nothing has failed, so there is nothing to resend.", found.id)
    waiting = "" if found.enabled else " Nothing is sent until you turn the webhook on."
    return back(f"{_deliveries(count)} will be tried again.{waiting}", found.id)


def _deliveries(count: int) -> str:
    return "1 delivery" if count == 1 else f"{count:,} deliveries"


def back(
    message: str, endpoint_id: int | None = None, kind: Literal["success", "error"] = "success"
) -> ResponseReturnValue:
    """Return to the tab, or to an endpoint's page, with a message."""
    notify(message, kind)
    view = "teach.lms.endpoint" if endpoint_id else "teach.lms.show"
    return redirect(url_for(view, course_id=g.course.id, endpoint_id=endpoint_id), 303)
