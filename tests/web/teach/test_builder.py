import tomllib
from datetime import UTC, datetime

import pytest

from grader import bank, sets
from grader.records.assignments import problem_sets, unpublished_sets
from grader.web.pages.teach.editors import editor_of
from tests.coursework import CHOICE, SUM, TRACE

TITLES = "//ol[@class='question-list']//h2"


@pytest.fixture
def draft(tab):
    return tab.follow("New problem set").fill("Title", "Week 1").press("Create the set")


def saved(tab):
    return tomllib.loads(tab.follow("Save as a file").response.text)


def only_set(room):
    room.db.expire_all()
    [problem_set] = problem_sets.in_course(room.db, room.course.id)
    return problem_set


def key_of(tab, part):
    return [box.value for box in tab.page.xpath("//input[@name=$name]", name=f"key-part-{part}")]


def test_students_see_nothing_of_a_draft_until_it_is_published(tab, room, make):
    student = make.client(make.student(room.course))
    tab.follow("New problem set").press("Use this set: Homework")
    assert "how an MLP computes" not in student.get(f"/courses/{room.course.id}").text

    tab.press("Publish")

    assert "how an MLP computes" in student.get(f"/courses/{room.course.id}").text
    assert unpublished_sets.in_course(room.db, room.course.id) == []


def test_a_draft_is_published_once_however_often_the_form_is_sent(tab, room):
    draft = unpublished_sets.create(room.db, room.course, room.plan(), room.clock.now)

    statuses = [tab.client.post(f"/teach/drafts/{draft.id}/publish").status_code for _ in range(2)]

    assert statuses == [303, 404]
    assert only_set(room).title == "Quiz"


def test_an_empty_draft_cannot_be_published(tab, room):
    draft = unpublished_sets.create(
        room.db, room.course, unpublished_sets.with_settings({"title": "Empty"}), room.clock.now
    )

    reply = tab.client.post(f"/teach/drafts/{draft.id}/publish", follow_redirects=True)

    assert "Add a question before you publish" in reply.text


@pytest.mark.parametrize("template", bank.templates().values(), ids=lambda template: template.id)
def test_every_template_has_a_form_with_a_preview_and_can_be_added_as_it_comes(draft, template):
    draft.follow("Add a question").follow(str(template.title))
    assert "Worked solution" in draft.text

    draft.press("Add to the set")

    assert saved(draft)["questions"] == [{"template": template.id, "points": 1}]


def test_a_templates_settings_shape_the_preview_and_are_there_when_it_is_opened_again(draft):
    draft.follow("Add a question").follow("Forward pass").fill("Sizes", "2, 4, 1").fill("Hidden", "tanh")
    assert len(key_of(draft.press("Update the preview"), "z1")) == 4

    draft.fill("Points", "2.5").press("Add to the set").follow("Edit question 1")

    assert [draft.box(label).value for label in ("Sizes", "Hidden", "Points")] == ["2-4-1", "tanh", "2.5"]


@pytest.mark.parametrize(
    ("label", "typed", "message"),
    [
        ("Sizes", "two", "such as 2-3-1"),
        ("Points", "0", "Must be greater than"),
        ("Decimals", "99", "whole number"),
    ],
)
def test_a_bad_setting_is_told_beside_its_box_and_adds_nothing(draft, label, typed, message):
    draft.follow("Add a question").follow("Forward pass").fill("Hidden", "relu").fill(label, typed)

    draft.press("Add to the set")

    assert draft.status == 422
    assert message in draft.error(label)
    assert (draft.box(label).value, draft.box("Hidden").value) == (typed, "relu")
    assert draft.follow("Cancel").texts(TITLES) == []


@pytest.mark.parametrize("template", bank.templates().values(), ids=lambda template: template.id)
def test_any_templates_pinned_numbers_pass_through_their_boxes_unchanged(template):
    record = template.configure({}).draw(1).record()
    editor = editor_of(sets.Source(template=template.id, given=record["given"]))

    assert template.pin(editor.source()["given"]).record()["given"] == record["given"]


def test_pinned_numbers_are_edited_in_boxes_and_may_change_their_size(draft):
    draft.follow("Add a question").follow(str(bank.template("parameter-count").title))
    draft.fill("Give everyone", True).press("Add to the set").follow("Edit question 1")

    draft.fill("sizes", "2, 3, 4, 5, 1").fill("bias", "no").press("Update the preview")

    assert key_of(draft, "total") == [str(6 + 12 + 20 + 5)]


