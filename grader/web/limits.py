"""Limits on what a request may hold, and on how fast practice may be recorded."""

from __future__ import annotations

import re
from datetime import timedelta
from typing import Any

import orjson
from flask import Flask, Request, g, request
from flask.json.provider import DefaultJSONProvider
from werkzeug.exceptions import BadRequest, RequestEntityTooLarge

from grader.errors import Refusal
from grader.language import _
from grader.records import throttle
from grader.records.throttle import Limit
from grader.web import access, addresses
from grader.web.learners import current_learner

VISITOR_BYTES = 256 * 1024
STUDENT_BYTES = 2 * 1024 * 1024
UPLOAD_BYTES = 32 * 1024 * 1024
MOST_FIELDS = 50_000
# Decoding makes an object of each, which takes many times the memory of the request.
MOST_ESCAPES = 1_000_000
DEEPEST_JSON = 32

PRACTICE = Limit("practice by one person", 60, timedelta(minutes=1))
PRACTICE_FROM_ADDRESS = Limit("practice by visitors from one address", 3000, timedelta(minutes=10))

_JSON_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"', re.DOTALL)
_BRACKETS = bytes.maketrans(b"{}", b"[]"), bytes(set(range(256)) - set(b"[]{}"))
_ESCAPED_NUL = re.compile(rb"(?<!\\)(?:\\\\)*+\\u0000")
# PostgreSQL cannot store or compare text that holds it.
_NUL = _("The request holds a null character, which no text may contain.")


class Json(DefaultJSONProvider):
    # Parts are listed in the order in which they are worked.
    sort_keys = False
    ensure_ascii = False


class LimitedRequest(Request):
    def get_json(self, force: bool = False, silent: bool = False, cache: bool = True) -> Any:
        try:
            return _parsed(self.get_data()) if force or self.is_json else super().get_json(silent=silent)
        except (BadRequest, Refusal):
            if silent:
                return None
            raise


def install(app: Flask) -> None:
    app.request_class, app.json = LimitedRequest, Json(app)
    app.config.update(MAX_CONTENT_LENGTH=VISITOR_BYTES, MAX_FORM_MEMORY_SIZE=None, MAX_FORM_PARTS=MOST_FIELDS)
    app.before_request(_check_request)


def count_practice() -> None:
    """Refuse practice that comes faster than anyone can work. Call it before recording."""
    learner = current_learner(create=True)
    charges = {PRACTICE: f"{learner.person_id} {learner.visitor}"}
    if learner.visitor:
        charges[PRACTICE_FROM_ADDRESS] = addresses.sender()
    throttle.spend(g.db, charges, g.now)


def _check_request() -> None:
    if "\0" in request.path or b"%00" in request.query_string:
        raise Refusal(_NUL)
    if request.method == "GET":
        return
    length = request.content_length
    if length is None or length > VISITOR_BYTES:
        request.max_content_length = limit = _allowance()
        # A body sent in chunks would be cut off at the limit without a word, so one byte more is read.
        if length is None:
            request.max_content_length = limit + 1
            length = len(request.get_data())
        if length > limit:
            whose = "Unless you are signed in, a" if limit == VISITOR_BYTES else "A"
            raise RequestEntityTooLarge(f"{whose} request may hold at most {limit // 1024:,} kB.")
    if request.mimetype == "application/x-www-form-urlencoded":
        if request.get_data().count(b"&") >= MOST_FIELDS:
            raise RequestEntityTooLarge(f"A form may have at most {MOST_FIELDS:,} fields.")
        if request.get_data().count(b"%") > MOST_ESCAPES:
            raise RequestEntityTooLarge(f"A form may hold at most {MOST_ESCAPES:,} percent-encoded bytes.")
    if not request.is_json and any("\0" in name + value for name, value in request.form.items(multi=True)):
        raise Refusal(_NUL)


def _allowance() -> int:
    person = access.current_person()
    if person is None:
        return VISITOR_BYTES
    may_upload = not request.is_json and (person.is_administrator or person.is_staff)
    return UPLOAD_BYTES if may_upload else STUDENT_BYTES


def _parsed(body: bytes) -> Any:
    if len(body) > STUDENT_BYTES:
        raise RequestEntityTooLarge(f"JSON may hold at most {STUDENT_BYTES // 1024:,} kB.")
    try:
        value = orjson.loads(body.removeprefix(b"\xef\xbb\xbf") or b"{}")
    except orjson.JSONDecodeError as error:
        raise BadRequest(f"The body is not valid JSON: {error}.") from None
    if body.count(b"[") + body.count(b"{") > DEEPEST_JSON and _too_deep(body):
        raise Refusal(f"JSON may be nested at most {DEEPEST_JSON} levels deep.")
    if b"\\u0000" in body and _ESCAPED_NUL.search(body):
        raise Refusal(_NUL)
    return value


def _too_deep(body: bytes) -> bool:
    brackets = _JSON_STRING.sub(b"", body).translate(*_BRACKETS)
    for _level in range(DEEPEST_JSON):
        brackets = brackets.replace(b"[]", b"")
    return bool(brackets)
