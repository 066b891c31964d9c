from urllib.parse import parse_qsl, urlsplit

import jwt
import pytest
import sqlalchemy as sa

from grader.records.auth.models import SignIn
from tests.conftest import START
from tests.lms.lti.launching import STUDENT, launch, only
from tests.lms.stand_ins import LTI, Moodle, reply

pytestmark = only(Moodle)

NOW = START.timestamp()


def assert_turned_away(response, db, cause):
    assert (response.status_code, response.mimetype) == (403, "text/html")
    assert cause in response.text
    assert "frame-ancestors" not in response.headers["Content-Security-Policy"]
    assert db.scalar(sa.select(SignIn)) is None


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"iss": "https://other.example"}, "issuer"),
        ({"aud": "another-tool"}, "Audience"),
        ({"aud": ["10000042", "another-tool"], "azp": "another-tool"}, "another tool"),
        ({"nonce": "0" * 32}, "another launch"),
        ({"nonce": None}, "nonce"),
        ({"exp": NOW - 61, "iat": NOW - 121}, "expired"),
        ({"iat": NOW + 61}, "future"),
        ({"exp": None}, "exp"),
        ({"exp": "never"}, "exp"),
        ({"sub": None}, "sub"),
        ({"sub": "a\0b"}, "sub"),
        ({f"{LTI}deployment_id": "8"}, "deployment 8"),
        ({f"{LTI}target_link_uri": "https://other.example/lti/launch"}, "addressed to https://other.example"),
        ({f"{LTI}version": "1.1"}, "version"),
        ({f"{LTI}message_type": "LtiStartProctoring"}, "message_type"),
        ({f"{LTI}resource_link": None}, "resource link"),
        ({f"{LTI}context": None}, "from a course"),
        ({f"{LTI}roles": "Instructor"}, "roles"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_misaddressed_expired_or_malformed_launch_gets_a_page_and_no_access(room, lms, db, changes, cause):
    assert_turned_away(launch(room, lms, STUDENT, lms.add_link(maximum=None), changes=changes), db, cause)


def test_a_token_signed_with_another_key_is_refused(room, lms, db):
    assert_turned_away(launch(room, lms, STUDENT, lms.add_link(), key_name="second"), db, "Signature")


@pytest.mark.parametrize(("algorithm", "key"), [("none", None), ("HS256", "k" * 32)])
def test_only_rs256_is_accepted(lms, client, db, algorithm, key):
    fields = lms.begin(client, STUDENT, lms.add_link())
    claims = jwt.decode(fields["id_token"], options={"verify_signature": False})
    fields["id_token"] = jwt.encode(claims, key, algorithm, {"kid": "first"})

    assert_turned_away(client.post("/lti/launch", data=fields), db, "alg")


@pytest.mark.parametrize("token", ["", "a.b.c", "é", "e30.e30.", "W1tb" * 20_000 + ".e30."], ids=len)
def test_what_is_no_token_is_refused(lms, client, db, token):
    fields = lms.begin(client, STUDENT, lms.add_link()) | {"id_token": token}

    assert_turned_away(client.post("/lti/launch", data=fields), db, "token")


def test_a_launch_works_once_even_with_its_cookie_kept(lms, client):
    fields = lms.begin(client, STUDENT, lms.add_link(maximum=None))
    cookie = client.get_cookie(f"lti_{fields['state']}", path="/lti")
    assert client.post("/lti/launch", data=fields).status_code == 303
    client.set_cookie(cookie.key, cookie.value, path="/lti")

    again = client.post("/lti/launch", data=fields)

    assert (again.status_code, "used already" in again.text) == (403, True)


def test_a_launch_must_be_finished_within_ten_minutes(lms, client, db, clock):
    fields = lms.begin(client, STUDENT, lms.add_link())
    clock.advance(minutes=10)

    assert_turned_away(client.post("/lti/launch", data=fields), db, "has expired")


def test_a_launch_cannot_be_finished_in_another_browser(lms, app, client, db):
    fields, other = lms.begin(client, STUDENT, lms.add_link()), app.test_client()

    assert_turned_away(other.post("/lti/launch", data=fields), db, "Open in a new tab")
    assert_turned_away(other.post("/lti/launch/stored", data=fields), db, "another browser")


def test_another_site_cannot_claim_to_have_read_the_lms_storage(lms, app, client, db):
    fields = lms.begin(client, STUDENT, lms.add_link())
    fields["browser_secret"] = client.get_cookie(f"lti_{fields['state']}", path="/lti").value

    forged = app.test_client().post(
        "/lti/launch/stored", data=fields, headers={"Sec-Fetch-Site": "cross-site"}
    )

    assert_turned_away(forged, db, "not sent from this site")


@pytest.mark.parametrize("skew", [-50, 50])
def test_a_clock_that_is_seconds_off_does_not_matter(room, lms, skew):
    changes = {"iat": NOW + skew, "nbf": NOW + skew, "exp": NOW + skew + 5, "aud": ["10000042"]}

    assert launch(room, lms, STUDENT, lms.add_link(maximum=None), changes=changes).status_code == 303


def test_a_login_may_come_by_get_and_without_a_client_id(lms, client):
    sent = client.get("/lti/login", query_string={"iss": lms.issuer, "login_hint": "a b&c"})

    query = dict(parse_qsl(urlsplit(sent.location).query))
    assert (query["client_id"], query["login_hint"]) == ("10000042", "a b&c")


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"iss": "https://other.example"}, "No LMS"),
        ({"client_id": "1"}, "No LMS"),
        ({"iss": ""}, "lacks iss"),
    ],
)
def test_a_login_from_an_unregistered_lms_is_sent_nowhere(lms, client, db, changes, cause):
    fields = lms.login_fields(STUDENT, None) | changes

    assert_turned_away(client.post("/lti/login", data=fields), db, cause)