def test_the_variant_in_the_preview_can_be_given_to_everyone(draft):
    draft.follow("Add a question").follow(str(bank.template("parameter-count").title))
    total = key_of(draft, "total")

    draft.fill("Give everyone", True).press("Add to the set").follow("Edit question 1")

    assert key_of(draft, "total") == total
    assert "The same for everyone" in draft.press("Save the question").text


def test_a_typed_network_gets_the_key_that_the_textbook_gives(draft):
    draft.follow("Add a question").follow("Your own network")
    boxes = {"Input x": "1, 1/2", "Weights W1": "[[0.3, -0.2], [0.5, 0.1]]", "Biases b1": "0.1 −0.1"}
    for label, typed in boxes.items():
        draft.fill(label, typed)

    draft.press("Add to the set").follow("Edit question 1")

    assert key_of(draft, "z1") == ["0.3000", "0.4500"]
    assert draft.box("Weights W1").value == "0.3, -0.2\n0.5, 0.1"


def test_resizing_a_network_keeps_every_typed_weight_that_has_a_place(draft):
    draft.follow("Add a question").follow("Your own network").fill("Input x", "7, 8").fill(
        "Layer sizes", "2-3-2-1"
    )
    draft.fill("Weights W1", "1 2\n3 1/2").fill("Biases b1", "five, 6")
    assert "Resize" in draft.press("Add to the set").error("Layer sizes")

    draft.press("Resize")

    assert draft.box("Input x").value == "7, 8"
    assert [draft.box(name).value for name in ("Weights W1", "Biases b1")] == [
        "1, 2\n3, 0.5\n0, 0",
        "five, 6",
    ]
    draft.fill("Biases b1", "5, 6, 7")
    assert len(saved(draft.press("Add to the set"))["questions"][0]["given"]["layers"]) == 3


def test_weights_typed_the_wrong_way_round_are_refused(draft):
    draft.follow("Add a question").follow("Your own network").fill("Layer sizes", "2-3-1").press("Resize")

    draft.fill("Weights W1", "1 2 3\n4 5 6").press("Add to the set")

    assert "3 rows of 2" in draft.error("Weights W1")


def test_a_written_choice_needs_its_right_answer_and_leaves_out_empty_boxes(draft):
    draft.follow("Add a question").follow("Choice question").fill("Question", "Which is <b>linear</b>?")
    draft.fill("Choice 1", "ReLU").fill("Choice 3", "identity")
    assert "Mark the right choice" in draft.press("Add to the set").text

    draft.fill("Choice 3 is right", True).press("Add to the set")

    assert draft.texts(TITLES) == ["Which is <b>linear</b>?"]
    [question] = saved(draft)["questions"]
    assert (question["choices"], question["answer"]) == (["ReLU", "identity"], "identity")


def test_a_written_number_is_read_as_a_students_would_be(draft):
    draft.follow("Add a question").follow("Numeric question").fill("Question", "Half of a half?")
    assert draft.fill("Right answer", "a quarter").press("Add to the set").error("Right answer")

    draft.fill("Right answer", "1/4").press("Add to the set")

    assert saved(draft)["questions"][0]["answer"] == 0.25


def test_a_pool_is_made_changed_and_never_picks_more_than_it_holds(draft):
    draft.follow("Add a question").follow("Add a pool").fill("Forward pass", True)
    draft.fill("Forward pass on a batch", True).fill("Questions for each student", "3").press(
        "Add to the set"
    )
    assert "holds only 2" in draft.error("Questions for each student")
    draft.fill("Questions for each student", "2").press("Add to the set")

    draft.follow("Edit entry 2").fill("Difficulty", "easy").press("Save the question")
    draft.follow("Remove entry 1").press("Remove the question")

    entry = {"template": "batch-forward", "params": {"difficulty": "easy"}}
    assert saved(draft)["questions"] == [{"pool": [entry], "points": 1}]


def test_a_question_becomes_a_pool_and_keeps_its_points(tab, room):
    tab.open(f"/teach/sets/{room.set(CHOICE | {'points': 2}).id}/questions").follow("Make a pool").follow(
        "Forward pass"
    )

    tab.press("Save the question")

    pool = [CHOICE, {"template": "forward-pass"}]
    assert saved(tab)["questions"] == [{"pool": pool, "points": 2}]


