"""A student working through an attempt: its questions, autosave, the clock, and handing in."""

from __future__ import annotations

import secrets
from contextlib import suppress
from typing import Any

from flask import Blueprint, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from grader.errors import Refusal
from grader.language import Text, _
from grader.records.attempts import assigning, attempts, drafts, keys, refusals, rules, submissions, views
from grader.records.attempts.models import Attempt
from grader.records.courses.models import Role
from grader.records.draft_answers import Edit
from grader.web.auth import access
from grader.web.middleware.failures import status_of
from grader.web.middleware.idempotency import idempotent
from grader.web.middleware.localisation import plain, when
from grader.web.pages import autosave
from grader.web.pages.question_form import QuestionForm

blueprint = Blueprint("attempt", __name__, url_prefix="/attempts/<int:attempt_id>")


@blueprint.get("")
def summary(attempt_id: int) -> ResponseReturnValue:
    attempt = access.attempt_for(attempt_id, Role.STUDENT)
    view = views.student_view(g.db, attempt, g.now)
    variants, unreadable = {}, set()
    for question in view.questions:
        # One template that has been removed or changed must not keep the student from handing in.
        with suppress(Refusal):
            variant = variants[question.number] = question.variant
            if question.answers and any(read.message for read in variant.read(question.answers).values()):
                unreadable.add(question.number)
    return render_template(
        "study/summary.html",
        attempt=view,
        variants=variants,
        unreadable=unreadable,
        another=rules.may_start(rules.window_of(attempt.record), attempt.record, g.now),
        too_late=[each.number for each in attempt.questions if drafts.late_answer(each)],
        times=_times(attempt),
    )


@blueprint.post("/hand-in")
@idempotent
def hand_in(attempt_id: int) -> ResponseReturnValue:
    attempts.hand_in(g.db, access.attempt_for(attempt_id, Role.STUDENT), g.now)
    return redirect(url_for(".summary", attempt_id=attempt_id), 303)


@blueprint.get("/clock")
def clock(attempt_id: int) -> ResponseReturnValue:
    return _times(access.attempt_for(attempt_id, Role.STUDENT))


@blueprint.get("/questions/<int:number>")
def question(attempt_id: int, number: int) -> ResponseReturnValue:
    return _page(access.attempt_for(attempt_id, Role.STUDENT), number)


@blueprint.post("/questions/<int:number>")
@idempotent
def answer(attempt_id: int, number: int) -> ResponseReturnValue:
    attempt, action = access.attempt_for(attempt_id, Role.STUDENT), request.form.get("action")
    question = assigning.question_of(attempt, number)
    edit = autosave.posted_edit(keys.answerable(keys.current(question)))
    answers, version = dict(edit.answers), request.form.get("version", type=int)
    if autosave.is_autosave():
        try:
            return autosave.reply(drafts.save_edit(g.db, attempt, number, edit, g.now, version), edit)
        except drafts.KeptAsLate as late:
            return {"message": plain(late.message), "late": True}, status_of(late)
    marks_at_once = attempt.problem_set.marks_at_once
    if action == "submit" and not marks_at_once:
        # A part that this tab has never seen filled may have been answered in another.
        stored = rules.latest_answers(question).items()
        answers = {part: each for part, each in stored if part not in (edit.changed or ())} | answers
    try:
        if action == "submit" and (answers or marks_at_once):
            return _submit(attempt, number, answers, edit, version)
        drafts.save_edit(g.db, attempt, number, edit, g.now, version)
        if action == "give-up":
            attempts.give_up(g.db, attempt, number, g.now)
    except Refusal as refusal:
        # What was typed for an earlier variant would only mislead in the boxes of this one.
        typed = None if isinstance(refusal, refusals.Stale) else answers
        return _page(attempts.find(g.db, attempt_id), number, typed, refusal.message), status_of(refusal)
    return _go_to(attempt, number + 1 if action == "submit" else request.form.get("go", number, type=int))


def _submit(
    attempt: Attempt, number: int, answers: dict[str, Any], edit: Edit, version: int | None
) -> ResponseReturnValue:
    key = submissions.form_key(request.form.get("nonce", ""), answers)
    try:
        outcome = submissions.submit(g.db, attempt, number, answers, g.now, key, version)
    except refusals.Closed:
        drafts.save_edit(g.db, attempt, number, edit, g.now, version)
        raise
    if not attempt.problem_set.marks_at_once:
        return _go_to(attempt, number + 1)
    if outcome.repeated_answer:
        return _page(attempt, number, answers, outcome.notice)
    # A variant that has been drawn afresh leaves its marks on the page of that try.
    shown = outcome.submission.id if outcome.redrawn else None
    address = url_for(".question", attempt_id=attempt.id, number=number, sent=shown, _anchor="answers")
    return redirect(address, 303)


def _page(
    attempt: Attempt, number: int, typed: dict[str, Any] | None = None, notice: Text | None = None
) -> str:
    view = views.student_view(g.db, attempt, g.now)
    draft = drafts.current(assigning.question_of(attempt, number))
    current = view.questions[number - 1]
    sent = current.submissions
    # Once nothing more can be typed, the last try is what there is to see.
    wanted = request.args.get("sent", type=int) or (sent and not current.can_submit and sent[-1].id)
    looked_at = next((each for each in sent if each.id == wanted), None)
    marked = looked_at or next((each for each in reversed(sent) if each.version == current.version), None)
    answers = typed if typed is not None else looked_at.answers if looked_at else current.answers
    form = QuestionForm(
        looked_at.variant if looked_at else current.variant,
        answers,
        marked.result if marked else None,
        marked=marked.answers if marked else None,
        readonly=bool(looked_at) or not (current.can_submit and current.available),
    )
    return render_template(
        "study/question.html",
        attempt=view,
        current=current,
        marked=marked,
        form=form,
        notice=notice,
        saving=autosave.page_state(form, draft, stored=typed in (None, draft.answers)),
        nonce=secrets.token_urlsafe(12),
        times=_times(attempt),
    )


def _go_to(attempt: Attempt, number: int) -> ResponseReturnValue:
    """A question, or the summary for any other number."""
    if 1 <= number <= len(attempt.questions):
        return redirect(url_for(".question", attempt_id=attempt.id, number=number), 303)
    return redirect(url_for(".summary", attempt_id=attempt.id), 303)


def _times(attempt: Attempt) -> dict[str, Any]:
    """For clock.js. `seconds` is None with no deadline, and 0 once the attempt has ended."""
    if not rules.is_open(attempt, g.now):
        return {"seconds": 0}
    deadline, problem_set = rules.deadline(attempt), attempt.problem_set
    times: dict[str, Any] = {
        "seconds": deadline and (deadline - g.now).total_seconds(),
        "timed": bool(problem_set.time_limit_minutes),
    }
    if (due := rules.late_from(attempt)) and (deadline is None or due < deadline):
        warning = _(
            "Work is late after %(time)s. What you gain after that loses %(percent)s%.",
            time=when(due, problem_set.course.time_zone).striptags(),
            percent=f"{problem_set.late_penalty_percent:g}",
        )
        times |= {"late_in": (due - g.now).total_seconds(), "late_rule": plain(warning)}
    return times
