"""The home page, the topic map, and one's own practice."""

from __future__ import annotations

from flask import Blueprint, g, render_template
from flask.typing import ResponseReturnValue

from grader import bank
from grader.engine import DIFFICULTIES, Network
from grader.language import tex
from grader.records.attempts import keys
from grader.records.practice import mastery, practice
from grader.records.practice.practice import Exercise
from grader.web.middleware.idempotency import idempotent
from grader.web.pages import question_form
from grader.web.pages.practice import exercises
from grader.web.pages.practice.learners import chance, current_learner
from grader.web.pages.searching import page_number

blueprint = Blueprint("practice", __name__)
blueprint.add_app_template_global(mastery.mistake_title)
blueprint.add_app_template_filter(question_form.as_typed)

WORKED_EXAMPLE = Network(
    sizes=[2, 2, 1],
    neurons=[[tex("x_1"), tex("x_2")], [tex("a_1"), tex("a_2")], [tex(r"\hat{y}")]],
    weights=[[[0.3, -0.2], [0.5, 0.1]], [[0.8, -0.6]]],
)

for rule, view, methods in exercises.ROUTES:
    blueprint.add_url_rule(rule, view_func=view, methods=methods)


@blueprint.get("/")
def home() -> str:
    masteries = mastery.topic_map(g.db, current_learner())
    return render_template("practice/home.html", topics=mastery.by_topic(masteries), picture=WORKED_EXAMPLE)


@blueprint.get("/practice")
def topic_map() -> str:
    masteries = mastery.topic_map(g.db, current_learner())
    return render_template(
        "practice/topic_map.html",
        masteries=masteries,
        topics=mastery.by_topic(masteries),
        recurring=mastery.recurring_mistakes(masteries),
        difficulties=DIFFICULTIES,
        streak=mastery.STREAK,
    )


@blueprint.get("/next-question")
def next_question() -> ResponseReturnValue:
    return exercises.go_to_unseen(lambda: mastery.next_question(g.db, current_learner(), chance))


@blueprint.get("/history")
def history() -> str:
    page = page_number()
    questions, more = practice.history(g.db, current_learner(), page)
    return render_template(
        "practice/history.html",
        questions=questions,
        page=page,
        more=more,
        templates=bank.templates(),
        days_kept=practice.VISITORS_KEPT.days,
    )


@blueprint.route("/history/<int:question_id>", methods=["GET", "POST"])
@idempotent
def revisit(question_id: int) -> ResponseReturnValue:
    question = practice.find(g.db, current_learner(), question_id)
    exercise = Exercise(keys.answerable(question.variant), question.difficulty)
    return exercises.serve(exercise, "practice/variant.html", private=True)
