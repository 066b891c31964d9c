"""A student's pages, with no script."""

import re
from datetime import timedelta

import pytest

from grader.records.courses import student_links
from tests.coursework import REASON, SUM, TRACE, Classroom, reason


@pytest.fixture
def room(make):
    return Classroom(make)


class Seat:
    """One student's browser, on the questions of one attempt."""

    def __init__(self, room, problem_set):
        self.attempt = room.start(problem_set)
        self.client = room.make.client(self.attempt.student)
        self.address = f"/attempts/{self.attempt.id}"

    def page(self, number=1):
        return self.client.get(f"{self.address}/questions/{number}").text

    def form(self, answers, number=1):
        hidden = dict(re.findall(r'type="hidden" name="([\w-]+)" value="([^"]*)"', self.page(number)))
        return hidden | {f"part-{name}": typed for name, typed in answers.items()}

    def post(self, form, action="submit", number=1):
        address = f"{self.address}/questions/{number}"
        return self.client.post(address, data=form | {"action": action}, follow_redirects=True)

    def send(self, answers, action="submit", number=1):
        return self.post(self.form(answers, number), action, number)


def test_looking_at_a_set_starts_nothing_and_starting_twice_gives_one_attempt(room, make):
    exam, client = room.exam(), make.client(make.student(room.course))

    assert "Open now" in client.get(f"/courses/{room.course.id}").text
    assert "The clock starts when you do" in client.get(f"/sets/{exam.id}").text
    first, second = (client.post(f"/sets/{exam.id}") for _ in range(2))
    assert (first.status_code, first.location) == (303, second.location)


def test_homework_names_the_mistake_and_keeps_the_best_try(room):
    seat = Seat(room, room.set())

    slipped = seat.send(room.slip(seat.attempt)).text
    seat.send({"z1": "9 8"})

    assert "The bias seems to be missing" in slipped
    assert "Tries left: 2" in slipped
    assert "6 of 8 points" in seat.client.get(seat.address).text


def test_a_double_click_uses_one_try(room):
    seat = Seat(room, room.set())
    form = seat.form(room.slip(seat.attempt))

    assert ["Tries left: 2" in seat.post(form).text for _ in range(2)] == [True, True]


def test_the_same_answer_again_costs_nothing_and_says_so(room):
    seat = Seat(room, room.set())
    seat.send({"z1": "9 8"})

    page = seat.send({"z1": "9 8"}).text

    assert "already sent this answer" in page
    assert "Tries left: 2" in page


def test_an_unreadable_answer_is_kept_and_shows_no_marks(room):
    seat = Seat(room, room.set())

    reply = seat.send(room.right(seat.attempt) | {"z2": "oops"})

    assert (reply.status_code, 'value="oops"' in reply.text, "Tries left: 3" in reply.text) == (
        422,
        True,
        True,
    )
    assert 'class="verdict"' not in reply.text


def test_the_solution_is_shown_only_for_giving_up_the_other_tries(room):
    seat = Seat(room, room.set())
    assert "solution-heading" not in seat.page()

    page = seat.send({}, "give-up").text

    assert "solution-heading" in page
    assert 'value="submit"' not in page


def test_a_wrong_choice_is_shown_marked_and_an_old_tab_cannot_answer_the_new_variant(room):
    seat = Seat(room, room.set(REASON))
    old_tab = seat.form(reason(room.given(seat.attempt)))

    marked = seat.send(reason(room.given(seat.attempt), right=False)).text
    refused = seat.post(old_tab)

    assert "Incorrect" in marked
    assert "new version of this question" in marked
    assert (refused.status_code, "Tries left: 2" in refused.text) == (409, True)


def test_an_exam_shows_no_marks_until_they_are_released(room):
    exam = room.exam(TRACE, SUM)
    seat = Seat(room, exam)

    assert "Question 2 of 2" in seat.send(room.slip(seat.attempt)).text
    seat.send({"answer": "32"}, "autosave", 2)
    pages = [
        seat.page(),
        seat.client.post(f"{seat.address}/hand-in", follow_redirects=True).text,
        seat.page(),
    ]
    assert not re.search(r"verdict|of \d+ points|bias seems|solution-heading|75%", "".join(pages))

    room.release(exam)
    assert "8 of 10 points" in seat.client.get(seat.address).text


