"""The pages for a course's staff. They are in English only."""

from __future__ import annotations

from collections.abc import Iterable
from urllib.parse import urlencode, urlsplit

from flask import Blueprint, g, request

from grader.language import SOURCE_LANGUAGE
from grader.sets import is_public
from grader.web import addresses
from grader.web.pages.teach import (
    attempts,
    builder,
    courses,
    editors,
    extensions,
    gradebook,
    insights,
    jobs,
    library,
    lms,
    lti,
    papers,
    privacy,
    questions,
    roster,
    sets,
    staff,
    students,
    terms,
    webhooks,
)

blueprint = Blueprint("teach", __name__, url_prefix="/teach")
for topic in (
    courses,
    students,
    roster,
    staff,
    builder,
    questions,
    library,
    sets,
    papers,
    gradebook,
    attempts,
    extensions,
    insights,
    jobs,
    lms,
    lti,
    webhooks,
    terms,
    privacy,
):
    blueprint.register_blueprint(topic.blueprint)
blueprint.add_app_template_global(editors.setting_text)
blueprint.add_app_template_global(is_public)


@blueprint.before_request
def use_english() -> None:
    """Otherwise the titles and dates on an English page would follow the browser."""
    g.language = SOURCE_LANGUAGE


@blueprint.app_template_filter()
def points(value: float) -> str:
    return f"{round(value, 2) + 0:,.10g}"


@blueprint.app_template_filter()
def counted(count: float, noun: str, plural: str | None = None) -> str:
    return f"{points(count)} {noun if count == 1 else plural or noun + 's'}"


@blueprint.app_template_filter()
def as_options(values: Iterable[str]) -> list[tuple[str, str]]:
    return [(value, value.replace("_", " ")) for value in values]


@blueprint.app_template_global()
def links_are_local() -> bool:
    return urlsplit(addresses.base_url()).hostname in ("localhost", "127.0.0.1", "::1")


@blueprint.app_template_global()
def url_of_page(number: int) -> str:
    return "?" + urlencode(request.args.to_dict() | {"page": number})
