"""Starting a problem set, its settings, its preview and its file, and publishing it."""

from __future__ import annotations

from datetime import datetime

from flask import Blueprint, g, redirect, request, url_for
from flask.typing import ResponseReturnValue

from grader import sets
from grader.engine import fresh_seed
from grader.errors import NotFound, Refusal
from grader.language import languages
from grader.records.assignments import unpublished_sets
from grader.records.attempts import assigning, rules
from grader.records.courses.models import Course, Role
from grader.records.library import figures
from grader.sets import SetPlan
from grader.sets.fields import MAX_TITLE
from grader.web import downloads
from grader.web.auth import access
from grader.web.middleware.failures import refusal_shown
from grader.web.middleware.localisation import notify
from grader.web.pages.question_form import QuestionForm, posted_answers
from grader.web.pages.teach import set_settings
from grader.web.pages.teach.edited_set import (
    PREFIX,
    EditedSet,
    beside_its_field,
    edited_set_for,
    unpublished_for,
)
from grader.web.pages.teach.editors import key_form
from grader.web.pages.teach.replies import confirm, done, page
from grader.web.pages.teach.uploads import uploaded

blueprint = Blueprint("builder", __name__)


@blueprint.route("/courses/<int:course_id>/new-set", methods=["GET", "POST"])
def new(course_id: int) -> ResponseReturnValue:
    course = access.course_for(course_id, Role.INSTRUCTOR)
    if request.method == "POST":
        with refusal_shown():
            unpublished = unpublished_sets.create(g.db, course, _starting_plan(), g.now)
            return redirect(url_for("teach.questions.index", collection="drafts", id=unpublished.id), 303)
    return page("new_set", course=course, ready=sets.ready())


@blueprint.route(f"{PREFIX}/settings", methods=["GET", "POST"])
def settings(collection: str, id: int) -> ResponseReturnValue:
    return set_settings.show_or_save(edited_set_for(collection, id))


@blueprint.route(f"{PREFIX}/preview", methods=["GET", "POST"])
def preview(collection: str, id: int) -> ResponseReturnValue:
    """One student's paper, to be answered and marked. Nothing is recorded."""
    edited = edited_set_for(collection, id, Role.ASSISTANT)
    seed = request.args.get("seed", type=int)
    if seed is None or seed < 0:
        return redirect(edited.url("builder.preview", seed=fresh_seed()))
    if request.args.get("language") in languages():
        g.language = request.args["language"]
    loadable = [each for each in edited.plan.questions if all(map(assigning.can_be_loaded, each.sources))]
    paper = sets.draw(edited.plan.model_copy(update={"questions": loadable}), seed)
    if not paper:
        return page("preview", edited=edited, paper=paper)
    number = min(max(request.args.get("number", 1, type=int), 1), len(paper))
    variant = paper[number - 1].variant
    answers = posted_answers(variant, request.form)
    marked = request.form.get("action") == "mark"
    result = variant.grade(answers, edited.plan.follow_through) if marked else None
    form, key = QuestionForm(variant, answers, result), key_form(variant)
    return page(
        "preview", edited=edited, paper=paper, seed=seed, number=number, form=form, result=result, key=key
    )


@blueprint.get(f"{PREFIX}/set.toml")
def toml(collection: str, id: int) -> ResponseReturnValue:
    plan = unpublished_sets.without_ids(edited_set_for(collection, id, Role.ASSISTANT).plan)
    return downloads.titled(
        sets.to_toml(figures.add_to(g.db, plan)).encode(), plan.title, ".toml", "application/toml"
    )


@blueprint.route(f"{PREFIX}/copy", methods=["GET", "POST"])
def copy(collection: str, id: int) -> ResponseReturnValue:
    edited = edited_set_for(collection, id)
    targets = access.open_courses(Role.INSTRUCTOR)
    if request.method == "POST":
        with refusal_shown():
            target = _chosen(targets)
            kept = edited.plan.model_dump(exclude={"questions"}) | {"title": request.form.get("title", "")}
            counted = [question for question in edited.plan.questions if question.id not in edited.dropped]
            with beside_its_field():
                plan = unpublished_sets.with_settings(kept, counted)
            unpublished = unpublished_sets.create(g.db, target, plan, g.now)
            message = "The copy is not published yet. Check its times before you publish it."
            return done(message, "questions.index", collection="drafts", id=unpublished.id)
    boxes = request.form or {"title": f"Copy of {edited.plan.title}"[:MAX_TITLE], "course": edited.course.id}
    return page("copy", edited=edited, targets={course.id: course.title for course in targets}, boxes=boxes)


@blueprint.post("/drafts/<int:draft_id>/publish")
def publish(draft_id: int) -> ResponseReturnValue:
    """Asks first where an exam would open at once, or where the set's time is over."""
    unpublished = unpublished_for(draft_id)
    edited = EditedSet(unpublished, unpublished_sets.plan_of(unpublished))
    passed = next((name for name in ("closes", "due") if rules.has_passed(edited.time(name), g.now)), None)
    opens_at_once = (edited.time("opens") or g.now) <= g.now
    asks = passed or (edited.plan.kind == "exam" and opens_at_once)
    if "when" in request.form or not asks:
        with refusal_shown():
            times = _opening(edited, passed) if asks else {}
            problem_set = unpublished_sets.publish(g.db, unpublished, g.now, **times)
            return done("The set is published.", "sets.show", set_id=problem_set.id)
        if isinstance(g.refusal, NotFound):
            raise g.refusal
    if asks:
        return page("publish", edited=edited, passed=passed)
    notify(g.refusal.message, "error")
    return redirect(edited.url("questions.index"), 303)


@blueprint.route("/drafts/<int:draft_id>/discard", methods=["GET", "POST"])
def discard(draft_id: int) -> ResponseReturnValue:
    unpublished = unpublished_for(draft_id)
    if request.method == "POST":
        unpublished_sets.discard(g.db, unpublished)
        return done("The set is discarded.", "courses.show", course_id=unpublished.course_id)
    return confirm(
        "Discard this set?",
        f'"{unpublished.settings["title"]}" and its questions will be gone for good.',
        "Discard the set",
        url_for("teach.questions.index", collection="drafts", id=draft_id),
    )


def _starting_plan() -> SetPlan:
    if "ready" in request.form:
        return sets.ready_set(request.form["ready"])
    if "title" in request.form:
        with beside_its_field():
            return unpublished_sets.with_settings(
                {name: request.form.get(name) for name in ("title", "kind")}
            )
    content = uploaded().content
    try:
        return figures.take_from(g.db, sets.from_toml(content))
    except Refusal as refusal:
        raise Refusal(refusal.message, "file") from None


def _chosen(targets: list[Course]) -> Course:
    for course in targets:
        if course.id == request.form.get("course", type=int):
            return course
    raise Refusal("Choose a course that you teach.", "course")


def _opening(edited: EditedSet, passed: str | None) -> dict[str, datetime | None]:
    """The opening time that the instructor has chosen."""
    if request.form["when"] == "now":
        return {} if passed else {"opens": None}
    settings = edited.plan.model_dump(exclude={"questions"}) | {"opens": request.form.get("opens", "")}
    with beside_its_field():
        opens = unpublished_sets.with_settings(settings).in_utc(edited.course.time_zone).opens
    if opens is None or opens <= g.now:
        raise Refusal("This time has passed. Choose a later one, or open the exam now.", "opens")
    return {"opens": opens}