def test_an_answer_that_comes_too_late_is_refused_and_still_shown(room, clock):
    seat = Seat(room, room.exam(SUM))
    form = seat.form({"answer": "31"})
    clock.advance(minutes=61)

    reply = seat.post(form)

    assert (reply.status_code, 'value="31"' in reply.text, "has ended" in reply.text) == (409, True, True)


def test_the_clock_follows_extra_time(room, clock):
    seat = Seat(room, room.exam())
    clock.advance(minutes=50)
    room.extend(seat.attempt, extra_minutes=15)

    assert seat.client.get(f"{seat.address}/clock").json["seconds"] == 25 * 60


def test_switching_language_keeps_the_typed_work(room):
    seat = Seat(room, room.set(SUM))
    form = seat.form({"answer": "17"}) | {"action": "keep"}

    page = seat.client.post(f"{seat.address}/questions/1?lang=bn", data=form, follow_redirects=True).text

    assert '<html lang="bn">' in page
    assert 'value="17"' in page


def test_a_classmate_cannot_open_an_attempt(room, make):
    seat = Seat(room, room.set())
    classmate = make.client(make.student(room.course))

    assert {classmate.get(seat.address + path).status_code for path in ("", "/clock", "/questions/1")} == {
        401
    }
    assert classmate.post(f"{seat.address}/hand-in").status_code == 401


def test_a_set_that_has_not_opened_keeps_its_instructions_back(room, make, clock):
    later = room.set(opens=clock.now + timedelta(days=1), instructions="Use the second table")
    client = make.client(make.student(room.course))

    assert "second table" not in client.get(f"/sets/{later.id}").text
    assert client.post(f"/sets/{later.id}").status_code == 409


def test_a_question_page_costs_the_same_queries_however_long_the_set(room, queries):
    counts = []
    for length in (1, 10):
        seat = Seat(room, room.set(*[TRACE] * length))
        seat.send({"z1": "9 8"})
        with queries() as seen:
            seat.page()
        counts.append(len(seen))

    assert counts[0] == counts[1] <= 4


def test_signing_in_and_starting_take_few_queries_however_long_the_exam(room, app, db, make, clock, queries):
    counts = []
    for length in (2, 10):
        exam, client = room.exam(*[TRACE] * length), app.test_client()
        link = f"/in/{student_links.code_for(db, make.student(room.course), clock.now)}"
        with queries() as signing_in:
            assert client.post(link).status_code == 303
        with queries() as starting:
            assert "Question 1 of" in client.post(f"/sets/{exam.id}", follow_redirects=True).text
        counts.append((len(signing_in), len(starting)))

    assert counts[0] == counts[1]
    # Two of them make sure that the link is not being replaced at this moment.
    assert counts[0][0] <= 5
    assert counts[0][1] <= 13


@pytest.mark.parametrize("action", ["submit", "keep", "autosave"])
def test_a_forgotten_tab_does_not_erase_what_was_typed_in_another(room, action):
    seat = Seat(room, room.exam())
    forgotten = seat.form({})
    seat.send(room.right(seat.attempt), "autosave")

    seat.post(forgotten, action)
    room.hand_in(seat.attempt)

    assert room.points(seat.attempt) == 8


def test_an_old_tab_changes_only_the_parts_that_are_typed_in_it(room):
    seat = Seat(room, room.exam())
    right, wrong = room.right(seat.attempt), {"z2": "9", "y_hat": "9"}
    seat.send(wrong, "autosave")
    old_tab = seat.form(wrong)
    seat.send(right | {"y_hat": "9"}, "autosave")

    seat.post(old_tab | {"part-y_hat": right["y_hat"]}, "keep")

    assert room.view(seat.attempt).questions[0].answers == right


def test_a_part_can_be_emptied_and_can_go_back_to_what_it_was(room):
    seat = Seat(room, room.exam(SUM))
    form = seat.form({"answer": "7"})

    counter = seat.post(form, "autosave").json["counter"]
    seat.post(form | {"part-answer": "", "edited": f'{{"answer": {counter}}}'}, "autosave")

    assert room.view(seat.attempt).questions[0].answers == {}


