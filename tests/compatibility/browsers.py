"""Practice, an exam and a launch in an LMS's frame, in Firefox and WebKit."""

import pytest
from selenium.webdriver import ActionChains, Keys

from grader.web.auth.browser import COOKIE
from tests.compatibility import drivers
from tests.compatibility.drivers import Phone
from tests.coursework import CHOICE, SUM
from tests.lms.connected import ConnectedClassroom
from tests.lms.lti.launching import STUDENT

BOX = ".answers input[type=text]"
MATHEMATICS = r"""
$$W = \begin{bmatrix} 0.5 & -1.25 \\ -2 & 3 \end{bmatrix} \begin{pmatrix} x_1 \\ x_2 \end{pmatrix}$$

$$f(z) = \begin{cases} z & \text{if } z > 0 \\ 0.01 z & \text{otherwise} \end{cases}$$

$$\hat{y} = \frac{1}{1 + e^{-z}} \qquad \bar{x} = \frac{1}{n} \sum_{i=1}^{n} x_i$$

$$\mathrm{softmax}\left(\frac{Q K^\top}{\sqrt{d_k}}\right) V \qquad \sqrt{\frac{2}{n}}$$

$$\begin{aligned} \frac{\partial L}{\partial W^{(1)}_{2,1}} &= \delta^{(1)}_2 x_1 \\
&= \|w\|^2 \end{aligned}$$

প্রথম লেয়ারের $\mathbf{z}^{(1)}$, $\sigma'(z)$ এবং $\hat{m}_t$ বের করুন: $\text{ক্ষতি} = -\ln \hat{y}$।
"""


@pytest.fixture(scope="module", params=[drivers.firefox, drivers.webkit])
def driver(request, tmp_path_factory):
    with request.param(tmp_path_factory.mktemp("browser")) as driver:
        yield driver


@pytest.fixture
def phone(driver, site):
    phone = Phone(driver)
    phone.open(f"{site.url}/healthz")
    driver.delete_all_cookies()
    yield phone
    phone.close_other_tabs()
    phone.open("about:blank")


@pytest.fixture
def room(make, site):
    return ConnectedClassroom(make)


def sit(phone, site, make, attempt):
    phone.driver.add_cookie({"name": COOKIE, "value": make.sign_in_token(attempt.student)})
    phone.open(f"{site.url}/attempts/{attempt.id}/questions/1")


def launch(phone, lms, query=""):
    phone.open(f"{lms.url}/course?user={STUDENT.sub}&link=1{query}")
    phone.enter_frame()


def test_practice_is_read_saved_marked_and_translated(phone, site):
    phone.open(f"{site.url}/practice/parameter-count/easy/1")
    phone.type(BOX, "3/4")
    phone.sees("Saved")
    phone.driver.refresh()
    assert phone.find(BOX).get_property("value") == "3/4"

    phone.type(BOX, "100000")
    phone.press("Submit")
    phone.sees("Not right yet.")
    phone.press("Give me a hint")
    phone.sees("Hint 1 of")
    phone.press("বাংলা")
    phone.sees("আপনার উত্তর")

    assert phone.find(BOX).get_property("value") == "100000"
    assert phone.fits()


def test_a_typed_formula_is_typeset(phone, site):
    phone.open(f"{site.url}/practice/derive-it/easy/1")
    phone.type("textarea", "1 / (1 + exp(-2))")

    assert phone.find(".echo mfrac").size["height"] > 15


@pytest.mark.parametrize(
    "address",
    ["batch-forward/medium/1?lang=en", "attention/medium/1?lang=bn", "notation/hard/1?lang=en"],
)
def test_a_question_and_its_solution_fit(phone, site, address):
    name = address.partition("/")[0]
    phone.open(f"{site.url}/practice/{address}")
    phone.photograph(name)
    phone.find("button[value=solution]").click()
    phone.find("#solution")
    phone.photograph(f"{name}-solution")

    assert phone.fits()


def test_brackets_are_tall_and_no_sign_is_missing(phone, site, make, room):
    sit(phone, site, make, room.start(room.set({"text": MATHEMATICS, "answer": 1})))
    phone.photograph("mathematics")

    heights = phone.run("""[...document.querySelectorAll(".fenced")].map((fence) =>
        [fence, fence.children[1]].map((each) => each.getBoundingClientRect().height))""")
    assert len(heights) >= 4 and all(outer >= inner > 20 for outer, inner in heights)
    signs = phone.run("""[...document.querySelectorAll("mo")]
        .filter((sign) => "−∑".includes(sign.textContent))
        .map((sign) => sign.getBoundingClientRect().width)""")
    assert len(signs) >= 5 and min(signs) > 4
    assert phone.fits()


def test_an_exam_outlives_a_dropped_connection_and_a_closed_page(phone, site, make, room):
    attempt = room.start(room.exam(SUM, CHOICE))
    sit(phone, site, make, attempt)

    site.reachable = False
    phone.type(BOX, "32")
    phone.sees("Not saved yet")
    phone.press("Save and go on")
    phone.sees("There is no connection")
    site.reachable = True
    phone.sees("Question 2 of 2")

    site.reachable = False
    phone.press("identity")
    phone.sees("Not saved yet")
    phone.open("about:blank")
    site.reachable = True
    phone.open(f"{site.url}/attempts/{attempt.id}")
    phone.until(lambda: phone.run("localStorage.length") == 0)
    phone.until(lambda: "Not answered" not in phone.run("document.body.innerText"))
    phone.press("Hand in")
    phone.press("Hand in now")
    phone.sees("your answers are recorded")

    assert room.points(attempt) == 3


def test_a_frame_keeps_an_unsent_answer_until_the_next_launch(phone, site, room, lms):
    link = lms.add_link({"problem_set": str(room.sums().id)})
    launch(phone, lms, "&storage")
    phone.press("Start")
    phone.sees("Question 1 of 2")

    site.reachable = False
    phone.type(BOX, "2")
    phone.sees("Not saved yet")
    phone.open("about:blank")
    site.reachable = True
    launch(phone, lms, "&storage")
    phone.until(lambda: phone.run("location.pathname.includes('/attempts/') && !localStorage.length"))
    launch(phone, lms, "&storage")
    phone.press("Question 1")
    phone.press("Submit")
    phone.sees("Correct")
    phone.photograph("frame")
    room.deliver()

    assert lms.grade(link, STUDENT) == 50


def test_a_frame_goes_on_in_a_new_tab_and_stays_open_itself(phone, room, lms):
    lms.add_link({"problem_set": str(room.sums().id)})
    launch(phone, lms, "&storage")

    with phone.opening_a_tab():
        phone.press("New tab")
    phone.press("Start")
    phone.sees("Question 1 of 2")
    phone.close_other_tabs()
    phone.enter_frame()
    phone.press("Start")
    phone.sees("Question 1 of 2")


def test_a_link_that_is_opened_in_a_new_tab_is_signed_in(phone, room, lms):
    lms.add_link({"problem_set": str(room.sums().id)})
    launch(phone, lms, "&storage")
    link = phone.control("Account")

    with phone.opening_a_tab():
        ActionChains(phone.driver).key_down(Keys.CONTROL).click(link).key_up(Keys.CONTROL).perform()

    phone.sees(STUDENT.name)


def test_an_lms_without_storage_is_launched_in_its_frame_or_by_one_click(phone, room, lms):
    lms.add_link({"problem_set": str(room.sums().id)})
    launch(phone, lms)

    first = phone.find("main .primary")
    if first.text == "Open in a new tab":
        with phone.opening_a_tab():
            first.click()
    phone.press("Start")

    phone.sees("Question 1 of 2")