def test_removing_a_pools_entry_twice_does_not_take_its_neighbour(tab, room):
    problem_set = room.set({"pool": [{"template": "shapes"}] * 3})
    address = tab.open(f"/teach/sets/{problem_set.id}/questions").follow("Remove entry 1").address

    assert [tab.client.post(address).status_code for _ in range(2)] == [303, 409]


def test_questions_move_and_are_removed_only_after_asking(tab, room):
    tab.open(f"/teach/sets/{room.set(TRACE, SUM, CHOICE).id}/questions").press("Move question 3 up")
    assert tab.follow("Remove question 1").follow("Cancel").texts(TITLES)[0] == "Forward pass"

    tab.follow("Remove question 1").press("Remove the question")

    assert tab.texts(TITLES) == [CHOICE["text"], SUM["text"]]


def test_a_question_that_students_have_seen_is_not_removed(tab, room):
    problem_set = room.set(TRACE, SUM)
    questions = f"/teach/sets/{problem_set.id}/questions"
    tab.open(questions).follow("Remove question 2")
    room.start(problem_set)

    tab.press("Remove")

    assert "Drop it from the marks instead" in tab.text
    assert "Remove question 2" not in tab.open(questions).text
    assert len(only_set(room).questions) == 2


def test_times_are_typed_in_the_courses_zone_and_follow_through_in_percent(tab, room):
    room.course.time_zone = "Asia/Dhaka"
    tab.open(f"/teach/sets/{room.set().id}/settings").fill("Due", "2030-03-10T17:00")

    tab.fill("Credit for follow-through", "50").press("Save the settings")

    assert (only_set(room).due_at, only_set(room).follow_through) == (
        datetime(2030, 3, 10, 11, tzinfo=UTC),
        0.5,
    )
    assert tab.follow("Change the settings").box("Due").value == "2030-03-10T17:00"


def test_saving_the_settings_untouched_changes_nothing(tab, room):
    problem_set = room.exam(closes="2030-04-01", tries=2, follow_through=0.7, instructions="One.\nTwo.")
    before = problem_sets.plan_of(problem_set)

    tab.open(f"/teach/sets/{problem_set.id}/settings").press("Save the settings")

    assert problem_sets.plan_of(only_set(room)) == before


def test_homework_that_becomes_an_exam_takes_an_exams_usual_settings(draft):
    draft.follow("Change the settings").fill("Kind", "exam").press("Save the settings")

    assert "Tries No limit Marks Shown when you release them" in " ".join(draft.texts("//dl/*"))


@pytest.mark.parametrize(
    ("label", "typed", "message"),
    [
        ("Closes", "2030-03-10T02:30", "clocks change"),
        ("Closes", "2029-01-01T10:00", "after opens"),
        ("Late penalty", "10", "needs a due time"),
        ("Credit for follow-through", "nan", "0 to 100"),
        ("Title", " ", "needed"),
    ],
)
def test_bad_settings_are_told_beside_their_box_and_change_nothing(draft, room, label, typed, message):
    room.course.time_zone = "America/New_York"
    room.db.commit()
    draft.follow("Change the settings").fill("Opens", "2030-03-01T10:00").fill(label, typed)

    draft.press("Save the settings")

    assert message in draft.error(label)
    assert draft.box("Opens").value == "2030-03-01T10:00"
    assert "When published" in draft.follow("Cancel").text


@pytest.mark.parametrize("name", sets.ready())
def test_a_saved_set_loads_again_as_it_was(tab, room, name):
    content = sets.to_toml(sets.ready_set(name)).encode()

    tab.follow("New problem set").fill("Set file", content).press("Load the file")

    assert saved(tab) == tomllib.loads(content.decode())


def test_a_bad_set_file_is_refused_with_the_place_of_the_fault(tab):
    content = b'title = "A"\n[[questions]]\ntemplate = "shapes"\npoint = 2'

    tab.follow("New problem set").fill("Set file", content).press("Load the file")

    assert 'Question 1, point: there is no such key. Did you mean "points"?' in tab.error("Set file")


