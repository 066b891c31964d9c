"""One browser with several sign-ins, and a student's account."""

import re

import pytest
import sqlalchemy as sa

from grader import bank, sets
from grader.errors import NotFound
from grader.records.assignments import problem_sets
from grader.records.attempts import attempts
from grader.records.auth import links, sign_ins
from grader.records.courses import courses, invitations, student_accounts, student_links
from grader.records.courses.models import Person, Role
from grader.records.practice.models import PracticeQuestion
from grader.web.auth import access
from tests.web.teach.tab import Tab

RINA = ("00042", "Rina Das", "rina@example.edu")
ACCOUNT = {"email": "rina@example.edu", "password": "correct horse battery"}
JSON = {"Accept": "application/json"}


@pytest.fixture
def first(make):
    return make.student(make.course("Vision"), *RINA)


@pytest.fixture
def second(make):
    return make.student(make.course("Language"), "42", "DAS, Rina", "")


@pytest.fixture
def omar(make):
    return make.student(make.course("Robots"), "7", "Omar Ali")


@pytest.fixture
def link(db, clock):
    return lambda member: f"/in/{student_links.code_for(db, member, clock.now)}"


@pytest.fixture
def rina(client, first, second, link):
    """A browser that has opened both of her links."""
    for member in (first, second):
        Tab(client, link(member)).press("Continue")
    return client


def opens(client, *members):
    return [client.get(f"/courses/{member.course_id}").status_code == 200 for member in members]


def with_password(app):
    client = app.test_client()
    assert client.post("/sign-in", data=ACCOUNT).location == "/courses"
    return client


def launch(app, client, member, problem_set_id=None):
    """What an LMS's launch does: a POST from another site, which brings none of our cookies."""
    with app.test_request_context(method="POST", headers={"Sec-Fetch-Site": "cross-site"}):
        for hook in app.before_request_funcs[None]:
            if hook.__name__ in ("_start", "begin"):
                hook()
        access.sign_in(member.person, member.course_id, problem_set_id)
        cookies = app.process_response(app.response_class()).headers.getlist("Set-Cookie")
    for cookie in cookies:
        client.set_cookie(*cookie.partition(";")[0].split("="))


def test_two_links_of_one_student_both_stay_and_signing_out_ends_both(rina, first, second):
    assert opens(rina, first, second) == [True, True]
    assert Tab(rina, "/courses").texts("//main//li") == ["Vision", "Language"]

    rina.post("/sign-out")

    assert opens(rina, first, second) == [False, False]


def test_a_cookie_of_the_released_version_stays_beside_a_link_and_an_account(
    client, db, clock, first, second, link
):
    client.set_cookie("sign_in", sign_ins.begin(db, first.person_id, clock.now, first.course_id))

    client.post(link(second))
    client.post("/account/new", data=ACCOUNT)
    client.delete_cookie("sign_in")

    assert opens(client, first, second) == [True, True]


def test_two_tabs_that_sign_in_at_once_keep_both(app, client, first, second, link):
    for member in (first, second):
        cookie = app.test_client().post(link(member)).headers["Set-Cookie"]
        client.set_cookie(*cookie.partition(";")[0].split("="))

    assert opens(client, first, second) == [True, True]


@pytest.mark.parametrize(
    ("button", "open_after"),
    [
        ("Go on as Omar", [False, False, True]),
        ("Both are me", [True, True, True]),
        ("Cancel", [True, True, False]),
    ],
)
@pytest.mark.parametrize("typed", [False, True])
def test_someone_elses_link_asks_first(rina, first, second, omar, link, button, open_after, typed):
    tab = Tab(rina, "/sign-in" if typed else link(omar))
    if typed:
        tab.fill("Your sign-in link", link(omar)).press("Continue")
    assert "Rina Das is signed in on this browser" in tab.text

    tab.press(button)

    assert opens(rina, first, second, omar) == open_after


def test_a_bare_post_to_someone_elses_link_asks_too(rina, first, omar, link):
    assert "Who is using this browser?" in rina.post(link(omar)).text

    rina.post("/sign-in/who", data={"earlier": "stay"})

    assert opens(rina, first, omar) == [True, False]


