"""The mock interview."""

from __future__ import annotations

from typing import Any

from flask import Blueprint, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from grader import bank
from grader.engine import DIFFICULTIES
from grader.errors import Conflict, Refusal
from grader.language import _
from grader.records.attempts import keys
from grader.records.practice import interviews
from grader.records.practice.models import Interview
from grader.web.middleware.failures import status_of
from grader.web.middleware.idempotency import idempotent
from grader.web.middleware.localisation import notify
from grader.web.pages import autosave
from grader.web.pages.practice.learners import chance, count_practice, current_learner
from grader.web.pages.question_form import QuestionForm

blueprint = Blueprint("interview", __name__, url_prefix="/interview")


@blueprint.get("")
def index() -> str:
    return render_template(
        "interview/index.html",
        interviews=interviews.listed(g.db, current_learner(create=True), g.now),
        lengths=interviews.LENGTHS,
        difficulties=DIFFICULTIES,
        topics=[first.topic for first, *_others in bank.by_topic(bank.public_templates().values()).values()],
    )


@blueprint.post("")
def start() -> ResponseReturnValue:
    learner = current_learner()
    if not (learner.person_id or learner.visitor):
        raise Refusal(_("A mock interview needs cookies. Allow them for this site, and open the page again."))
    minutes, difficulty = request.form.get("minutes", 0, type=int), request.form.get("difficulty", "")
    count_practice()
    topics, with_writing = request.form.getlist("topic"), "no_writing" not in request.form
    interview = interviews.start(g.db, learner, minutes, difficulty, g.now, chance, topics, with_writing)
    return redirect(url_for(".question", interview_id=interview.id, number=1), 303)


@blueprint.get("/<int:interview_id>/<int:number>")
def question(interview_id: int, number: int) -> ResponseReturnValue:
    interview = _own_interview(interview_id)
    if interview.finished_at:
        return redirect(url_for(".report", interview_id=interview.id))
    return _page(interview, number)


@blueprint.post("/<int:interview_id>/<int:number>")
@idempotent
def answer(interview_id: int, number: int) -> ResponseReturnValue:
    interview, action = _own_interview(interview_id), request.form.get("action")
    edit = autosave.posted_edit(keys.answerable(interviews.question_of(interview, number).variant))
    try:
        if edit.changed:
            interviews.save_draft(g.db, current_learner(), interview, number, edit, g.now)
    except Conflict:
        # Also after an autosave, since the page that sent it is about to give way to the report.
        notify(
            _("Your last change to question %(number)s arrived too late to be marked.", number=number),
            "warning",
        )
        if autosave.is_autosave():
            raise
    except Refusal as refusal:
        if autosave.is_autosave():
            raise
        return _page(interview, number, dict(edit.answers), refusal), status_of(refusal)
    if autosave.is_autosave():
        return autosave.reply(interviews.question_of(interview, number).stored_draft, edit)
    if action == "finish":
        if "anyway" in request.form or not interviews.unanswered(interview):
            interviews.finish(g.db, interview, g.now)
        return redirect(url_for(".report", interview_id=interview.id), 303)
    go_to = max(1, request.form.get("go", number, type=int))
    return redirect(url_for(".question", interview_id=interview.id, number=go_to), 303)


@blueprint.get("/<int:interview_id>/clock")
def clock(interview_id: int) -> dict[str, Any]:
    return _clock(_own_interview(interview_id))


@blueprint.get("/<int:interview_id>")
def report(interview_id: int) -> ResponseReturnValue:
    interview = _own_interview(interview_id)
    if not interview.finished_at:
        blanks = interviews.unanswered(interview)
        return render_template(
            "interview/finish.html", interview=interview, blanks=blanks, times=_clock(interview)
        )
    marked = interviews.report(interview)
    forms = [
        QuestionForm(q.variant, q.answers, q.result, readonly=True, prefix=f"q{q.number}-") for q in marked
    ]
    return render_template("interview/report.html", interview=interview, marked=marked, forms=forms)


def _own_interview(interview_id: int) -> Interview:
    return interviews.find(g.db, current_learner(), interview_id, g.now)


def _page(
    interview: Interview, number: int, typed: dict[str, Any] | None = None, refusal: Refusal | None = None
) -> str:
    question = interviews.question_of(interview, number)
    form = QuestionForm(keys.answerable(question.variant), question.draft if typed is None else typed)
    return render_template(
        "interview/question.html",
        interview=interview,
        number=number,
        form=form,
        saving=autosave.page_state(form, question.stored_draft, stored=typed is None),
        refusal=refusal,
        times=_clock(interview),
    )


def _clock(interview: Interview) -> dict[str, Any]:
    seconds = 0 if interview.finished_at else (interview.deadline - g.now).total_seconds()
    return {"seconds": seconds, "timed": True}
