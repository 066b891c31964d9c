"""An instructor's library: their own questions, to reuse in any set, and to download or upload."""

from __future__ import annotations

import json

from flask import Blueprint, g, request, url_for
from flask.typing import ResponseReturnValue

from grader import figures
from grader.engine import Variant
from grader.errors import Conflict, Forbidden, Refusal
from grader.records.courses.models import Role
from grader.records.library import figures as stored_figures
from grader.records.library import questions
from grader.records.library.models import LibraryQuestion
from grader.sets import Source
from grader.sets.question_files import examples, question_to_toml, questions_from_toml
from grader.web import downloads
from grader.web.auth import access
from grader.web.middleware.failures import refusal_shown
from grader.web.middleware.localisation import plain
from grader.web.pages.teach.editors import editor_of, new_editor
from grader.web.pages.teach.editors.editing import respond
from grader.web.pages.teach.replies import confirm, done, page
from grader.web.pages.teach.uploads import uploaded

blueprint = Blueprint("library", __name__, url_prefix="/library")
blueprint.add_app_template_global(examples, "example_questions")


@blueprint.route("", methods=["GET", "POST"])
def index() -> ResponseReturnValue:
    person_id = _owner()
    if request.method == "POST":
        with refusal_shown():
            added, count = _upload(person_id)
            there = f" {count - added} of the file's {count} were there already." * (added < count)
            return done(f"Added {added} question{'s' * (added != 1)}.{there}", "library.index")
    return page("library", questions=questions.listed(g.db, person_id))


@blueprint.route("/new/<any(formulas, network, choice, number):kind>", methods=["GET", "POST"])
def add(kind: str) -> ResponseReturnValue:
    person_id = _owner()

    def save(source: Source, _variant: Variant) -> ResponseReturnValue:
        questions.add(g.db, person_id, [source], g.now)
        return done("The question is in your library.", "library.index")

    return respond(new_editor(kind, request.args.get("template", ""), request.args.get("example", "")), save)


@blueprint.route("/<int:entry_id>", methods=["GET", "POST"])
def edit(entry_id: int) -> ResponseReturnValue:
    question = questions.find(g.db, _owner(), entry_id)
    seen = {"digest": request.form.get("seen", question.digest)}

    def save(source: Source, _variant: Variant) -> ResponseReturnValue:
        try:
            questions.replace(g.db, question, seen["digest"], source, g.now)
        except Conflict:
            seen["digest"] = question.digest
            raise
        return done("The question is saved. Sets that have it keep their own copy.", "library.index")

    return respond(editor_of(source_of(question)), save, seen=seen)


@blueprint.get("/<int:entry_id>/question.toml")
def toml(entry_id: int) -> ResponseReturnValue:
    question = questions.find(g.db, _owner(), entry_id)
    images = stored_figures.load(g.db, figures.names(json.dumps(question.description)))
    content = question_to_toml(question.description, images).encode()
    return downloads.titled(content, plain(question.shown_title), ".toml", "application/toml")


@blueprint.route("/<int:entry_id>/remove", methods=["GET", "POST"])
def remove(entry_id: int) -> ResponseReturnValue:
    question = questions.find(g.db, _owner(), entry_id)
    if request.method == "POST":
        questions.remove(g.db, question)
        return done("The question is removed from your library.", "library.index")
    return confirm(
        "Remove this question from your library?",
        f'"{plain(question.shown_title)}" will leave your library. Sets that have it keep their own copy.',
        "Remove the question",
        url_for("teach.library.index"),
    )


def source_of(question: LibraryQuestion) -> Source:
    return Source.model_validate(question.description)


@blueprint.app_template_global()
def library_owner() -> int | None:
    """A library spans courses, so an account's is closed to a sign-in that was made for one course."""
    holder = access.account_holder()
    person = holder or access.signed_in_person()
    if person.has_account and not holder:
        return None
    return person.id if person.is_administrator or access.open_courses(Role.INSTRUCTOR) else None


def _owner() -> int:
    if (person_id := library_owner()) is None:
        raise Forbidden("Only an instructor has a library. If you have an account, sign in with it.")
    return person_id


def _upload(person_id: int) -> tuple[int, int]:
    beside = {file.filename or "": file.read() for file in request.files.getlist("images") if file}
    try:
        sources, images = questions_from_toml(uploaded().content, beside)
        stored_figures.require(g.db, "".join(source.model_dump_json() for source in sources), images)
    except Refusal as refusal:
        raise Refusal(refusal.message, "file") from None
    return questions.add(g.db, person_id, sources, g.now), len(sources)