def test_homework_marks_what_stands_in_the_boxes_and_not_another_tabs_draft(room):
    seat = Seat(room, room.set())
    right = room.right(seat.attempt)
    this_tab = seat.form({"z1": right["z1"]})
    seat.send(right, "autosave")

    seat.post(this_tab)

    assert room.points(seat.attempt) == 2


@pytest.mark.parametrize(
    ("typed", "action", "points"),
    [("32", "keep", 2), ("32", "submit", 2), ("32 ", "autosave", 2), ("64/2", "submit", 2)],
)
def test_an_answer_saved_before_the_due_time_keeps_its_points(room, clock, typed, action, points):
    exam = room.exam(SUM, due=clock.now + timedelta(minutes=30), late_penalty_percent=50)
    seat = Seat(room, exam)
    seat.send({"answer": "32"}, "autosave")
    clock.advance(minutes=40)

    seat.send({"answer": typed}, action)
    room.hand_in(seat.attempt)

    assert room.points(seat.attempt) == points


def test_a_draft_that_is_saved_again_or_refused_after_the_due_time_keeps_its_time(room, clock):
    exam = room.exam(due=clock.now + timedelta(minutes=30), late_penalty_percent=50)
    seat = Seat(room, exam)
    typed = {"z1": room.right(seat.attempt)["z1"], "z2": "oops"}
    room.draft(seat.attempt, typed)
    clock.advance(minutes=40)

    room.draft(seat.attempt, typed)
    assert seat.send(typed).status_code == 422
    room.hand_in(seat.attempt)

    assert room.points(seat.attempt) == 2


def test_a_later_close_gives_back_each_question_with_new_numbers_where_it_can(room, clock):
    homework = room.set(SUM, SUM, TRACE, closes=clock.now + timedelta(hours=1))
    seat = Seat(room, homework)
    numbers = room.given(seat.attempt, 3)
    clock.advance(hours=2)
    seat.client.get(seat.address)
    assert "solution-heading" in seat.page(1)

    room.edit(homework, SUM, SUM, TRACE, closes=clock.now + timedelta(hours=1))

    assert [question.can_submit for question in room.view(seat.attempt).questions] == [True, True, True]
    assert room.given(seat.attempt, 3) != numbers


def test_an_exam_can_be_handed_in_though_the_template_of_one_question_is_gone(room, db):
    seat = Seat(room, room.exam(TRACE, SUM))
    seat.send(room.right(seat.attempt))
    question = room.fresh(seat.attempt).questions[0]
    question.variant = question.variant | {"template": "removed"}
    db.commit()

    assert "Hand in now" in seat.client.get(seat.address).text


@pytest.mark.parametrize("action", ["submit", "autosave"])
def test_an_open_tab_whose_template_is_gone_is_not_told_of_other_templates(room, db, action):
    seat = Seat(room, room.exam(TRACE, SUM))
    form = seat.form(room.right(seat.attempt))
    question = room.fresh(seat.attempt).questions[0]
    question.variant = question.variant | {"template": "removed"}
    db.commit()

    reply = seat.post(form, action)

    assert reply.status_code == 500
    assert "Tell your instructor" in reply.text
    assert "among the templates" not in reply.text


MASK = """
title = "A mask"
text = "Keep the entries of $W$ where $U$ is positive."
givens.W = { value = "tenths(-1, 1, 3, 3)", show = false }
givens.U = { value = "tenths(-1, 1, 3, 3)", show = false }
steps.H = { value = "W * (U > 0)", answer = "formula", using = ["W", "U"] }
"""


@pytest.mark.parametrize(("typed", "is_flagged"), [("W * ~U", True), ("W * U", False), ("W @ U", False)])
def test_an_exam_tells_of_a_formula_that_cannot_be_run_but_not_of_a_wrong_one(
    room, tmp_path, monkeypatch, typed, is_flagged
):
    (tmp_path / "mask.toml").write_text(MASK)
    monkeypatch.setenv("GRADER_QUESTIONS_DIR", str(tmp_path))
    seat = Seat(room, room.exam({"template": "mask"}))

    seat.send({"H": typed}, "save")

    assert ("needs true or false" in seat.page()) == is_flagged
    assert ("Part of it cannot be read" in seat.client.get(seat.address).text) == is_flagged
    assert "other values" not in seat.page()
