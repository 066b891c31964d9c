"""Finds what an address names, for those who may open it."""

from __future__ import annotations

from flask import g, request

from grader.errors import NotFound
from grader.records import attempts, people, problem_sets
from grader.records.models.people import Course, Membership, Role
from grader.records.models.sets import ProblemSet
from grader.records.models.work import Attempt
from grader.web import access

MAX_SEARCH_LENGTH = 200
LAST_PAGE = 100_000


def require(course_id: int, role: Role, problem_set_id: int | None = None) -> None:
    """Also notes whether the page is for an assistant, who is not offered what they may not do."""
    member = access.require(course_id, role, problem_set_id)
    g.assisting = member is not None and member.role == Role.ASSISTANT


def course_for(course_id: int, role: Role = Role.ASSISTANT) -> Course:
    require(course_id, role)
    course: Course | None = g.db.get(Course, course_id)
    if course is None:
        raise NotFound("There is no such page, or it is not open to you.")
    return course


def set_for(set_id: int, role: Role = Role.ASSISTANT) -> ProblemSet:
    access.signed_in_person()
    problem_set = problem_sets.find(g.db, set_id)
    require(problem_set.course_id, role, problem_set.id)
    return problem_set


def attempt_for(attempt_id: int) -> Attempt:
    access.signed_in_person()
    attempt = attempts.find(g.db, attempt_id)
    require(attempt.problem_set.course_id, Role.ASSISTANT, attempt.problem_set.id)
    return attempt


def student_of(course_id: int, member_id: int) -> Membership:
    member = people.member(g.db, course_id, member_id)
    if member.role != Role.STUDENT:
        raise NotFound("There is no such student in this course.")
    return member


def search_words() -> str:
    return request.args.get("search", "").strip()[:MAX_SEARCH_LENGTH]


def page_number() -> int:
    return min(max(request.args.get("page", 1, type=int), 1), LAST_PAGE)
