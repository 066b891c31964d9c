"""The mock interview."""

from __future__ import annotations

from flask import Blueprint, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from grader import bank
from grader.engine import DIFFICULTIES
from grader.errors import Conflict, NotFound, Refusal
from grader.language import _
from grader.records import interviews
from grader.web import limits
from grader.web.failures import status_of
from grader.web.learners import chance, current_learner
from grader.web.localisation import notify
from grader.web.question_form import QuestionForm, posted_answers

blueprint = Blueprint("interview", __name__, url_prefix="/interview")


@blueprint.get("")
def index() -> str:
    return render_template(
        "interview/index.html",
        interviews=interviews.listed(g.db, current_learner(create=True), g.now),
        lengths=interviews.LENGTHS,
        difficulties=DIFFICULTIES,
    )


@blueprint.post("")
def start() -> ResponseReturnValue:
    if not any(learner := current_learner()):
        raise Refusal(_("A mock interview needs cookies. Allow them for this site, and open the page again."))
    minutes, difficulty = request.form.get("minutes", 0, type=int), request.form.get("difficulty", "")
    limits.count_practice()
    interview = interviews.start(g.db, learner, minutes, difficulty, g.now, chance)
    return redirect(url_for(".question", interview_id=interview.id, number=1), 303)


@blueprint.route("/<int:interview_id>/<int:number>", methods=["GET", "POST"])
def question(interview_id: int, number: int) -> ResponseReturnValue:
    interview = interviews.find(g.db, current_learner(), interview_id, g.now)
    if not 1 <= number <= len(interview.questions):
        raise NotFound(_("There is no such page, or it is not open to you."))
    report_url = url_for(".report", interview_id=interview.id)
    variant = bank.variant(interview.questions[number - 1].variant)
    answers, refusal = interview.questions[number - 1].answers, None
    if request.method == "POST":
        answers, action = posted_answers(variant, request.form), request.form.get("action")
        try:
            interviews.save(g.db, interview, number, answers, g.now)
        except Refusal as caught:
            if action == "autosave":
                raise
            g.db.rollback()
            if isinstance(caught, Conflict):
                if answers != interview.questions[number - 1].answers:
                    notify(caught.message, "warning")
                return redirect(report_url, 303)
            refusal = caught
        else:
            if action == "autosave":
                return "", 204
            if action == "finish":
                interviews.finish(g.db, interview, g.now)
                return redirect(report_url, 303)
            go_to = max(1, request.form.get("go", number, type=int))
            return redirect(url_for(".question", interview_id=interview.id, number=go_to), 303)
    if interview.finished_at:
        return redirect(report_url)
    page = render_template(
        "interview/question.html",
        interview=interview,
        number=number,
        form=QuestionForm(variant, answers),
        seconds_left=max(0, int((interview.deadline - g.now).total_seconds())),
        refusal=refusal,
    )
    return page, status_of(refusal) if refusal else 200


@blueprint.get("/<int:interview_id>")
def report(interview_id: int) -> ResponseReturnValue:
    interview = interviews.find(g.db, current_learner(), interview_id, g.now)
    if not interview.finished_at:
        return redirect(url_for(".question", interview_id=interview.id, number=1))
    marked = interviews.report(interview)
    forms = [
        QuestionForm(q.variant, q.answers, q.result, readonly=True, prefix=f"q{q.number}-") for q in marked
    ]
    return render_template("interview/report.html", interview=interview, marked=marked, forms=forms)