def test_a_classmate_of_the_same_name_is_never_kept_beside_the_first(rina, make, first, link):
    namesake = make.student(first.course, "43", *RINA[1:])
    page = rina.get(link(namesake)).text
    assert ("Go on as Rina Das (43)" in page, "Both are me" in page) == (True, False)

    reply = rina.post(link(namesake), data={"earlier": "keep"})

    assert "Who is using this browser?" in reply.text


def test_a_link_that_was_opened_before_someone_signed_in_still_asks(client, first, omar, link):
    tab = Tab(client, link(omar))
    client.post(link(first))

    assert "Who is using this browser?" in tab.press("Continue").text


def test_joining_another_course_by_code_keeps_the_first(client, db, make):
    both = [make.course(), make.course()]
    one, two = (courses.open_joining(db, course) for course in both)
    client.post("/join", data={"code": one, "name": "Rina Das", "student_id": "42"})

    Tab(client, f"/join?code={two}").press("Join")

    assert [client.get(f"/courses/{course.id}").status_code for course in both] == [200, 200]


def test_answers_are_saved_while_a_launch_waits_to_be_told_whose_it_is(app, rina, first, omar):
    launch(app, rina, omar)

    assert rina.get(f"/courses/{first.course_id}", headers=JSON).status_code == 200
    assert rina.get(f"/courses/{omar.course_id}", headers=JSON).status_code == 401
    tab = Tab(rina, f"/courses/{omar.course_id}").press("Go on as Omar")
    assert "Robots" in tab.text
    assert opens(rina, first, omar) == [False, True]


def test_a_teachers_launch_leaves_their_own_account_signed_in(app, db, make):
    teacher, from_lms = make.instructor(make.course("Own")), make.student(make.course("In the LMS"))
    from_lms.role, from_lms.name, from_lms.email = teacher.role, teacher.name, teacher.email
    db.commit()
    client = make.client(teacher)

    launch(app, client, from_lms)

    assert Tab(client, "/teach").texts("//ul//h2") == ["In the LMS", "Own"]
    assert client.get(f"/teach/courses/{from_lms.course_id}/settings").status_code == 200


def test_a_page_of_another_course_leads_to_signing_in_and_back(client, db, clock, first, second, link):
    plan = sets.parse({"title": "Quiz", "questions": [{"template": "parameter-count"}]})
    attempt = attempts.start(db, problem_sets.create(db, second.course, plan, clock.now), second, clock.now)
    client.post(link(first))

    tab = Tab(client, f"/attempts/{attempt.id}")
    assert (tab.status, "does not open this page" in tab.text) == (401, True)
    tab.fill("Your sign-in link", link(second)).press("Continue")

    assert (tab.status, tab.address) == (200, f"/attempts/{attempt.id}?")


def test_a_password_opens_all_courses_and_each_link_still_opens_only_its_own(app, rina, first, second, link):
    tab = Tab(rina, "/account").fill("Password", ACCOUNT["password"]).fill("Email", ACCOUNT["email"])
    tab.press("Add the password")
    by_link = app.test_client()
    by_link.post(link(first))

    assert opens(with_password(app), first, second) == [True, True]
    assert opens(by_link, first, second) == [True, False]
    assert "Language" not in by_link.get("/account").text


def test_a_link_can_neither_change_an_account_nor_take_the_course_out_of_it(app, db, rina, first, link):
    rina.post("/account/new", data=ACCOUNT)
    thief, theirs = app.test_client(), {"email": "thief@example.edu", "password": "another long one"}
    thief.post(link(first))

    statuses = [
        thief.post(address, data={**theirs, "name": "X", "current_password": ACCOUNT["password"]}).status_code
        for address in ("/account", "/account/password", "/account/link")
    ]
    thief.post("/account/new", data=theirs)

    assert statuses == [403, 403, 409]
    assert db.scalars(sa.select(Person.email).where(Person.email.is_not(None))).all() == [ACCOUNT["email"]]
    assert opens(with_password(app), first) == [True]


def test_a_new_link_from_staff_ends_the_account_for_that_course_alone(
    app, db, clock, rina, first, second, link
):
    rina.post("/account/new", data=ACCOUNT)
    laptop = with_password(app)

    student_links.reissue(db, first, clock.now)
    assert opens(laptop, first, second) == [False, True]

    Tab(laptop, link(first)).press("Continue")
    assert opens(with_password(app), first, second) == [True, True]


