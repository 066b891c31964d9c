import gzip
import html
import random
import re

import lxml.html
import pytest
import sqlalchemy as sa
from werkzeug.datastructures import MultiDict

from grader import bank
from grader.records.practice.models import Interview, PracticeQuestion, PracticeSubmission

# The chapter's first hidden layer, and the same with the bias left out: σ(0.2) and σ(0.55).
RIGHT = {"part-a1": ["0.5744", "0.6106"]}
NO_BIAS = {"part-a1": ["0.5498", "0.6341"]}


@pytest.fixture
def visitor(client):
    client.get("/corner/2")
    return client


def send(client, data, path="/corner/2"):
    return client.post(path, data=data, follow_redirects=True)


def recorded(db):
    return [(row.answers, row.score) for row in db.scalars(sa.select(PracticeSubmission).order_by("id"))]


def test_looking_stores_nothing(client, queries):
    paths = ["/", "/corner", "/corner/fresh", "/corner/results", "/practice", "/practice/shapes", "/history"]
    with queries() as seen:
        for path in [*paths, "/next-question", "/interview", "/playground", "/embed/corner"]:
            assert client.get(path, follow_redirects=True).status_code == 200

    assert {statement.split()[0] for statement in seen} == {"SELECT"}


def test_the_key_is_in_the_page_only_once_the_solution_is_asked_for(visitor):
    for data in (NO_BIAS, {"hint": 1}, {"hint": 99}):
        assert "0.5744" not in send(visitor, data).text

    page = send(visitor, {"action": "solution"}).text
    assert "0.5744" in page
    assert "import numpy" in page
    assert (
        "do not count toward mastery" in send(visitor, {"action": "solution"}, "/practice/shapes/easy/1").text
    )


def test_hints_come_one_at_a_time_and_keep_what_is_typed(visitor):
    page = send(visitor, {"hint": 1, "part-a1": ["0.57", ""]}).text

    assert re.findall(r"Hint (\d) of", page) == ["1"]
    assert 'value="0.57"' in page


def test_a_double_send_is_recorded_once_and_says_so(visitor, db):
    send(visitor, NO_BIAS)

    assert "not counted again" in send(visitor, NO_BIAS).text
    assert recorded(db) == [({"a1": ["0.5498", "0.6341"]}, 0)]


@pytest.mark.parametrize("action", ["read", "keep"])
def test_checking_the_reading_or_switching_language_saves_a_draft_and_marks_nothing(visitor, db, action):
    reply = visitor.post("/corner/2", data={"action": action, "part-a1": ["0,5744", "0.6106"]})
    page = visitor.get("/corner/2").text

    assert reply.status_code == 303
    assert "Read as [0.5744, 0.6106]" in page
    assert "verdict" not in page
    assert recorded(db) == []


def test_the_verdict_goes_once_the_boxes_are_changed(visitor):
    assert "Fully right" in send(visitor, RIGHT).text
    assert "Fully right" not in send(visitor, {**NO_BIAS, "action": "keep"}).text


def test_what_another_user_left_on_the_device_is_not_saved_as_ones_own(app, visitor, db):
    owner = re.search(r'name="owner" value="(\w+)"', visitor.get("/corner/2").text)[1]
    save, next_user = {**RIGHT, "action": "autosave", "owner": owner}, app.test_client()
    next_user.get("/corner/2")

    assert [each.post("/corner/2", data=save).status_code for each in (next_user, visitor)] == [403, 200]
    assert db.scalars(sa.select(PracticeQuestion.draft)).all() == [{"a1": RIGHT["part-a1"]}]


def test_fresh_numbers_for_one_question_keep_the_corner_that_is_in_progress(visitor):
    send(visitor, RIGHT)
    page = lxml.html.fromstring(send(visitor, {"action": "solution"}, "/corner/1").text)

    again = lxml.html.fromstring(visitor.get(page.xpath("//a[.='Try it with fresh numbers']/@href")[0]).text)

    assert again.forms[0].fields["fingerprint"] != page.forms[0].fields["fingerprint"]
    assert "again=" in again.forms[0].action
    assert again.xpath("//ol[@class='steps']//a[@class='right']/@href") == ["/corner/2"]


