import gzip

from flask import url_for


def test_the_health_check_is_open(client):
    assert client.get("/healthz").json == {"status": "ok"}


def test_the_api_is_closed_but_its_description_is_open(client):
    assert client.get("/api/v1/courses").status_code == 401
    assert client.get("/api/v1/openapi.json").json["security"] == [{"token": []}]
    assert "swagger-ui-bundle.js" in client.get("/api/v1/docs").text


def test_an_unknown_address_is_a_page_for_people_and_json_for_programs(client, make):
    page, reply = client.get("/nowhere"), make.api().get("/api/v1/nowhere")

    assert (page.status_code, page.mimetype) == (404, "text/html")
    assert (reply.status_code, reply.mimetype) == (404, "application/json")


def test_static_files_are_compressed_and_cached_for_good_under_their_version(app, client):
    with app.test_request_context():
        address = url_for("static", filename="style.css")

    reply = client.get(address, headers={"Accept-Encoding": "gzip"})

    assert "immutable" in reply.headers["Cache-Control"]
    assert gzip.decompress(reply.data) == client.get(address).data
    assert client.get("/static/style.css?v=old").headers["Cache-Control"] == "no-cache"
