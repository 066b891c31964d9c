"""The OpenID Connect exchange that proves who is launching."""

from __future__ import annotations

import hmac
import secrets
from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any, NamedTuple

import jwt
import sqlalchemy as sa
from sqlalchemy.orm import Session

from grader.errors import Forbidden, Refusal
from grader.language import _
from grader.lms.client import Client, origin, with_query
from grader.lms.lti import claims, keys
from grader.records.auth.secret import digest
from grader.records.database import transaction
from grader.records.lti.models import Login, Platform

LIFETIME = timedelta(minutes=10)
LEEWAY_SECONDS = 60
MAX_PARAMETER_LENGTH = 3000
KEYS_KEPT = timedelta(hours=1)
# A stream of forged launches must not become a stream of requests to the platform.
KEYS_REST = timedelta(seconds=30)

_PARAMETERS = ("iss", "client_id", "login_hint", "lti_message_hint", "lti_storage_target")
_MAX_KEY_SET_BYTES = 500_000


class BadLaunch(Forbidden):
    """The cause is in English, for whoever set the platform up."""

    def __init__(self, cause: object) -> None:
        super().__init__(
            _(
                "Go back to your course and open the activity again. If this page returns, show your "
                "instructor what it says: %(cause)s",
                cause=cause,
            )
        )


class Begun(NamedTuple):
    login: Login
    auth_url: str
    # Only the browser that began the launch has this, so nobody else can finish it.
    browser_secret: str


class KeySet(claims.Message):
    keys: list[dict[str, Any]]


def parameters(request: Mapping[str, str]) -> dict[str, str]:
    """Those of a login request's parameters that we use."""
    kept = {name: request[name] for name in _PARAMETERS if request.get(name)}
    if "iss" not in kept or "login_hint" not in kept:
        raise BadLaunch("The login request lacks iss or login_hint.")
    if any(len(value) > MAX_PARAMETER_LENGTH or not value.isprintable() for value in kept.values()):
        raise BadLaunch(f"A login parameter is not text of at most {MAX_PARAMETER_LENGTH:,} characters.")
    return kept


def begin(db: Session, given: dict[str, str], redirect_uri: str, now: datetime) -> Begun:
    platform, browser_secret = _platform(db, given["iss"], given.get("client_id")), secrets.token_urlsafe()
    login = Login(
        state=secrets.token_hex(16),
        nonce=secrets.token_hex(16),
        browser_digest=digest(browser_secret),
        platform=platform,
        parameters=given,
        expires_at=now + LIFETIME,
    )
    with transaction(db):
        db.add(login)
    query = {
        "scope": "openid",
        "response_type": "id_token",
        "response_mode": "form_post",
        "prompt": "none",
        "client_id": platform.client_id,
        "redirect_uri": redirect_uri,
        "state": login.state,
        "nonce": login.nonce,
        **{name: value for name, value in given.items() if name.endswith("_hint")},
    }
    return Begun(login, with_query(platform.auth_url, query), browser_secret)


def find(db: Session, state: str, now: datetime) -> Login:
    login = db.get(Login, state) if state.isalnum() else None
    if login is None or login.expires_at <= now:
        raise BadLaunch("The launch has been used already, has expired, or did not begin on this server.")
    return login


def finish(
    db: Session, client: Client, login: Login, browser_secret: str, token: str, site: str, now: datetime
) -> claims.Launch:
    """Spend the login, and give what the platform says once every check on it has passed."""
    platform = login.platform
    if not hmac.compare_digest(digest(browser_secret), login.browser_digest):
        raise BadLaunch("The launch began in another browser.")
    with transaction(db):
        spent = db.scalar(sa.delete(Login).where(Login.state == login.state).returning(Login.state))
    if spent is None:
        raise BadLaunch("The launch has been used already.")
    try:
        signed = _decode(db, client, platform, token, now)
        launch = claims.read(claims.Launch, signed, "The launch")
    except jwt.PyJWTError as error:
        raise BadLaunch(f"The launch's token is not valid: {error}.") from None
    except Refusal as refusal:
        raise BadLaunch(refusal.message) from None
    if signed["nonce"] != login.nonce:
        raise BadLaunch("The token belongs to another launch.")
    if signed.get("azp", platform.client_id) != platform.client_id:
        raise BadLaunch("The token was issued to another tool.")
    if platform.deployment_ids and launch.deployment_id not in platform.deployment_ids:
        raise BadLaunch(f"The deployment {launch.deployment_id} is not registered on this server.")
    if origin(launch.target) != origin(site):
        raise BadLaunch(f"The launch is addressed to {origin(launch.target)}, and this server is {site}.")
    if (launch.deep_linking if launch.wants_content else launch.link) is None:
        raise BadLaunch("The launch lacks its resource link or its deep linking settings.")
    return launch


