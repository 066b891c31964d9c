"""Sitting an exam on a phone with a poor connection."""

import re
import sqlite3
from datetime import timedelta

import pytest
import sqlalchemy as sa
from playwright.sync_api import expect

from grader.records.auth import sign_ins
from tests.coursework import CHOICE, SUM, TRACE, Classroom

PHONE = {"width": 360, "height": 740}


@pytest.fixture
def room(make):
    return Classroom(make)


def opened(open_page, attempt):
    page = open_page(attempt.student, viewport=PHONE)
    page.clock.install()
    page.goto(f"/attempts/{attempt.id}/questions/1")
    return page


def close_offline(*tabs):
    """As when the battery dies. A tab that is closed would send its answer as it goes."""
    for tab in tabs:
        tab.evaluate("() => { window.fetch = () => Promise.reject() }")
        tab.close()
    tabs[0].context.set_offline(False)


def test_typed_work_outlives_a_dropped_network_and_counts_when_time_runs_out(room, make, clock, open_page):
    exam = room.exam(SUM)
    attempt = room.start(exam)
    page = opened(open_page, attempt)

    page.context.set_offline(True)
    page.get_by_role("textbox").fill("32")
    expect(page.locator("#saved")).to_have_text("Not saved yet. Trying again.")
    page.context.set_offline(False)
    page.clock.fast_forward("00:04")
    expect(page.locator("#saved")).to_have_text("Saved")

    room.extend(attempt, extra_minutes=30)
    page.clock.fast_forward("00:31")
    expect(page.get_by_role("timer")).to_contain_text("89:")

    clock.advance(minutes=91)
    page.clock.fast_forward("01:31:00")
    expect(page.get_by_role("status")).to_contain_text("your answers are recorded")
    assert room.points(attempt) == 2


def test_while_the_database_is_away_the_page_stays_and_goes_on_when_it_is_back(room, engine, open_page):
    def fail(*_):
        raise sqlite3.OperationalError("database or disk is full")

    attempt = room.start(room.exam(SUM))
    page = opened(open_page, attempt)

    sa.event.listen(engine, "before_cursor_execute", fail)
    try:
        page.get_by_role("textbox").fill("32")
        page.get_by_role("button", name="Save and go on").click()
        expect(page.locator("#unsent")).to_contain_text("keeps trying")
    finally:
        sa.event.remove(engine, "before_cursor_execute", fail)
    page.clock.fast_forward("00:04")

    expect(page.get_by_text("Answer saved")).to_be_visible()
    assert [sent.answers for sent in room.view(attempt).questions[0].submissions] == [{"answer": "32"}]


def test_what_is_typed_while_a_template_is_gone_is_saved_when_it_is_back(room, db, open_page):
    attempt = room.start(room.exam(SUM, TRACE))
    page, question = opened(open_page, attempt), room.fresh(attempt).questions[0]
    as_drawn, question.variant = question.variant, question.variant | {"template": "removed"}
    db.commit()

    page.get_by_role("textbox").fill("32")
    expect(page.locator("#saved.failed")).to_be_visible()
    question.variant = as_drawn
    db.commit()
    page.clock.fast_forward("00:04")

    expect(page.locator("#saved")).to_have_text("Saved")
    assert room.view(attempt).questions[0].answers == {"answer": "32"}


def test_what_is_typed_offline_in_two_closed_tabs_is_sent_by_whichever_page_opens_next(room, open_page):
    attempt = room.start(room.exam(SUM, CHOICE))
    first = opened(open_page, attempt)
    context, second = first.context, first.context.new_page()
    second.goto(f"/attempts/{attempt.id}/questions/2")
    context.set_offline(True)
    first.get_by_role("textbox").fill("32")
    second.get_by_label("identity").check()
    close_offline(first, second)

    page = context.new_page()
    page.goto("/playground")
    page.wait_for_function("() => localStorage.length === 0")

    room.hand_in(attempt)
    assert room.points(attempt) == 3


def test_offline_a_questions_number_waits_and_the_boxes_are_filled_again_after_a_crash(room, open_page):
    attempt = room.start(room.exam(SUM, CHOICE))
    page = opened(open_page, attempt)
    page.route(
        "**/questions/1", lambda route: route.abort() if route.request.method == "POST" else route.continue_()
    )
    page.get_by_role("textbox").fill("32")
    page.reload()
    expect(page.get_by_role("textbox")).to_have_value("32")

    page.get_by_role("button", name="Question 2").click()
    expect(page.locator("#unsent")).to_contain_text("keeps trying")
    page.unroute("**/questions/1")
    page.clock.fast_forward("00:04")

    expect(page.get_by_role("heading", name="Question 2 of 2")).to_be_visible()
    assert room.view(attempt).questions[0].answers == {"answer": "32"}


def test_an_answer_that_arrives_after_the_end_is_named_and_staff_can_accept_it(room, clock, open_page):
    attempt = room.start(room.exam(SUM))
    page = opened(open_page, attempt)
    context = page.context
    context.set_offline(True)
    page.get_by_role("textbox").fill("32")
    clock.advance(minutes=61)
    page.clock.fast_forward("01:01:00")
    expect(page.get_by_text("Time is up.")).to_be_visible()
    close_offline(page)

    page = context.new_page()
    page.goto(f"/attempts/{attempt.id}")
    expect(page.get_by_text("arrived too late: 1.")).to_be_visible()
    assert room.points(attempt) == 0

    staff = open_page(room.teacher)
    staff.goto(f"/teach/sets/{attempt.problem_set.id}/flags")
    staff.get_by_role("link", name=attempt.student.name).click()
    staff.get_by_text("Accept this answer…").click()
    staff.locator("button", has_text="Accept this answer").click()
    expect(staff.get_by_role("status")).to_contain_text("accepted")
    assert room.points(attempt) == 2