def test_a_student_who_replaces_their_link_keeps_the_course_in_their_account(app, rina, first, link):
    old = link(first)
    rina.post("/account/new", data=ACCOUNT)

    with_password(app).post("/account/link", data={"member": first.id})

    assert app.test_client().post(old).status_code == 404
    assert opens(with_password(app), first) == [True]


def test_a_request_that_began_with_the_old_link_cannot_add_an_account(db, make, clock, first):
    old = student_links.code_for(db, first, clock.now)
    student_links.reissue(db, first, clock.now)

    with pytest.raises(NotFound):
        student_accounts.add(db, make.person(), first, old)


def test_a_request_whose_sign_in_ends_under_it_is_refused_in_words(db, clock, rina, first, monkeypatch):
    replace_link = student_accounts.replace_link

    def overtaken(*arguments):
        student_links.reissue(db, first, clock.now)
        replace_link(*arguments)

    monkeypatch.setattr(student_accounts, "replace_link", overtaken)

    assert "no longer works" in rina.post("/account/link", data={"member": first.id}).text


def test_a_students_account_is_not_staff(app, db, make, rina, first):
    rina.post("/account/new", data=ACCOUNT)
    client, account = with_password(app), db.scalar(sa.select(Person).filter_by(email=ACCOUNT["email"]))

    assert ">Teach<" not in client.get("/courses").text
    assert client.post("/teach", data={"title": "Mine"}).status_code == 403
    assert client.post("/account/tokens", data={"name": "Script"}).status_code == 403
    assert client.get(f"/teach/courses/{first.course_id}").status_code == 403
    promotion = make.client(make.administrator()).post(
        f"/accounts/{account.id}/rights", data={"administrator": "yes"}
    )
    assert promotion.status_code == 409


@pytest.mark.parametrize("password", [ACCOUNT["password"], "the colleague's own"])
def test_a_students_email_does_not_keep_staff_out(app, db, make, clock, rina, first, password):
    rina.post("/account/new", data=ACCOUNT)
    course, typed = make.course(), {**ACCOUNT, "password": password}
    invitation = invitations.invite(db, make.administrator(), course, Role.INSTRUCTOR, clock.now)

    app.test_client().post(f"/in/{links.code_of(db, invitation)}", data={"name": "Dr Das", **typed})

    def reaches(credentials):
        client = app.test_client()
        client.post("/sign-in", data=credentials)
        return [client.get(f"/teach/courses/{course.id}").status_code == 200, *opens(client, first)]

    same = typed == ACCOUNT
    assert (reaches(typed), reaches(ACCOUNT)) == ([True, same], [same, True])


def test_an_account_that_is_given_a_classmates_name_and_email_is_not_taken_for_them(
    client, first, omar, link
):
    client.post(link(omar))
    client.post("/account/new", data=ACCOUNT)
    client.post("/account", data={"name": first.name, "email": first.email})

    page = client.get(link(first)).text

    assert ("is signed in on this browser" in page, "add_to_account" in page) == (True, False)


def test_an_account_cannot_take_the_email_that_the_roster_gives_a_classmate(app, client, make, first, link):
    client.post(link(make.student(first.course, "7", "Omar Ali")))

    refused = [client.post("/account/new", data=ACCOUNT)]
    client.post("/account/new", data=ACCOUNT | {"email": "omar@example.edu"})
    refused.append(client.post("/account", data={"name": "Omar Ali", "email": first.email.upper()}))
    (hers := app.test_client()).post(link(first))
    hers.post("/account/new", data=ACCOUNT)

    assert ["for another student" in reply.text for reply in refused] == [True, True]
    assert opens(with_password(app), first) == [True]


def test_a_sign_in_to_one_set_cannot_be_made_into_an_account(app, client, first, link):
    link(first)
    launch(app, client, first, problem_set_id=1)

    client.post("/account/new", data=ACCOUNT)

    assert app.test_client().post("/sign-in", data=ACCOUNT).status_code == 422


