"""What staff do with a course of ten sets of ten questions, while a student goes on submitting."""

import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from functools import partial

import sqlalchemy as sa

from grader.records.assignments.models import ProblemSet, SetQuestion
from grader.records.attempts.models import AttemptQuestion, Submission
from grader.records.auth import sign_ins, tokens
from grader.records.database import open_session
from grader.web.app import create_app
from grader.web.auth.browser import COOKIE
from tests.bench.coursework import COURSE, FINAL_EXAM, LAST_HOMEWORK, term
from tests.bench.figures import Goal, at_most, side_by_side, timed, typical
from tests.bench.site import running_site, send
from tests.bench.sitting import LONGEST_WAIT_SECONDS
from tests.bench.submitting import Quiz

STUDENTS = 1000
PAUSE_SECONDS = 0.05

READINGS = {
    "Gradebook page": f"/teach/courses/{COURSE}/gradebook",
    "Gradebook, a page of the API": f"/api/v1/courses/{COURSE}/gradebook",
    "Gradebook as CSV": f"/teach/courses/{COURSE}/gradebook/csv",
    "Gradebook for Canvas, API": f"/api/v1/courses/{COURSE}/gradebook.csv?layout=canvas&missing=erase",
    "Gradebook as XLSX": f"/teach/courses/{COURSE}/gradebook/xlsx",
    "A set's results page": f"/teach/sets/{LAST_HOMEWORK}",
    "Insights page": f"/teach/sets/{LAST_HOMEWORK}/insights",
    "Insights, API": f"/api/v1/problem-sets/{LAST_HOMEWORK}/insights",
    "Flags page": f"/teach/sets/{LAST_HOMEWORK}/flags",
    "Flags, API": f"/api/v1/problem-sets/{LAST_HOMEWORK}/flags",
}
AFTER_UPGRADE = "Regrade after an upgrade, marking every answer"
DOWNLOADS = {"Papers, API": "papers.zip", "Moodle XML, API": "moodle.xml", "QTI, API": "qti.zip"}


def measure(folder, scale):
    students, figures, usual_queries = round(STUDENTS * scale), [], {}
    for size in (students, 10 * students):
        with running_site(term(folder, size)) as site:
            figures.append(
                dict([*_read(site, usual_queries), *_download(site, size // 100), *_change(site, size)])
            )
    return side_by_side(*figures)


def _read(site, usual_queries):
    # Queries are counted in a copy of the app in this process, so as to leave the server as it is.
    app, statements = create_app(site.settings), []
    headers = _administrator(app, site.token)
    sa.event.listen(app.config["ENGINE"], "before_cursor_execute", lambda *event: statements.append(event[2]))
    for work, path in READINGS.items():
        statements.clear()
        reply = app.test_client(use_cookies=False).get(path, headers=headers, buffered=True)
        assert reply.status_code == 200
        count = len(statements)
        goals = [Goal(f"{count} queries", count == usual_queries.setdefault(work, count))]
        fetch = partial(send, site.port, "GET", path, headers=headers)
        if "csv" in path:
            goals.append(Goal("streams", fetch().headers["Transfer-Encoding"] == "chunked"))
        yield work, site.figure(typical(partial(timed, fetch)), *goals)
    app.config["ENGINE"].dispose()


def _download(site, versions):
    for work, name in DOWNLOADS.items():
        fetch = partial(site.api, "GET", f"/problem-sets/{FINAL_EXAM}/{name}?count={versions}")
        yield work, site.figure(timed(fetch), Goal(f"count={versions}"))


def _change(site, students):
    quiz, other_course = Quiz(site, 100), site.add_course()
    submissions = (partial(quiz.submit, work) for turn in range(100) for work in quiz.answers(turn))
    homework, exam = f"/problem-sets/{LAST_HOMEWORK}", f"/problem-sets/{FINAL_EXAM}"
    # With less credit for follow-through, a regrade has marks to change.
    halved = sa.update(ProblemSet).filter_by(id=LAST_HOMEWORK).values(follow_through=0.5)
    site.rows(halved.returning(ProblemSet.id))
    changes = {
        "Import the roster": partial(site.enrol, other_course, students),
        "Preview a regrade": partial(site.api, "GET", f"{homework}/regrade"),
        "Regrade": partial(site.api, "POST", f"{homework}/regrade", {}),
        AFTER_UPGRADE: partial(site.api, "POST", f"{homework}/regrade", {}),
        "Close the exam, grading all drafts": partial(site.api, "POST", f"{exam}/close"),
        "Release its marks": partial(site.api, "POST", f"{exam}/release"),
    }
    for work, change in changes.items():
        if work == AFTER_UPGRADE:
            _forget_bases(site)
        seconds, longest = _while_submitting(submissions, change)
        yield work, site.figure(seconds, at_most(LONGEST_WAIT_SECONDS, longest, " s wait to submit", 2))


def _forget_bases(site):
    """So that a regrade can pass over no mark."""
    questions = sa.select(AttemptQuestion.id).join(SetQuestion).filter_by(problem_set_id=LAST_HOMEWORK)
    forgotten = sa.update(Submission).where(Submission.question_id.in_(questions)).values(basis=None)
    assert site.rows(forgotten.returning(Submission.id))


def _administrator(app, token):
    with open_session(app.config["ENGINE"]) as db:
        cookie = sign_ins.begin(db, tokens.owner_of(db, token).id, datetime.now(UTC))
    return {"Authorization": f"Bearer {token}", "Cookie": f"{COOKIE}={cookie}"}


def _while_submitting(submissions, change):
    """How long the change takes, and the longest that a submission waits meanwhile."""
    waits = []
    with ThreadPoolExecutor(1) as staff:
        changing, done = staff.submit(timed, change), threading.Event()
        changing.add_done_callback(lambda _future: done.set())
        while not waits or not done.wait(PAUSE_SECONDS):
            waits.append(timed(next(submissions)))
    return changing.result(), max(waits)
