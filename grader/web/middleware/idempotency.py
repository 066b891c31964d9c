"""Makes every form safe to send twice: the second request does nothing, and gets the first one's reply.

Each page puts a random token into its forms. Two requests are the same if they have the same token,
address and content, so a form that is corrected and sent again is a new one.
"""

from __future__ import annotations

import hashlib
import re
import secrets
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import timedelta
from typing import Any, TypeVar

import orjson
import sqlalchemy as sa
from flask import Flask, Response, current_app, g, render_template, request, request_finished
from flask.typing import ResponseReturnValue
from jinja2.ext import Extension
from werkzeug.http import parse_cookie

from grader.errors import Conflict
from grader.language import _
from grader.records.auth.throttle import TooOften
from grader.records.database import UNAVAILABLE
from grader.records.forms import sent_forms
from grader.web import addresses
from grader.web.auth import access, form_replay
from grader.web.auth.browser import COOKIE

View = TypeVar("View", bound=Callable[..., Any])

# How long after the first request a second one still waits for its reply.
PATIENCE = timedelta(seconds=25)
_POLL_SECONDS = 0.05
_FORM_TAG = re.compile(r"<form\b(?:\{\{.*?\}\}|\{%.*?%\}|[^>])*>")
_TOKEN_INPUT = f'<input type="hidden" name="{form_replay.TOKEN}" value="{{{{ form_token() }}}}">'
_KEPT_HEADERS = {"Location", "Set-Cookie", "Content-Type", "Content-Encoding", "Content-Security-Policy"}


class FormTokens(Extension):
    """Adds the token to each form that is posted, when its template is compiled."""

    def preprocess(self, source: str, name: str | None, filename: str | None = None) -> str:
        return _FORM_TAG.sub(lambda tag: tag[0] + (_TOKEN_INPUT if 'method="post"' in tag[0] else ""), source)


def install(app: Flask) -> None:
    app.jinja_env.add_extension(FormTokens)
    app.jinja_env.globals["form_token"] = _page_token
    app.before_request(_claim_or_repeat)
    # Later than any after_request function, so that the reply has its session cookie.
    request_finished.connect(_keep_reply, app)


def idempotent(view: View) -> View:
    """Spare a view the cost of all this, because it is safe to repeat by itself."""
    vars(view)["idempotent"] = True
    return view


def _page_token() -> str:
    return str(g.get("form_token") or g.setdefault("form_token", secrets.token_urlsafe(16)))


def _claim_or_repeat() -> ResponseReturnValue | None:
    view = current_app.view_functions.get(request.endpoint or "")
    if request.method != "POST" or addresses.is_api() or view is None or hasattr(view, "idempotent"):
        return None
    if not (token := request.form.get(form_replay.TOKEN)):
        return None
    key, began = sent_forms.key_of(token, _content_digest()), time.monotonic()
    while True:
        earlier = sent_forms.find(g.db, key)
        if earlier is None:
            try:
                if sent_forms.claim(g.db, key, _sender(), g.now):
                    break
            except TooOften:
                # A flood from a shared address must neither fill the table nor lock a class out.
                return None
        elif earlier.reply:
            return _repeated(earlier.reply)
        elif time.monotonic() - began < (PATIENCE - abs(g.now - earlier.sent_at)).total_seconds():
            time.sleep(_POLL_SECONDS)
        else:
            message = _("This form was sent before, and may have been carried out. Check that first.")
            return render_template("account/resend.html", kept=form_replay.this_form(), message=message), 409
    g.form_key = key
    sa.event.listen(g.db, "after_commit", lambda _db: g.setdefault("form_committed", True))
    return None


def _keep_reply(app: Flask, response: Response) -> None:
    if (key := g.pop("form_key", None)) is None:
        return
    # The work is done and its reply is good, even if the database has just gone.
    with suppress(*UNAVAILABLE):
        g.db.rollback()
        # A refusal, a preview or a download is simply made again.
        if response.status_code >= 400 or "form_committed" not in g or not response.is_sequence:
            sent_forms.release(g.db, key)
            return
        headers = [(name, value) for name, value in response.headers if name in _KEPT_HEADERS]
        cookies = dict(request.cookies)
        for cookie in response.headers.getlist("Set-Cookie"):
            cookies |= parse_cookie(cookie.partition(";")[0])
        # The second request may leave the browser before or after the first reply has come.
        sign_ins = [_sign_ins(request.cookies), _sign_ins(cookies)]
        head = orjson.dumps([response.status_code, headers, sign_ins])
        sent_forms.keep_reply(g.db, key, head + b"\n" + response.get_data())


def _repeated(reply: bytes) -> Response:
    head, _newline, body = reply.partition(b"\n")
    status, headers, sign_ins = orjson.loads(head)
    # Whoever uses this computer next must not get a secret by going back and sending the form again.
    if not any(set(needed) <= set(_sign_ins(request.cookies)) for needed in sign_ins):
        raise Conflict(_("This form has already been sent, so nothing more was done."))
    return Response(body, status, [(name, value) for name, value in headers])


def _content_digest() -> bytes:
    digest = hashlib.sha256(ascii((request.script_root, request.full_path, [*request.form.lists()])).encode())
    for _name, upload in request.files.items(multi=True):
        digest.update(hashlib.file_digest(upload.stream, "sha256").digest())  # type: ignore[call-overload]
        upload.seek(0)
    return digest.digest()


def _sign_ins(cookies: Mapping[str, str]) -> list[str]:
    return [token for name, token in cookies.items() if token and name.startswith(COOKIE)]


def _sender() -> str:
    person = access.current_person()
    return f"person {person.id}" if person else addresses.sender()
