"""The LMS is at localhost and the tool at 127.0.0.1, which a browser takes for different sites."""

import pytest
from playwright.sync_api import expect

from tests.lms.connected import ConnectedClassroom
from tests.lms.lti.launching import STUDENT, TEACHER


@pytest.fixture
def room(make, site):
    room, config = ConnectedClassroom(make), make.app.config
    config["SETTINGS"] = config["SETTINGS"].model_copy(update={"base_url": site})
    return room


@pytest.fixture
def frame_cookies(app, monkeypatch):
    """The cookies that frames have sent. With `dropped` set, none gets through, as in an older Safari."""

    class Watch:
        seen, dropped, inner = "", False, app.wsgi_app

        def __call__(self, environ, start_response):
            if environ.get("HTTP_SEC_FETCH_DEST") == "iframe":
                self.seen += environ.get("HTTP_COOKIE", "")
                if self.dropped:
                    environ.pop("HTTP_COOKIE", None)
            return self.inner(environ, start_response)

    monkeypatch.setattr(app, "wsgi_app", Watch())
    return app.wsgi_app


def block_third_party_cookies(page):
    controls = {"disableThirdPartyCookieMetadata": True, "disableThirdPartyCookieHeuristics": True}
    devtools = page.context.new_cdp_session(page)
    devtools.send("Network.enable")
    devtools.send("Network.setCookieControls", {"enableThirdPartyCookieRestriction": True, **controls})


def answer_first_question(view):
    view.get_by_role("button", name="Start").click()
    view.get_by_role("textbox").fill("2")
    view.get_by_role("button", name="Submit").click()
    expect(view.get_by_text("Correct").first).to_be_visible()


def test_from_picking_a_set_to_its_grade_with_third_party_cookies_blocked(room, lms, page, frame_cookies):
    room.sums()
    canary = {"name": "canary", "value": "1", "domain": "127.0.0.1", "path": "/"}
    page.context.add_cookies([canary | {"sameSite": "None", "secure": True}])
    block_third_party_cookies(page)
    tool = page.frame_locator("[name=tool]")

    page.goto(f"{lms.url}/course?user={TEACHER.sub}")
    tool.get_by_role("button", name="Choose Quiz").click()
    expect(tool.get_by_role("heading", name="Activity added")).to_be_visible()
    page.goto(f"{lms.url}/course?user={STUDENT.sub}&link=1")
    answer_first_question(tool)
    room.deliver()

    assert lms.grade(lms.links[1], STUDENT) == 5
    assert "lti_probe" in frame_cookies.seen and "canary" not in frame_cookies.seen
    assert "canary" in page.goto("/healthz").request.all_headers()["cookie"]


def test_a_frame_with_no_cookies_at_all_uses_the_lms_storage_or_else_a_new_tab(
    room, lms, page, frame_cookies
):
    frame_cookies.dropped = True
    link = lms.add_link({"problem_set": str(room.sums().id)})
    tool = page.frame_locator("[name=tool]")

    page.goto(f"{lms.url}/course?user={STUDENT.sub}&link=1&storage")
    expect(tool.get_by_role("button", name="Start")).to_be_visible()

    page.goto(f"{lms.url}/course?user={STUDENT.sub}&link=1")
    with page.context.expect_page() as opened:
        tool.get_by_role("link", name="Open in a new tab").click()
    answer_first_question(opened.value)
    room.deliver()

    assert "/framed/" not in opened.value.url
    assert lms.grade(link, STUDENT) == 50