def test_a_fresh_variant_is_not_one_that_was_done_before(visitor, monkeypatch):
    addresses = []
    for _twice in range(2):
        monkeypatch.setattr("grader.web.pages.practice.exercises.chance", random.Random(0))
        addresses.append(visitor.get("/practice/shapes?difficulty=easy").location)
        send(visitor, {"action": "solution"}, addresses[-1])

    assert addresses[0] != addresses[1]


def test_a_difficulty_in_capitals_is_the_same_difficulty(visitor):
    send(visitor, {"part-z1": ["1", "2"]}, "/practice/forward-pass/Easy/123456")

    for path in ("/history", "/next-question", "/practice/forward-pass"):
        assert visitor.get(path, follow_redirects=True).status_code == 200


def test_the_topic_map_puts_each_topic_below_those_that_it_builds_on(client):
    rows = lxml.html.fromstring(client.get("/practice").text).xpath("//ol[@class='topic-map']/li")

    assert [row.xpath(".//a/text()")[0] for row in rows[:3]] == [
        "One neuron",
        "Layers, shapes and size",
        "Forward propagation",
    ]
    assert "Builds on: One neuron" in rows[1].text_content()


@pytest.mark.parametrize(
    "path", ["corner/", "corner/fresh/", "corner/2/", "practice/shapes/", "practice/shapes/easy/1/"]
)
def test_an_embed_takes_a_trailing_slash_and_keeps_its_theme(client, path):
    page = lxml.html.fromstring(client.get(f"/embed/{path}?theme=dark", follow_redirects=True).text)

    assert page.xpath("//link[contains(@href, 'dark.css')]/@media") == ["screen"]
    assert "theme=dark" in page.forms[0].action


def test_an_unreadable_answer_stays_in_its_box_as_text_and_costs_no_try(visitor, db):
    reply = send(visitor, {"part-a1": ["0.5744", '"><b>']})

    assert reply.status_code == 422
    assert 'value="&#34;&gt;&lt;b&gt;"' in reply.text
    assert "verdict" not in reply.text
    assert recorded(db) == []


def test_an_old_tab_is_not_marked_against_other_numbers(visitor, db):
    reply = send(visitor, {**RIGHT, "fingerprint": "of another variant"})

    assert (reply.status_code, recorded(db)) == (409, [])
    assert 'value="0.5744"' in reply.text


def test_a_browser_that_refuses_cookies_still_gets_its_marks(app):
    assert "Well done" in send(app.test_client(use_cookies=False), RIGHT).text


def test_a_shared_link_gives_the_same_numbers_and_none_of_the_work(app, client):
    address = client.get("/practice/forward-pass?difficulty=easy").location
    client.get(address)
    mine = send(client, {"part-z1": ["12.345", "1"]}, address).text

    theirs = app.test_client().get(re.search(r'name="link"[^>]* value="(.*?)"', mine)[1]).text

    assert re.search(r'name="fingerprint" value="\w+"', mine)[0] in theirs
    assert "12.345" in mine
    assert "12.345" not in theirs


def test_history_is_ones_own(app, visitor):
    send(visitor, NO_BIAS)
    [address] = re.findall(r'href="(/history/\d+)"', visitor.get("/history").text)

    assert 'value="0.5498"' in visitor.get(address).text
    assert app.test_client().get(address).status_code == 404


def test_the_topic_map_and_history_take_one_query_each(visitor, queries):
    for seed in range(3):
        send(visitor, {"part-z1": ["1", "2"]}, f"/practice/forward-pass/easy/{seed}")

    with queries() as seen:
        visitor.get("/practice")
        visitor.get("/history")

    assert len(seen) == 2


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("/practice/nothing", 404),
        ("/practice/written-choice/easy/1", 404),
        ("/practice/shapes/impossible/1", 422),
        ("/practice/shapes?difficulty=x&mistake=y", 422),
        ("/practice/shapes?mistake=unknown", 200),
        ("/corner/0", 404),
        ("/corner/fresh?number=99999999999999", 404),
        ("/history?page=99999999999999999999", 200),
        ("/playground?w1=nan&w2=1e999&b=x", 200),
        ("/playground/hidden-layer?w1=0&w2=0&b=0&w11=0&w12=0", 200),
    ],
)
def test_odd_addresses_get_a_page(client, path, status):
    assert client.get(path, follow_redirects=True).status_code == status


