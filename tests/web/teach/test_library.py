import tomllib

import pytest

from tests.takeaway import picture
from tests.web.teach.tab import Tab

ENTRIES = "//ul[@class='card rows']/li/p/a"


@pytest.fixture
def library(tab):
    return tab.open("/teach").follow("Your library")


def write(tab, text):
    return tab.follow("Numeric question").fill("Question", text).fill("Right answer", "0.5")


def test_a_question_written_in_one_set_can_be_added_to_another(tab, room):
    first, second = (f"/teach/sets/{room.set().id}/questions" for _ in range(2))
    write(tab.open(first).follow("Add a question"), "Half of $x$?").press("Add to the set")

    tab.open(second).follow("Add a question").follow("Half of x?").press("Add to the set")

    assert "Half of x?" in tab.text and tab.open("/teach/library").texts(ENTRIES) == ["Half of x?"]


def test_the_mathematics_in_a_title_is_not_shown_as_tex(library):
    write(library, r"What is $\sigma(0)$?").press("Save the question")

    assert library.texts(ENTRIES) == ["What is σ(0)?"]
    assert '"What is σ(0)?" will leave' in library.follow("Remove").text


def test_an_edit_in_a_set_changes_the_librarys_copy_only_if_that_is_ticked(tab, room):
    address = f"/teach/sets/{room.set().id}/questions"
    write(tab.open(address).follow("Add a question"), "One").press("Add to the set")
    edit = tab.page.xpath("//a[starts-with(., 'Edit')]/@href")[-1]

    tab.open(edit).fill("Question", "Two").press("Save the question")
    tab.open(edit).fill("Question", "Three").fill("Change the copy", False).press("Save the question")

    assert tab.open("/teach/library").texts(ENTRIES) == ["Two"]


def test_a_figure_is_shown_and_travels_in_the_downloaded_file(library):
    write(library, "Look:").fill("A PNG or JPEG", picture()).fill("What it shows", "A [small] net")
    [image] = library.press("Add the figure").page.xpath("//section[@id='preview']//img")
    assert image.get("alt") == "A small net" and library.client.get(image.get("src")).data == picture()

    content = library.press("Save the question").follow("Download").response.data
    library.open("/teach/library").follow("Remove").press("Remove the question")
    library.fill("A question or a set", content).press("Add to the library")

    assert len(tomllib.loads(content.decode())["images"]) == 1
    assert library.follow("Look").page.xpath("//section[@id='preview']//img/@src") == [image.get("src")]


def test_a_file_that_is_no_figure_is_refused_and_the_text_is_kept(library):
    write(library, "Look:").fill("A PNG or JPEG", b"<svg/>").press("Save the question")

    assert "not a whole PNG" in library.error("A PNG or JPEG") and library.box("Question").value == "Look:"


def test_a_set_file_gives_its_own_questions_once(library):
    content = b'title = "T"\nquestions = [{template = "shapes"}, {pool = [{text = "Mine", answer = 1}]}]'

    for _ in range(2):
        library.fill("A question or a set", content).press("Add to the library")

    assert library.texts(ENTRIES) == ["Mine"] and "there already" in library.text


def test_an_old_tab_is_told_of_a_change_and_keeps_what_was_typed(library):
    write(library, "One").press("Save the question").follow("One")
    Tab(library.client, library.address).fill("Question", "Two").press("Save the question")

    library.fill("Question", "Three").press("Save the question")

    assert library.status == 409 and library.box("Question").value == "Three"
    assert library.press("Save the question").texts(ENTRIES) == ["Three"]


def test_tex_that_cannot_be_read_is_pointed_out(library):
    assert r"as typed: \nosuch" in write(library, r"$\nosuch x$").press("Update the preview").text
