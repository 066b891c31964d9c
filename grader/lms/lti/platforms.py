"""Registering an LMS, by typing in its addresses or by letting it register itself."""

from __future__ import annotations

import secrets
from datetime import datetime, timedelta
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import orjson
from pydantic import BaseModel, ConfigDict, Field
from sqlalchemy import delete, select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from grader.errors import Conflict, Forbidden, NotFound, Refusal
from grader.lms.client import Client, parse_address
from grader.lms.lti import claims
from grader.lms.lti.services import Rejected
from grader.records.models.lti import Context, Invitation, Platform
from grader.records.models.webhooks import Endpoint
from grader.records.names import one_line
from grader.records.secret import digest

INVITATION_LIFETIME = timedelta(days=7)

_NAME = "MLP Grader"
_DESCRIPTION = "Problem sets on how neural networks compute, marked automatically."
_SCOPES = (claims.SCORE_SCOPE, claims.COLUMN_SCOPE, claims.ROSTER_SCOPE)
_CUSTOM = {claims.TIME_ZONE: "$Person.address.timezone"}
_TOOL = "https://purl.imsglobal.org/spec/lti-tool-configuration"
_CANVAS_PICKERS = ("assignment_selection", "link_selection")


class Tool(NamedTuple):
    """Our addresses, as an LMS needs them."""

    login_url: str
    launch_url: str
    jwks_url: str


class Details(BaseModel):
    """The platform's side of a registration."""

    model_config = ConfigDict(extra="forbid", from_attributes=True, str_strip_whitespace=True)

    name: str
    issuer: str
    client_id: str
    auth_url: str
    token_url: str
    jwks_url: str
    deployment_ids: list[str] = Field(default=[], description="The deployments that may launch. Empty: any.")
    token_audience: str = Field(
        default="", description="For an LMS that wants something other than `token_url`."
    )


class _Configuration(claims.Message):
    issuer: str
    authorization_endpoint: str
    token_endpoint: str
    jwks_uri: str
    registration_endpoint: str
    product: claims.Product = Field(
        claims.Product(), validation_alias="https://purl.imsglobal.org/spec/lti-platform-configuration"
    )


class _Deployment(claims.Message):
    deployment_id: str | None = None


class _Registered(claims.Message):
    client_id: str
    tool: _Deployment = Field(_Deployment(), validation_alias=_TOOL)


def registered(db: Session) -> list[Platform]:
    return list(db.scalars(select(Platform).order_by(Platform.id)))


def find(db: Session, platform_id: int) -> Platform:
    if platform := db.get(Platform, platform_id):
        return platform
    raise NotFound("No LMS is registered under that number.")


def add(db: Session, client: Client, details: Details) -> Platform:
    platform = Platform(**_checked(client, details))
    db.add(platform)
    _commit(db)
    return platform


def edit(db: Session, client: Client, platform: Platform, details: Details) -> None:
    columns = _checked(client, details)
    if columns["issuer"] != platform.issuer:
        raise Refusal("The issuer cannot change, since people are known by it. Register anew.", "issuer")
    for column, value in columns.items():
        setattr(platform, column, value)
    platform.jwks, platform.jwks_missed_at = [], None
    _commit(db)


def remove(db: Session, platform: Platform) -> None:
    """Its courses stay, with their work, but can no longer be launched or send grades."""
    gradebooks = select(Context.endpoint_id).where(Context.platform_id == platform.id)
    db.execute(delete(Endpoint).where(Endpoint.id.in_(gradebooks)))
    db.delete(platform)
    db.commit()


def invite(db: Session, now: datetime) -> str:
    """Whoever registers decides who may launch, so it takes our administrator's invitation."""
    token = secrets.token_urlsafe(24)
    db.add(Invitation(digest=digest(token), expires_at=now + INVITATION_LIFETIME))
    db.commit()
    return token