def test_a_set_is_copied_only_into_a_course_that_one_teaches(tab, room, make):
    mine, theirs = make.course("Mine"), make.course("Theirs")
    make.instructor(mine, room.teacher)
    make.assistant(theirs, room.teacher)
    address = f"/teach/sets/{room.set().id}/copy"

    assert tab.client.post(address, data={"title": "A", "course": theirs.id}).status_code == 422
    tab.open(address).fill("Into the course", str(mine.id)).press("Make the copy")

    assert [draft.settings["title"] for draft in unpublished_sets.in_course(room.db, mine.id)] == [
        "Copy of Quiz"
    ]


def test_a_copy_leaves_out_a_dropped_question(tab, room, make):
    original = room.set({"text": "Dropped", "answer": 1}, {"text": "Kept", "answer": 2})
    tab.client.post(f"/teach/sets/{original.id}/questions/{original.questions[0].id}/drop")

    tab.open(f"/teach/sets/{original.id}/copy").press("Make the copy")
    by_api = make.api().post(f"/api/v1/problem-sets/{original.id}/copies", json={}).json

    [draft] = unpublished_sets.in_course(room.db, room.course.id)
    assert [each["text"] for each in (*draft.questions, *by_api["questions"])] == ["Kept", "Kept"]


def test_the_preview_marks_answers_and_records_nothing(tab, room):
    problem_set = room.set(TRACE, SUM)

    tab.open(f"/teach/sets/{problem_set.id}/preview").follow("2").fill("Answer", "32").press(
        "Mark my answers"
    )

    assert "100%" in tab.text
    assert not problem_sets.has_attempts(room.db, problem_set)


def test_a_broken_template_file_is_named(draft, tmp_path, monkeypatch):
    (tmp_path / "mine.py").write_text("1 / 0")
    monkeypatch.setenv("GRADER_QUESTIONS_DIR", str(tmp_path))

    assert "mine.py: ZeroDivisionError" in draft.follow("Add a question").text


def test_the_preview_can_be_read_in_bengali_while_other_pages_stay_english(tab, room):
    tab.client.environ_base["HTTP_ACCEPT_LANGUAGE"] = "bn"

    assert "Forward pass" in tab.open(f"/teach/sets/{room.set().id}/preview").text
    assert "Forward pass" not in tab.follow("বাংলা").text
    assert tab.follow("Questions").texts(TITLES) == ["Forward pass"]


@pytest.mark.parametrize(("name", "warnings"), [("interview-corner", 2), ("interview-corner-fresh", 0)])
def test_the_builder_says_which_questions_have_a_public_solution(room, make, name, warnings):
    draft = unpublished_sets.create(room.db, room.course, sets.ready_set(name), room.clock.now)

    page = make.client(room.teacher).get(f"/teach/drafts/{draft.id}/questions").text

    assert page.count("Anyone can see its solution") == warnings


def test_an_exam_is_published_only_once_its_opening_is_chosen(tab, room, db):
    tab.open(f"/teach/courses/{room.course.id}/new-set").press("Use this set: Exam").press("Publish")
    assert "has passed" in tab.fill("Opens", "2030-03-01T09:00").press("Publish for").error("Opens")
    assert problem_sets.in_course(db, room.course.id) == []

    tab.fill("Opens", "2030-03-05T09:00").press("Publish for")

    assert problem_sets.in_course(db, room.course.id)[0].opens_at.day == 5


def test_a_started_set_says_what_cannot_change_before_it_is_tried(tab, room, make):
    student, homework, exam = make.student(room.course), room.set(SUM, CHOICE), room.exam(SUM, CHOICE)
    room.start(homework, student)
    room.start(exam, student)

    text = tab.open(f"/teach/sets/{homework.id}/questions").text
    assert "you cannot move or remove a question" in text and "Add a question" in text
    text = tab.open(f"/teach/sets/{exam.id}/questions").text
    assert "you cannot add, move or remove a question" in text and "Add a question" not in text


def test_a_question_with_no_title_is_listed_by_its_first_words(tab, room):
    short, long = ({"text": text, "answer": 1} for text in ("Find $\\sigma$ here.", "Find " + "a" * 99))

    tab.open(f"/teach/sets/{room.set(short, long).id}/questions")

    assert tab.texts(TITLES) == ["Find σ here.", "Find " + "a" * 54 + "…"]