@pytest.mark.parametrize("template", bank.templates())
def test_the_key_of_every_template_earns_full_marks_through_its_form(visitor, template):
    variant = bank.template(template).configure({"difficulty": "hard"}).draw(7)
    data = {
        f"part-{part.name}": re.findall(r"[^][, ]+", str(key)) if part.shape else str(key)
        for part, key in zip(variant.parts, variant.key.values(), strict=True)
    }
    address = f"/practice/{template}/hard/7"

    page = send(visitor, data, address).text

    assert "Well done" in page
    assert set(re.findall(r'name="(part-.*?)"', page)) == data.keys()
    assert "ধাপে ধাপে সমাধান" in send(visitor, {"action": "solution"}, f"{address}?lang=bn").text


def test_a_question_page_weighs_under_60_kb_on_a_first_visit(client):
    def download(path):
        return client.get(path, headers={"Accept-Encoding": "gzip"}).data

    page = download("/practice/batch-forward/hard/1")
    files = set(re.findall(r'"(/static/.*?)"', gzip.decompress(page).decode()))

    assert len(files) > 3
    assert len(page) + sum(len(download(path)) for path in files) < 60_000


def test_only_embedded_pages_may_be_framed(client):
    assert "X-Frame-Options" not in client.get("/embed/corner/1").headers
    assert client.get("/corner/1").headers["X-Frame-Options"] == "DENY"


def test_an_embedded_page_sets_no_cookie_and_ignores_a_sign_in(make, db):
    client = make.client(make.person())
    page = client.get("/embed/corner/2")
    action = html.unescape(re.search(r'action="(.*?)#marks"', page.text)[1])

    reply = send(client, RIGHT, action)

    assert "Well done" in reply.text
    assert client.get_cookie("session") is None
    assert db.scalar(sa.select(PracticeQuestion)).person_id is None


@pytest.mark.parametrize(
    ("query", "tally"),
    [
        ("?w1=1&w2=1&b=-1", "14 of 14"),
        ("?w1=-1&w2=-1&b=1", "0 of 14"),
        ("/hidden-layer?w11=1&w12=1&b1=0&w21=1&w22=1&b2=-1&w1=1&w2=-2&b=-0.5", "4 of 4"),
        # The layers collapse to z = −x1 − x2 + 1.5, which is wrong only at the origin.
        ("/hidden-layer?w11=1&w12=1&b1=0&w21=1&w22=1&b2=-1&w1=1&w2=-2&b=-0.5&activation=off", "3 of 4"),
    ],
)
def test_the_playground_counts_the_points_on_the_right_side(client, query, tally):
    assert f">{tally} points" in client.get(f"/playground{query}").text


