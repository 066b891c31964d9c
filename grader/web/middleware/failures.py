"""The one place where errors become responses: JSON for programs, a page for people."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from apiflask import HTTPError
from flask import Flask, current_app, g, jsonify, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException, MethodNotAllowed, Unauthorized

from grader.errors import Conflict, Forbidden, NotFound, OutOfOrder, Refusal
from grader.language import Text, _, verbatim
from grader.records.auth.throttle import TooOften
from grader.records.database import UNAVAILABLE, reason_for
from grader.records.reasons import NO_SUCH_PAGE
from grader.web import addresses
from grader.web.auth import form_replay
from grader.web.middleware.localisation import page_language

_STATUSES = ((NotFound, 404), (Forbidden, 403), (Conflict, 409), (TooOften, 429), (OutOfOrder, 500))


def install(app: Flask) -> None:
    app.register_error_handler(Refusal, _refused)
    app.register_error_handler(HTTPError, _invalid)
    app.register_error_handler(Unauthorized, _not_signed_in)
    app.register_error_handler(HTTPException, _http_error)
    app.register_error_handler(Exception, _fault)
    for error in UNAVAILABLE:
        app.register_error_handler(error, _unavailable)


def status_of(refusal: Refusal) -> int:
    return next((status for kind, status in _STATUSES if isinstance(refusal, kind)), 422)


@contextmanager
def refusal_shown() -> Iterator[None]:
    """Go on after a refusal, so that `form_page` shows the form again with the reason."""
    try:
        yield
    except Refusal as refusal:
        g.refusal = refusal


def form_page(template: str, /, **context: Any) -> ResponseReturnValue:
    refusal = g.get("refusal")
    return render_template(template, refusal=refusal, **context), status_of(refusal) if refusal else 200


def _wants_json() -> bool:
    return addresses.is_api() or request.is_json or request.accept_mimetypes.best == "application/json"


def _reply(
    status: int, message: Text, headers: dict[str, str] | None = None, **more: Any
) -> ResponseReturnValue:
    # After a read that failed, PostgreSQL would refuse the queries of the page that says so.
    if "db" in g:
        with suppress(*UNAVAILABLE):
            g.db.rollback()
    if _wants_json():
        return jsonify(message=message.in_language(page_language()), **more), status, headers or {}
    # These say nothing against the form itself, so it is worth sending again.
    if status in (401, 429, 500, 503) and (form := form_replay.this_form()):
        page = render_template("account/resend.html", kept=form, message=message, final=status == 401)
        return page, status, headers or {}
    return render_template("error.html", status=status, message=message), status, headers or {}


def _refused(refusal: Refusal) -> ResponseReturnValue:
    headers = {"Retry-After": str(refusal.seconds)} if isinstance(refusal, TooOften) else {}
    return _reply(status_of(refusal), refusal.message, headers, field=refusal.field)


def _invalid(error: HTTPError) -> ResponseReturnValue:
    """A body or query that its schema refuses. `detail` maps a location to its fields' faults."""
    detail = error.detail if isinstance(error.detail, dict) else {}
    faults = [(field, said[0]) for fields in detail.values() for field, said in fields.items()]
    message = "; ".join(f"{field}: {fault}" for field, fault in faults[:5]) or error.message
    return _reply(error.status_code, verbatim(message), field=faults[0][0] if faults else None)


def _not_signed_in(error: Unauthorized) -> ResponseReturnValue:
    if addresses.is_api():
        message = verbatim("Send a valid API token, as Authorization: Bearer TOKEN.")
        return _reply(401, message, {"WWW-Authenticate": "Bearer"})
    if addresses.framed_token():
        message = _("You are signed out. Open this again from your course's own site.")
        if request.method != "GET" or _wants_json():
            return _reply(401, message)
        unframed = form_replay.this_address().removeprefix(request.script_root)
        page = render_template(
            "lti/signed_out.html", message=message, unframed=addresses.local_path(unframed)
        )
        return page, 401
    if _wants_json():
        return _reply(401, _("You are signed out. Sign in again to go on."))
    if form := form_replay.this_form():
        return render_template("account/sign_in.html", kept=form, next=form.address, not_open=True), 401
    wanted = form_replay.this_address() if request.method == "GET" else None
    if g.get("person"):
        return render_template("account/sign_in.html", next=wanted, not_open=True), 401
    return redirect(url_for("account.sign_in", next=wanted))


def _http_error(error: HTTPException) -> ResponseReturnValue:
    if error.code == 404:
        return _reply(404, NO_SUCH_PAGE)
    headers = {"Allow": ", ".join(error.valid_methods or ())} if isinstance(error, MethodNotAllowed) else {}
    return _reply(error.code or 500, verbatim(error.description), headers)


def _unavailable(error: Exception) -> ResponseReturnValue:
    current_app.logger.error("The database is unavailable: %s", reason_for(error))
    g.person = g.sign_in = None
    message = _("The database cannot be reached, so nothing was saved. Please try again in a moment.")
    return _reply(503, message, {"Retry-After": "5"})


def _fault(error: Exception) -> ResponseReturnValue:
    if current_app.testing:
        raise error
    current_app.logger.exception("%s failed", request.endpoint)
    return _reply(500, _("Something went wrong on our side. Please try again."))