def test_the_platforms_own_error_is_shown_as_text(lms, client, db):
    sent = client.post("/lti/launch", data={"error": "login_required", "error_description": "<b>"})

    assert_turned_away(sent, db, "login_required &lt;b&gt;")


def test_keys_are_fetched_once_and_again_when_the_platform_changes_them(room, lms):
    link, statuses = lms.add_link(maximum=None), []
    for lms.key_name in ("first", "first", "second"):
        statuses.append(launch(room, lms, STUDENT, link).status_code)

    assert (statuses, lms.requests.count("/jwks")) == ([303] * 3, 2)


def test_unknown_keys_do_not_make_us_hammer_the_platform(room, lms):
    lms.faults["/jwks"] = [reply({"keys": []})] * 3

    statuses = [launch(room, lms, STUDENT, lms.add_link()).status_code for _ in range(3)]

    assert (statuses, lms.requests.count("/jwks")) == ([403] * 3, 1)


@pytest.mark.parametrize("published", ["<html>", {"keys": [{"kty": "RSA", "kid": "first", "n": 5, "e": ""}]}])
def test_keys_that_make_no_sense_are_named_as_the_cause(room, lms, db, published):
    lms.faults["/jwks"] = [reply(published)]

    assert_turned_away(launch(room, lms, STUDENT, lms.add_link()), db, "key")


def test_a_browser_that_may_be_in_a_frame_is_tried_with_a_cookie_before_the_lms_is_asked(lms, app):
    fields, older = lms.login_fields(STUDENT, None), {"Accept": "text/html"}

    def login(browser):
        return browser.get(browser.post("/lti/login", data=fields, headers=older).location, headers=older)

    assert login(app.test_client()).location.startswith(f"{lms.url}/auth?")
    assert "Open in a new tab" in login(app.test_client(use_cookies=False)).text


def test_launches_go_on_while_the_platforms_keys_cannot_be_fetched(room, lms, clock):
    link = lms.add_link(maximum=None)
    launch(room, lms, STUDENT, link)
    lms.faults["/jwks"] = [reply({}, 500)]
    clock.advance(hours=2)

    assert launch(room, lms, STUDENT, link).status_code == 303
    assert lms.requests.count("/jwks") == 2


def test_a_launch_does_not_wait_for_keys_that_another_is_renewing(room, lms, clock):
    link, statuses = lms.add_link(maximum=None), []
    launch(room, lms, STUDENT, link)
    clock.advance(hours=2)

    def launch_meanwhile(*request):
        statuses.append(launch(room, lms, STUDENT, link).status_code)
        return reply({}, 500)(*request)

    lms.faults["/jwks"] = [launch_meanwhile]
    statuses.append(launch(room, lms, STUDENT, link).status_code)

    assert (statuses, lms.requests.count("/jwks")) == ([303, 303], 2)


def test_a_framed_address_is_no_way_round_the_check_of_who_read_the_lms_storage(room, lms, app, client):
    link = lms.add_link(maximum=None)
    frame = "/".join(launch(room, lms, STUDENT, link).location.split("/")[:3])
    fields, other = lms.begin(client, STUDENT, link), app.test_client()
    fields["browser_secret"] = client.get_cookie(f"lti_{fields['state']}", path="/lti").value

    headers = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
    forged = other.post(f"{frame}/lti/launch/stored", data=fields, headers=headers)

    assert (forged.status_code, other.get_cookie("sign_in")) == (403, None)