class TestMockInterview:
    @pytest.fixture
    def interview(self, visitor, db, monkeypatch):
        monkeypatch.setattr("grader.web.pages.practice.interview.chance", random.Random(0))
        visitor.post("/interview", data={"minutes": 15, "difficulty": "easy"})
        return db.scalars(sa.select(Interview)).one()

    def first_answer(self, interview):
        variant = bank.variant(interview.questions[0].variant)
        return {f"part-{name}": str(key) for name, key in variant.key.items()}

    def test_nothing_is_marked_until_the_end(self, visitor, interview, db):
        page = send(visitor, self.first_answer(interview), f"/interview/{interview.id}/1").text

        assert "verdict" not in page
        assert "Worked solution" not in visitor.get(f"/interview/{interview.id}").text
        assert recorded(db) == []

    def test_the_report_has_every_solution_and_what_to_revise(self, visitor, interview, db):
        for _twice in range(2):
            data = {**self.first_answer(interview), "action": "finish", "anyway": "yes"}
            page = send(visitor, data, f"/interview/{interview.id}/1").text

        assert page.count("Worked solution") == len(interview.questions)
        assert page.count("Practise this") == len(interview.questions) - 1
        assert [score for _answers, score in recorded(db)] == [1]

    def test_when_time_runs_out_what_was_saved_is_marked_and_nothing_later(self, visitor, interview, clock):
        address = f"/interview/{interview.id}/1"
        send(visitor, {**self.first_answer(interview), "action": "autosave"}, address)
        clock.advance(minutes=16)

        page = send(visitor, {"action": "finish"}, address).text

        assert "question 1 arrived too late" in page
        assert f"1 / {len(interview.questions)}" in page
        assert "15:00" in page

    def test_finishing_warns_of_blanks_first(self, visitor, interview, db):
        data = {**self.first_answer(interview), "action": "finish"}

        page = lxml.html.fromstring(send(visitor, data, f"/interview/{interview.id}/1").text)

        assert page.xpath("//ul[@class='rows']//a/text()") == [
            f"Question {q.number}" for q in interview.questions[1:]
        ]
        assert recorded(db) == []
        assert "1 / " in send(visitor, dict(page.forms[0].fields, action="finish"), page.forms[0].action).text

    def test_an_old_tab_does_not_wipe_a_saved_answer(self, visitor, interview, db):
        address = f"/interview/{interview.id}/1"
        old_tab = lxml.html.fromstring(visitor.get(address).text).forms[0].form_values()
        send(visitor, {**self.first_answer(interview), "go": 2}, address)

        send(visitor, MultiDict([*old_tab, ("go", "2")]), address)

        db.expire_all()
        assert {
            f"part-{name}": text for name, text in interview.questions[0].draft.items()
        } == self.first_answer(interview)

    def test_it_can_be_limited_to_topics(self, visitor, db):
        choice = {"minutes": 15, "difficulty": "easy", "no_writing": "on"}

        assert visitor.post("/interview", data=choice | {"topic": "Cooking"}).status_code == 422
        visitor.post("/interview", data=choice | {"topic": "One neuron"})

        asked = db.scalars(sa.select(Interview)).one().questions
        assert {str(bank.variant(each.variant).template.topic) for each in asked} == {"One neuron"}

    def test_starting_twice_gives_the_same_interview(self, visitor, interview):
        again = visitor.post("/interview", data={"minutes": 30, "difficulty": "hard"})

        assert again.location == f"/interview/{interview.id}/1"

    def test_it_can_be_finished_after_one_of_its_templates_is_gone(self, visitor, interview, db, clock):
        interview.questions[0].variant = {"template": "taken-away", "given": {}}
        db.commit()
        for ask in (visitor.get, visitor.post):
            assert "cannot be shown because of a fault" in ask(f"/interview/{interview.id}/1").text
        clock.advance(minutes=15)

        assert f"0 / {len(interview.questions) - 1}" in visitor.get(f"/interview/{interview.id}").text

    def test_another_visitor_cannot_open_it(self, app, interview):
        assert app.test_client().get(f"/interview/{interview.id}/1").status_code == 404

    def test_a_length_that_is_not_offered_is_refused(self, visitor):
        assert visitor.post("/interview", data={"minutes": "9999", "difficulty": "easy"}).status_code == 422


SQUARE = """
title = "{title}"
text = "Write the slope of $x^2$."
topic = "Formulas and code"
public = {public}
givens.x = {{ value = "tenths(1, 3)", show = false }}
steps.slope = {{ value = "2 * x", answer = "formula", using = ["x"] }}
"""


def test_an_interview_ends_with_a_formula_and_no_page_names_a_private_question(
    visitor, db, tmp_path, monkeypatch
):
    (tmp_path / "open.toml").write_text(SQUARE.format(title="For all", public="true"))
    (tmp_path / "exam.toml").write_text(SQUARE.format(title="For the exam", public="false"))
    monkeypatch.setenv("GRADER_QUESTIONS_DIR", str(tmp_path))

    visitor.post("/interview", data={"minutes": 15, "difficulty": "easy", "topic": "One neuron"})

    *others, last = (bank.variant(each.variant) for each in db.scalars(sa.select(Interview)).one().questions)
    assert {str(variant.template.topic) for variant in others} == {"One neuron"}
    assert "formula" in {part.kind for part in last.parts}
    for path in ("/", "/practice"):
        assert ("For all" in (page := visitor.get(path).text), "For the exam" in page) == (True, False)