def test_signing_out_sends_what_it_can_and_leaves_nothing_on_the_device(room, open_page):
    attempt = room.start(room.exam(SUM))
    page = opened(open_page, attempt)
    page.evaluate("""localStorage.setItem("unsent other", JSON.stringify(
        { address: "/attempts/999/questions/1", fields: {}, parts: {}, at: Date.now() }))""")
    page.get_by_role("textbox").fill("32")

    page.get_by_role("button", name="Sign out").click()

    expect(page.get_by_role("link", name="Sign in")).to_be_visible()
    assert page.evaluate("localStorage.length + sessionStorage.length") == 0
    assert room.view(attempt).questions[0].answers == {"answer": "32"}


def test_an_open_page_gains_a_clock_and_says_when_work_turns_late(room, clock, open_page):
    settings = {"kind": "exam", "due": clock.now + timedelta(minutes=5), "late_penalty_percent": 50}
    exam = room.set(SUM, **settings)
    page = opened(open_page, room.start(exam))
    expect(page.get_by_text("Work is late after")).to_be_visible()
    expect(page.get_by_role("timer")).to_be_hidden()
    expect(page.get_by_text("The due time has passed")).to_be_hidden()

    room.edit(exam, SUM | {"id": exam.questions[0].id}, **settings, time_limit_minutes=90)
    clock.advance(minutes=6)
    page.clock.fast_forward("06:00")

    expect(page.get_by_role("timer")).to_have_text(re.compile("8[34]:"))
    expect(page.get_by_text("The due time has passed")).to_be_visible()


def test_a_students_pages_are_accessible_and_fit_a_phone(room, make, open_page, check_accessibility):
    room.set(TRACE, SUM, title="Quiz" + "z" * 150)
    page = open_page(make.student(room.course), viewport=PHONE)
    page.goto("/courses")

    for role, name in [
        ("link", "Neural networks"),
        ("link", "Quiz" + "z" * 150),
        ("button", "Start"),
        ("button", "Overview"),
    ]:
        check_accessibility(page)
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
        with page.expect_navigation():
            page.get_by_role(role, name=name, exact=True).click()
    check_accessibility(page)


def test_a_slow_save_and_a_second_tab_do_not_undo_the_answer_that_was_sent(room, open_page):
    attempt = room.start(room.exam(SUM))
    page, forgotten = open_page(attempt.student), open_page(attempt.student)
    for tab in (page, forgotten):
        tab.goto(f"/attempts/{attempt.id}/questions/1")
    held = []
    page.route("**/questions/1", lambda route: held.append(route), times=1)

    with page.expect_request("**/questions/1"):
        page.get_by_role("textbox").fill("3")
    page.get_by_role("textbox").fill("32")
    page.get_by_role("button", name="Save and go on").click()
    assert not room.view(attempt).questions[0].submissions
    with page.expect_navigation():
        held[0].continue_()
    with forgotten.expect_navigation():
        forgotten.get_by_role("button", name="Overview").click()

    assert room.view(attempt).questions[0].answers == {"answer": "32"}


def test_a_save_that_overtakes_a_reload_is_in_the_boxes_and_can_be_typed_over(room, open_page):
    page = opened(open_page, room.start(room.exam(SUM)))
    made_before_the_save = page.request.get(page.url)
    # The server's clock stands still, so this save has a higher counter than the next page begins with.
    page.clock.fast_forward("00:20")
    page.get_by_role("textbox").fill("31")
    expect(page.locator("#saved")).to_have_text("Saved")
    page.route(page.url, lambda route: route.fulfill(response=made_before_the_save), times=1)

    page.reload()

    expect(page.get_by_role("textbox")).to_have_value("31")
    page.evaluate("() => { window.fetch = () => Promise.reject() }")
    page.get_by_role("textbox").fill("32")
    page.reload()
    expect(page.get_by_role("textbox")).to_have_value("32")


def test_a_save_by_another_page_that_overtakes_the_way_back_is_in_the_boxes(room, open_page):
    attempt = room.start(room.exam(SUM))
    page = opened(open_page, attempt)
    address, made_before_the_save = page.url, page.request.get(page.url)
    page.evaluate("() => { window.fetch = () => Promise.reject() }")
    page.get_by_role("textbox").fill("32")
    page.goto("/courses")
    page.wait_for_function("() => localStorage.length === 0")
    page.route(address, lambda route: route.fulfill(response=made_before_the_save), times=1)

    page.goto(address)

    expect(page.get_by_role("textbox")).to_have_value("32")


def test_what_is_typed_after_the_last_save_is_still_there_after_a_new_launch(room, db, clock, page):
    attempt = room.start(room.exam(SUM))
    student, box = attempt.student, page.get_by_role("textbox")

    def launch():
        token = sign_ins.begin(db, student.person_id, clock.now, student.course_id, framed=True)
        page.goto(f"/framed/{token}/attempts/{attempt.id}/questions/1")
        return token

    token = launch()
    box.fill("3")
    expect(page.locator("#saved")).to_have_text("Saved")
    sign_ins.end(db, token)
    box.fill("32")
    expect(page.locator("#saved")).to_contain_text("signed out")

    with page.expect_response(
        lambda reply: reply.request.method == "POST" and reply.ok and "/q" in reply.url
    ):
        launch()

    expect(box).to_have_value("32")
    assert room.view(attempt).questions[0].answers == {"answer": "32"}
