"""The actions of a course's LMS tab on its webhooks, outgoing and incoming."""

from __future__ import annotations

from flask import Blueprint, g, request, url_for
from flask.typing import ResponseReturnValue

from grader.lms.webhooks import enrolments, outgoing
from grader.records.outbox.models import State
from grader.web import integrations
from grader.web.middleware.failures import refusal_shown
from grader.web.pages.teach import lms
from grader.web.pages.teach.replies import confirm

blueprint = Blueprint("webhooks", __name__, url_prefix="/courses/<int:course_id>/lms")
blueprint.before_request(lms.load_course)


@blueprint.post("/webhooks")
def add_webhook(course_id: int) -> ResponseReturnValue:
    url, events = request.form.get("url", ""), request.form.getlist("events")
    with refusal_shown():
        webhook = outgoing.add(g.db, integrations.client(), g.course, url, events, g.now)
        return lms.back(
            "The webhook is added. Give its secret to the receiver, then send a test.", webhook.id
        )
    return lms.show(course_id)


@blueprint.post("/webhooks/<int:webhook_id>")
def edit_webhook(course_id: int, webhook_id: int) -> ResponseReturnValue:
    webhook, form = outgoing.find(g.db, course_id, webhook_id), request.form
    with refusal_shown():
        outgoing.edit(
            g.db,
            integrations.client(),
            webhook,
            form.get("url", ""),
            form.getlist("events"),
            "enabled" in form,
        )
        return lms.back("The webhook is saved.", webhook_id)
    return lms.endpoint(course_id, webhook_id)


@blueprint.post("/webhooks/<int:webhook_id>/test")
def test_webhook(course_id: int, webhook_id: int) -> ResponseReturnValue:
    sent = outgoing.send_test(g.db, integrations.client(), outgoing.find(g.db, course_id, webhook_id), g.now)
    if sent.state == State.DELIVERED:
        return lms.back("The test was delivered.", webhook_id)
    return lms.back("The test failed. The reply is under Deliveries.", webhook_id, "error")


@blueprint.post("/webhooks/<int:webhook_id>/secret")
def rotate_secret(course_id: int, webhook_id: int) -> ResponseReturnValue:
    outgoing.rotate_secret(g.db, outgoing.find(g.db, course_id, webhook_id), g.now)
    return lms.back("There is a new secret. The old one also signs for the next 24 hours.", webhook_id)


@blueprint.route("/webhooks/<int:webhook_id>/remove", methods=["GET", "POST"])
def remove_webhook(course_id: int, webhook_id: int) -> ResponseReturnValue:
    webhook = outgoing.find(g.db, course_id, webhook_id)
    if request.method == "POST":
        outgoing.remove(g.db, webhook)
        return lms.back("The webhook is removed.")
    return confirm(
        "Remove this webhook?",
        "Its secret, its log and any events that have not reached it will be gone for good.",
        "Remove the webhook",
        url_for("teach.lms.endpoint", course_id=course_id, endpoint_id=webhook_id),
    )


@blueprint.post("/enrolment-hook")
def open_enrolment_hook(course_id: int) -> ResponseReturnValue:
    enrolments.open_hook(g.db, g.course)
    return lms.back("Your site can enrol students with the new secret below. No earlier one works.")


@blueprint.post("/enrolment-hook/close")
def close_enrolment_hook(course_id: int) -> ResponseReturnValue:
    enrolments.close_hook(g.db, g.course)
    return lms.back("Your site can no longer enrol students.")
