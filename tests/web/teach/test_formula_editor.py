import tomllib

import pytest

from grader import bank, sets
from grader.engine.question_files import QuestionFile
from grader.sets.question_files import examples, questions_from_toml, starting_question
from grader.web.pages.teach.editors import editor_of

FILES = [each.id for each in bank.templates().values() if isinstance(each, QuestionFile)]


@pytest.fixture
def editor(tab, room):
    tab.open(f"/teach/sets/{room.set().id}/questions").follow("Add a question").follow("Question with steps")
    return tab.fill("Question", "Work it out.")


def write(tab, noun, *lines):
    """Without a script, another empty line comes with each preview."""
    for number, line in enumerate(lines, 1):
        name, formula = line.split(" = ")
        tab.fill(f"Name of {noun} {number}", name).fill(f"Formula of {noun} {number}", formula)
        tab.press("Update the preview")
    return tab


def key_of(tab, part):
    return [box.value for box in tab.page.xpath("//input[@name=$name]", name=f"key-part-{part}")]


def saved(tab):
    return tomllib.loads(tab.follow("Save as a file").response.text)["questions"][-1]


def test_givens_and_steps_give_a_key_and_are_saved_as_a_question_file(editor):
    write(editor, "given", r"W = \begin{bmatrix} 1 & -2 \\ 3 & 0.5 \end{bmatrix}", "x = 2 4")
    write(editor, "step", "z = W @ x")
    assert key_of(editor, "z") == ["-6.0000", "8.0000"] and "the same answers" in editor.text

    question = saved(editor.press("Add to the set"))

    assert (question["givens"], question["steps"]) == (
        {"W": [[1, -2], [3, 0.5]], "x": [2, 4]},
        {"z": "W @ x"},
    )


def test_an_error_stands_beside_its_line_and_nothing_typed_is_lost(editor):
    write(editor, "given", "W = tenths(-1, 1, (2, 3))", "x = integers(1, 5, 2)")
    write(editor, "step", "s = 2 * x", "z = W @ x").press("Add to the set")

    assert editor.status == 422
    assert editor.error("Formula of step 2") == "W @ x: W is 2 × 3 and x has 2 entries."
    assert editor.box("Formula of given 1").value == "tenths(-1, 1, (2, 3))"


def test_a_name_that_is_used_twice_is_refused(editor):
    assert "already a line for z" in write(editor, "step", "z = 1", "z = 2").error("Formula of step 2")


def test_steps_keep_the_order_that_they_are_moved_into_through_a_saved_file(editor):
    write(write(editor, "given", "n = integer(1, 900)"), "step", "a = n + 1", "b = 2 * n")
    editor.page.get_element_by_id("steps-2-label").value = "Double"

    editor.press("Move step 2 up").press("Add to the set")

    assert list(saved(editor)["steps"]) == ["b", "a"]


def test_the_check_says_what_to_change(editor):
    write(write(editor, "given", "n = integer(1, 4)"), "step", "m = 7 * n + 1")

    assert "draws were different, so classmates will share numbers" in editor.text


def test_a_mistake_of_ones_own_is_named_for_the_student(editor, room):
    write(write(editor, "given", "k = integer(3, 900)"), "step", "n = k * k + 1")
    editor.fill("Formula of mistake 1", "k * k").fill("Message for mistake 1", "Count the bias.")

    variant = sets.parse_question(saved(editor.press("Add to the set"))).variant(1)

    assert str(variant.grade({"n": variant.given["k"] ** 2}).parts["n"].message) == "Count the bias."


@pytest.mark.parametrize(
    ("template", "example"), [*((id_, "") for id_ in FILES), *(("", n) for n in examples())]
)
def test_whatever_one_starts_from_passes_through_the_form_unchanged(template, example):
    start = starting_question(template, example)

    before, after = (each.variant(1) for each in (start, sets.Source(**editor_of(start).source())))

    assert (after.given, after.key) == (before.given, before.key)
    assert [str(part.label) for part in after.parts] == [str(part.label) for part in before.parts]


@pytest.mark.parametrize("template", FILES)
def test_a_copy_of_one_case_has_the_key_of_that_case(template):
    original = bank.template(template)
    for case in list(original.fields.get("cases", ()))[-2:]:
        copy = sets.Source(**editor_of(starting_question(template, case)).source()).variant(1)

        assert original.pin(copy.record()["given"] | {"case": case}).key == copy.key


def test_a_template_that_is_a_file_opens_in_the_editor(tab, room):
    tab.open(f"/teach/sets/{room.set().id}/questions/new/template?template=attention").follow("Open ")

    assert tab.box("Formula of step 1").value and "Worked solution" in tab.text


def test_an_example_is_saved_to_the_library_and_downloaded_as_a_question_file(tab):
    tab.open("/teach/library").follow("One neuron and its loss")
    assert "Checked on" in tab.text

    content = tab.press("Save the question").follow("Download").response.data

    [source], _images = questions_from_toml(content, {})
    assert list(source.variant(1).key) == ["z", "a", "L", "dw"]