def register(
    db: Session,
    client: Client,
    invitation: str,
    configuration_url: str,
    token: str,
    tool: Tool,
    now: datetime,
) -> Platform:
    """LTI Dynamic Registration. The invitation is spent only if it succeeds."""
    live = (Invitation.digest == digest(invitation), Invitation.expires_at > now)
    unusable = Forbidden("This address has been used or has expired. Ask for a new one under LMS set-up.")
    if db.scalar(select(Invitation).where(*live)) is None:
        raise unusable
    if not configuration_url:
        raise Refusal("This address is not for opening by hand. Paste it into the LMS's registration form.")
    if not (token.isascii() and token.isprintable()):
        raise Refusal("The LMS's registration_token is not plain text.")
    db.commit()

    def ask(url: str, what: str, body: dict[str, Any] | None = None) -> bytes:
        client.check(url, encrypted=True)
        headers = {"Accept": "application/json", "Content-Type": "application/json"}
        headers |= {"Authorization": f"Bearer {token}"} if token else {}
        reply = client.request("POST" if body else "GET", url, headers, orjson.dumps(body) if body else None)
        if not reply.ok:
            raise Rejected(what, reply)
        return reply.body

    offered = claims.read(_Configuration, ask(configuration_url, "its configuration"), "Its configuration")
    family = offered.product.product_family_code
    answer = ask(offered.registration_endpoint, "a registration", _registration(tool, family == "canvas"))
    granted = claims.read(_Registered, answer, "The LMS's registration")
    host = parse_address(configuration_url).host
    # Canvas adds a deployment for each account or course that installs the tool, all under one client id.
    deployment = None if family == "canvas" else granted.tool.deployment_id
    details = Details(
        name=f"{family.title() or 'LMS'} at {host}"[:100],
        issuer=offered.issuer,
        client_id=granted.client_id,
        auth_url=offered.authorization_endpoint,
        token_url=offered.token_endpoint,
        jwks_url=offered.jwks_uri,
        deployment_ids=[deployment] if deployment else [],
    )
    platform = Platform(**_checked(client, details))
    if db.scalar(delete(Invitation).where(*live).returning(Invitation.digest)) is None:
        raise unusable
    db.add(platform)
    _commit(db)
    return platform


def canvas_key(tool: Tool) -> dict[str, Any]:
    """The JSON from which Canvas makes a developer key, where it cannot register by itself."""
    placements = [
        *({"placement": name, "message_type": claims.DEEP_LINKING_REQUEST} for name in _CANVAS_PICKERS),
        {
            "placement": "course_navigation",
            "message_type": claims.RESOURCE_LINK_REQUEST,
            "default": "disabled",
        },
    ]
    extension = {
        "platform": "canvas.instructure.com",
        "domain": urlsplit(tool.launch_url).netloc,
        "privacy_level": "public",
        "settings": {"text": _NAME, "placements": placements},
    }
    return {
        "title": _NAME,
        "description": _DESCRIPTION,
        "oidc_initiation_url": tool.login_url,
        "target_link_uri": tool.launch_url,
        "public_jwk_url": tool.jwks_url,
        "scopes": _SCOPES,
        "custom_fields": _CUSTOM,
        "extensions": [extension],
    }


def _registration(tool: Tool, canvas: bool) -> dict[str, Any]:
    common = {"target_link_uri": tool.launch_url, "label": _NAME}
    messages: list[dict[str, Any]] = [{"type": claims.DEEP_LINKING_REQUEST, **common}]
    if canvas:
        messages[0]["placements"] = _CANVAS_PICKERS
        # Otherwise it would appear in the menu of every course of the school.
        hidden = {"https://canvas.instructure.com/lti/course_navigation/default_enabled": False}
        menu = {"type": claims.RESOURCE_LINK_REQUEST, "placements": ["course_navigation"]}
        messages.append(menu | common | hidden)
    return {
        "application_type": "web",
        "grant_types": ["client_credentials", "implicit"],
        "response_types": ["id_token"],
        "token_endpoint_auth_method": "private_key_jwt",
        "client_name": _NAME,
        "initiate_login_uri": tool.login_url,
        "redirect_uris": [tool.launch_url],
        "jwks_uri": tool.jwks_url,
        "scope": " ".join(_SCOPES),
        _TOOL: {
            "domain": urlsplit(tool.launch_url).netloc,
            "description": _DESCRIPTION,
            "target_link_uri": tool.launch_url,
            "custom_parameters": _CUSTOM,
            "claims": ["iss", "sub", "name", "given_name", "family_name", "email"],
            "messages": messages,
            "https://canvas.instructure.com/lti/privacy_level": "public",
        },
    }


def _checked(client: Client, details: Details) -> dict[str, Any]:
    columns = details.model_dump()
    for field in ("name", "issuer", "client_id", "token_audience"):
        columns[field] = one_line(columns[field], field, required=field != "token_audience")
    columns["deployment_ids"] = [one_line(one, "deployment_ids") for one in details.deployment_ids]
    # Only browsers go there, so it need not be within this server's reach.
    parse_address(details.auth_url, "auth_url")
    for field in ("token_url", "jwks_url"):
        client.check(columns[field], field, encrypted=True)
    return columns


def _commit(db: Session) -> None:
    try:
        db.commit()
    except IntegrityError:
        db.rollback()
        raise Conflict("An LMS with this issuer and client id is registered already.", "client_id") from None
