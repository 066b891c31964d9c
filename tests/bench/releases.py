"""This program beside release 0.1.0. The two take turns, and are given the same work through their APIs."""

import os
import time
from contextlib import ExitStack
from functools import partial

import sqlalchemy as sa

from grader import bank
from grader.records.assignments.models import ProblemSet
from grader.records.attempts.models import AttemptQuestion, Submission
from tests.bench import commands, sitting
from tests.bench.coursework import EXAM, HOMEWORK, ORIGINALS, copy_students, worked
from tests.bench.figures import at_most, race, timed
from tests.bench.site import running_site, rush
from tests.drill.site import GRADER

PAPERS = 30
STUDENTS = 1000
# From the publishing of an exam until the class presses Start.
NOTICE_SECONDS = 5


def measure(release, folder, scale):
    programs = {"ours": GRADER, "release": [str(release)]}
    starting, students = round(sitting.STUDENTS * scale), round(STUDENTS * scale)
    marking = [_marking(folder / f"marking-{name}", each, students) for name, each in programs.items()]
    regrades, closes, whole_regrades = zip(*marking, strict=True)
    rows = {
        f"{starting} press Start, until the last sees question 1": (_start(folder, programs, starting), 2),
        f"Regrade ten questions for {students:,} students": (regrades, 3),
        "The same after an upgrade, when every answer is marked again": (whole_regrades, 3),
        f"Close an exam of ten questions for {students:,} students": (closes, 3),
        "A Bengali exam paper with its worked solutions, CPU": (_paper(folder, programs), 4),
    }
    yield "Work", "Time", "In 0.1.0", "Ratio"
    for work, ((ours, theirs), times_faster) in rows.items():
        goal = at_most(round(1 / times_faster, 2), ours / theirs, "×", digits=2)
        yield work, f"{ours:.3g} s", f"{theirs:.3g} s", goal


def _start(folder, programs, students):
    def press_start(site, course, browsers, _turn):
        exam = f"/sets/{site.add_set(course, EXAM)}"
        time.sleep(NOTICE_SECONDS)
        return rush(lambda browser: browser.click("POST", exam), browsers, students).waits[-1]

    with ExitStack() as stack:
        classes = []
        for name, program in programs.items():
            site = stack.enter_context(running_site(folder / f"start-{name}", program=program))
            course = site.add_course()
            site.enrol(course, students)
            browsers = [sitting.Browser(site.port, code) for code in sitting.link_codes(site, course)]
            rush(lambda browser: browser.click("POST", browser.link), browsers, 4)
            classes.append(partial(press_start, site, course, browsers))
        return race(*classes)


def _marking(data, program, students):
    """The seconds for a regrade, for a close, and for a regrade that can pass over no mark."""
    with running_site(data, program=program) as site:
        course = site.add_course()
        site.enrol(course, ORIGINALS)
        homework = _answered(site, course, HOMEWORK, "POST", "submissions")
        exam = _answered(site, course, EXAM, "PUT", "draft")
        # With less credit for follow-through, a regrade has marks to change.
        site.rows(
            sa.update(ProblemSet).filter_by(id=homework).values(follow_through=0.5).returning(ProblemSet.id)
        )
    copy_students(data, students)
    with running_site(data, program=program) as site:
        regrade = partial(site.api, "POST", f"/problem-sets/{homework}/regrade", {})
        seconds = timed(regrade), timed(partial(site.api, "POST", f"/problem-sets/{exam}/close"))
        if program is GRADER:
            site.rows(sa.update(Submission).values(basis=None).returning(Submission.id))
        return *seconds, timed(regrade)


def _answered(site, course, plan, method, address):
    set_id = site.add_set(course, plan)
    attempts = [
        site.api("POST", f"/problem-sets/{set_id}/attempts", {"student_id": f"{n:05}"}).json["id"]
        for n in range(ORIGINALS)
    ]
    questions = sa.select(AttemptQuestion.attempt_id, AttemptQuestion.number, AttemptQuestion.variant)
    for attempt, number, record in site.rows(questions.where(AttemptQuestion.attempt_id.in_(attempts))):
        answers = worked(bank.variant(record), attempt + number)
        site.api(method, f"/attempts/{attempt}/questions/{number}/{address}", {"answers": answers})
    return set_id


def _paper(folder, programs):
    """The ready set `exam`, with the command's start-up shared among the papers."""
    options = f"generate exam --count {PAPERS} --seed 1 --lang bn --solutions --force --output".split()

    def print_one(program, _turn):
        return commands.run([*program, *options, folder / "bengali.pdf"], os.devnull).seconds / PAPERS

    return race(*(partial(print_one, program) for program in programs.values()))