def _platform(db: Session, issuer: str, client_id: str | None) -> Platform:
    query = sa.select(Platform).where(Platform.issuer == issuer)
    found = db.scalars(query.where(Platform.client_id == client_id) if client_id else query).all()
    if not found:
        named = f" and the client id {client_id[:200]}" if client_id else ""
        raise BadLaunch(f"No LMS with the issuer {issuer[:200]}{named} is registered on this server.")
    if len(found) > 1:
        raise BadLaunch("The login request needs a client_id, as its issuer is registered more than once.")
    return found[0]


def _decode(db: Session, client: Client, platform: Platform, token: str, now: datetime) -> dict[str, Any]:
    key = _key(db, client, platform, jwt.get_unverified_header(token).get("kid"), now)
    try:
        public_key = jwt.PyJWK(key, keys.ALGORITHM)
    except (TypeError, ValueError):
        raise Refusal("The key that the LMS publishes is malformed.") from None
    signed = jwt.decode(
        token,
        public_key,
        [keys.ALGORITHM],
        issuer=platform.issuer,
        audience=platform.client_id,
        # The library would read the machine's clock, and not the one that this request is handed.
        options={"verify_exp": False, "verify_iat": False, "verify_nbf": False, "require": ["nonce"]},
    )
    validity = claims.read(claims.Validity, signed, "The launch")
    if validity.exp < now.timestamp() - LEEWAY_SECONDS:
        raise Refusal("The token has expired, or the clocks of the LMS and this server differ.")
    if max(validity.iat, validity.nbf) > now.timestamp() + LEEWAY_SECONDS:
        raise Refusal("The token is dated in the future: the clocks of the LMS and this server differ.")
    return signed


def _key(db: Session, client: Client, platform: Platform, key_id: object, now: datetime) -> dict[str, Any]:
    def held() -> dict[str, Any] | None:
        return next((key for key in platform.jwks if key.get("kid") == key_id), None)

    stale = platform.jwks_fetched_at is None or platform.jwks_fetched_at + KEYS_KEPT < now
    resting = platform.jwks_missed_at is not None and now < platform.jwks_missed_at + KEYS_REST
    problem = "The token is signed with a key that the LMS does not publish."
    if (stale or not held()) and not resting:
        if held():
            # Other launches go on with the keys that we hold, so that a slow LMS keeps only this one waiting.
            with transaction(db):
                platform.jwks_fetched_at = now - KEYS_KEPT + KEYS_REST
        try:
            fetched = _fetch_keys(client, platform.jwks_url)
        except Refusal as failure:
            # A key that we hold still serves, so that an outage there does not stop an exam here.
            fetched, problem = None, f"The LMS's keys could not be fetched. {failure.message}"
        with transaction(db):
            if fetched is not None:
                platform.jwks, platform.jwks_fetched_at = fetched, now
            if fetched is None or not held():
                platform.jwks_missed_at = now
    if key := held():
        return key
    raise Refusal(problem)


def _fetch_keys(client: Client, url: str) -> list[dict[str, Any]]:
    reply = client.request("GET", url, {"Accept": "application/json"}, limit=_MAX_KEY_SET_BYTES)
    if not reply.ok:
        raise Refusal(f"It answered {reply.status}.")
    return [key for key in claims.read(KeySet, reply.body, "The key set").keys if key.get("kty") == "RSA"]