@pytest.mark.parametrize(("button", "moves"), [("Yes, add it", True), ("No, leave it", False)])
def test_a_visitors_practice_moves_only_if_they_agree(db, client, first, link, clock, button, moves):
    with client.session_transaction() as cookie:
        cookie["visitor"] = "me"
    for visitor in ("me", "someone else"):
        db.add(
            PracticeQuestion(visitor=visitor, fingerprint="f", template="t", variant={}, updated_at=clock.now)
        )
    db.commit()
    owners = sa.select(PracticeQuestion.person_id).order_by(PracticeQuestion.id)

    tab = Tab(client, link(first)).press("Continue")
    assert db.scalars(owners).all() == [None, None]

    assert "Was it you?" not in tab.press(button).text
    assert db.scalars(owners).all() == [first.person_id if moves else None, None]


def test_practice_history_is_one_but_a_link_alone_shows_only_its_own(
    app, db, clock, rina, first, second, link
):
    variant = bank.template("parameter-count").pin({"sizes": [2, 3]}).record()
    work = [
        PracticeQuestion(
            person_id=member.person_id,
            fingerprint="f",
            template="parameter-count",
            variant=variant,
            updated_at=clock.now,
        )
        for member in (first, second)
    ]
    db.add_all(work)
    by_link = app.test_client()
    by_link.post(link(second))
    rina.post("/account/new", data=ACCOUNT)

    def sees(client):
        return [client.get(f"/history/{question.id}").status_code == 200 for question in work]

    assert [sees(client) for client in (rina, with_password(app), by_link)] == [
        [True, True],
        [True, True],
        [False, True],
    ]


@pytest.fixture
def frame(app, db, make, clock, first):
    """The address of a frame that a course's own site has opened, and the browser that opened it."""
    plan = sets.parse({"title": "Quiz", "questions": [{"template": "parameter-count"}]})
    quiz = problem_sets.create(db, first.course, plan, clock.now)

    def open_frame(use_cookies):
        made = make.api().post(f"/api/v1/problem-sets/{quiz.id}/sign-in-links", json={"student_id": "00042"})
        client = app.test_client(use_cookies=use_cookies)
        return client, client.get(made.json["url"], headers={"Sec-Fetch-Dest": "iframe"}).location

    return open_frame


def test_a_frames_address_opens_nothing_in_another_browser_where_the_frame_keeps_cookies(app, frame):
    client, address = frame(use_cookies=True)

    assert client.get(address).status_code == 200
    assert app.test_client().get(address).status_code == 401


def test_a_tab_without_the_frames_cookie_is_shown_the_way_and_gets_in_by_the_frames_button(app, frame):
    client, address = frame(use_cookies=True)
    page, tab = client.get(address).text, app.test_client()
    button = re.search(r'action="([^"]*/new-tab)"', page)[1]
    fields = dict(re.findall(r'name="(proof|next)" value="([^"]*)"', page))

    refused = tab.get(address).text
    assert "New tab" in refused and fields["proof"] not in refused
    assert f'href="{address[address.index("/sets/") :]}"' in refused
    assert tab.post(button, data=fields | {"proof": "0" * 32}).status_code == 401
    assert tab.post(button, data=fields).location == address
    assert [each.get(address).status_code for each in (tab, client, app.test_client())] == [200, 200, 401]


def test_a_new_tab_does_not_lock_out_a_frame_that_keeps_no_cookies(app, frame):
    client, address = frame(use_cookies=False)
    page = client.get(address).text
    button = re.search(r'action="([^"]*/new-tab)"', page)[1]
    fields = dict(re.findall(r'name="(proof|next)" value="([^"]*)"', page))

    assert app.test_client().post(button, data=fields, follow_redirects=True).status_code == 200
    assert client.get(address).status_code == 200


def test_a_frames_address_ends_however_much_it_is_used_but_lets_an_attempt_be_finished(frame, clock):
    client, address = frame(use_cookies=False)
    question = client.post(address).location
    course = re.sub("/sets/.*", "/account", address)

    seen = []
    for _ in range(3):
        clock.advance(hours=6, seconds=1)
        seen.append((client.get(course).status_code, client.get(question).status_code))

    assert seen == [(200, 200), (401, 200), (401, 401)]
