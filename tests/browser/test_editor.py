"""Writing a question, with the script that previews it."""

from playwright.sync_api import expect

from tests.coursework import Classroom
from tests.takeaway import picture


def test_a_question_is_previewed_checked_and_saved_as_it_is_typed(make, open_page, check_accessibility):
    room = Classroom(make)
    page = open_page(room.teacher, viewport={"width": 360, "height": 740})
    page.goto(f"/teach/sets/{room.set().id}/questions/new/formulas")
    page.get_by_label("Question", exact=True).fill("Find $z$.")
    page.get_by_text("Add a figure").click()
    page.get_by_label("A PNG").set_input_files(
        {"name": "a.png", "mimeType": "image/png", "buffer": picture()}
    )
    page.get_by_label("What it shows").fill("A net")
    page.get_by_role("button", name="Add the figure").click()

    page.get_by_label("Formula of given 1").fill("W = tenths(-1, 1, (2, 3))")
    page.get_by_label("Formula of given 2").fill("x = integers(-3, 3, 2)")
    page.get_by_label("Formula of step 1").fill("z = W @ x")
    expect(page.locator("#steps-1 .field-error")).to_contain_text("W is 2 × 3 and x has 2 entries")
    expect(page.get_by_label("Formula of step 1")).to_be_focused()
    page.get_by_label("Formula of given 2").fill("x = integers(-3, 3, 3)")

    expect(page.locator("#findings")).to_contain_text("Checked on")
    expect(page.locator(".field-error")).to_have_count(0)
    expect(page.get_by_alt_text("A net")).to_have_js_property("naturalWidth", 30)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    check_accessibility(page)
    page.get_by_role("button", name="Add to the set").click()
    expect(page.get_by_role("heading", name="Find").locator("math")).to_have_text("z")


def test_a_students_ticks_are_saved_and_marked(make, open_page):
    room = Classroom(make)
    student = make.student(room.course)
    ticks = {"text": "Bounded?", "choices": ["tanh", "ReLU", "sigmoid"], "answer": ["tanh", "sigmoid"]}
    attempt = room.start(room.set(ticks), student)
    page = open_page(student)
    page.goto(f"/attempts/{attempt.id}/questions/1")

    page.get_by_label("tanh").check()
    page.get_by_label("sigmoid").check()
    expect(page.locator("#saved")).to_have_text("Saved")
    page.reload()
    page.locator("main button.primary").click()

    expect(page.locator(".verdict")).to_have_text("Correct")


def test_the_bengali_font_can_be_fetched_by_a_device_that_lacks_one(page):
    page.goto("/?lang=bn")

    assert (
        page.evaluate("""async () => (await document.fonts.load('1em "Hind Siliguri"', 'ক')).length""") == 1
    )
