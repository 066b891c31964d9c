"""What browsers are told to allow, and the refusal of forms that another site submits."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

from flask import Flask, Request, Response, current_app, g, request
from flask.sessions import SecureCookieSession, SecureCookieSessionInterface

from grader.errors import Forbidden
from grader.language import _
from grader.web import addresses
from grader.web.auth import browser

View = TypeVar("View", bound=Callable[..., Any])

_POLICY = "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'"
_READING = ("GET", "HEAD", "OPTIONS")


class _Cookies(SecureCookieSessionInterface):
    def open_session(self, app: Flask, request: Request) -> SecureCookieSession | None:
        if request.path.startswith(addresses.API):
            return None
        # Flask would set up its signer even for a request that has nothing to check.
        has_cookie = self.get_cookie_name(app) in request.cookies
        return super().open_session(app, request) if has_cookie else self.session_class()

    def get_cookie_secure(self, app: Flask) -> bool:
        return request.is_secure


def install(app: Flask) -> None:
    app.session_interface = _Cookies()
    app.before_request(_refuse_forgery)
    app.after_request(_add_headers)


def cross_site(view: View) -> View:
    """Let other sites post to this view. It must then rely on no cookie to tell who is asking."""
    vars(view)["cross_site"] = True
    return view


def frameable(view: View) -> View:
    """Let other sites show this view in a frame."""
    vars(view)["frameable"] = True
    return view


def allow_form_target(origin: str) -> None:
    """Let the forms of this one page be sent to, or redirected to, another origin."""
    g.form_target = origin


def may_be_framed() -> bool:
    return bool(addresses.framed_token()) or _marked("frameable")


def _marked(mark: str) -> bool:
    return hasattr(current_app.view_functions.get(request.endpoint or ""), mark)


def _refuse_forgery() -> None:
    """Browsers say where a request comes from, in headers that no page can set.

    That makes a form token needless, and so there is none that could expire during an exam, or be lost
    in a frame without cookies. The API and framed sign-ins use no cookie, and cannot be forged.
    """
    if request.method in _READING or addresses.is_api() or addresses.framed_token() or _marked("cross_site"):
        return
    if site := request.headers.get("Sec-Fetch-Site"):
        ours = site in ("same-origin", "none")
    elif origin := request.headers.get("Origin"):
        # Over plain HTTP, browsers send only this one.
        ours = origin in (f"{request.scheme}://{request.host}", addresses.base_url())
    else:
        ours = not browser.cookies()
    if not ours:
        raise Forbidden(_("This form was not sent from this site, so nothing was changed."))


def _add_headers(response: Response) -> Response:
    headers = response.headers
    headers.add("X-Content-Type-Options", "nosniff")
    if "Cache-Control" not in headers:
        # Marks and sign-in links must not stay behind on a shared computer.
        headers.add("Cache-Control", "no-store")
    if request.is_secure:
        headers.add("Strict-Transport-Security", "max-age=31536000")
    if response.mimetype == "application/json":
        return response
    policy = f"{_POLICY}; form-action 'self' {g.get('form_target', '')}".rstrip()
    if not may_be_framed():
        policy += "; frame-ancestors 'none'"
        headers.add("X-Frame-Options", "DENY")
    headers.setdefault("Content-Security-Policy", policy)
    # Addresses may hold a link's code. "no-referrer" would also blank the Origin of our own forms.
    headers.add("Referrer-Policy", "same-origin")
    return response
