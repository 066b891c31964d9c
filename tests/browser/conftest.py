"""Chromium against the app on a real socket, with the same database and clock as the other fixtures."""

import shutil
import threading

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import sync_playwright
from werkzeug.serving import make_server

from grader.web.auth.browser import COOKIE
from tests.conftest import missing
from tests.lms.loopback import serving
from tests.lms.lti.launching import STUDENT, open_course
from tests.lms.stand_ins import Canvas, register

# The first is Chromium without its windows and menus, and the quickest.
PROGRAMS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
# Each new window would load Chromium's own address bar as two more pages, which doubles the cost of a test.
UNUSED = "WebUIOmniboxPopup,WebUIOmniboxAimPopup,SpareRendererForSitePerProcess"
# Our list replaces Playwright's. These of its entries steady the browser, and keep it off the internet.
UNWANTED = (
    "AimEnabled,AvoidCorsURLLoaderRestartOnRedirect,AvoidUnnecessaryBeforeUnloadCheckSync,"
    "DestroyProfileOnBrowserClose,HttpsFirstBalancedModeAutoEnable,HttpsUpgrades,LensOverlay,MediaRouter,"
    "NetworkTimeServiceQuerying,OptimizationHints,PaintHolding,PreconnectToSearch,ThirdPartyStoragePartitioning"
)


@pytest.fixture(scope="session")
def browser():
    program = next(filter(None, map(shutil.which, PROGRAMS)), None)
    if not program:
        missing("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=program, args=[f"--disable-features={UNUSED},{UNWANTED}"]
        )


@pytest.fixture
def site(app):
    """The address at which the app is being served."""
    server = make_server("127.0.0.1", 0, app, threaded=True)
    threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01}).start()
    yield f"http://127.0.0.1:{server.port}"
    server.shutdown()


@pytest.fixture
def open_page(browser, site, make):
    """`open_page(who=None, **context_options)` is a tab in a browser of its own, signed in as `who`.

    An error in a script, or anything that the Content Security Policy blocks, fails the test.
    """
    contexts, faults = [], []

    def note_blocked(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    def open_page(who=None, **options):
        context = browser.new_context(base_url=site, **options)
        context.set_default_timeout(15_000)
        contexts.append(context)
        if who:
            context.add_cookies([{"name": COOKIE, "value": make.sign_in_token(who), "url": site}])
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", note_blocked)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def page(open_page):
    return open_page()


@pytest.fixture
def lms(room, app, make, clock):
    """A stand-in for Canvas on another site, with the room's course and one student."""
    canvas = Canvas(app.test_client(), clock, host="localhost")
    with serving(canvas.server):
        register(canvas, make.api(), app.test_client())
        open_course(room, canvas)
        canvas.add(STUDENT)
        yield canvas


@pytest.fixture(scope="session")
def check_accessibility():
    """`check_accessibility(page)` fails on anything that axe finds."""
    axe = Axe()

    def check(page):
        results = axe.run(page, options={"reporter": "no-passes", "preload": False})
        assert results.violations_count == 0, results.generate_report()

    return check
