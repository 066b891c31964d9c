import re
from datetime import UTC, datetime

from click.testing import CliRunner

from grader.cli import main


def test_a_token_is_all_that_is_printed_and_works_until_it_is_revoked(environment, client):
    command = CliRunner(env=environment)

    (token,) = command.invoke(main, ["token", "create"]).stdout.splitlines()
    bearer = {"Authorization": f"Bearer {token}"}

    assert client.post("/api/v1/courses", json={"title": "New"}, headers=bearer).status_code == 201
    command.invoke(main, ["token", "revoke", command.invoke(main, ["token", "list"]).stdout.split()[0]])
    assert client.get("/api/v1/courses", headers=bearer).status_code == 401


def test_a_locked_out_administrator_is_recovered(environment, make, client, clock):
    administrator, command = make.administrator(), CliRunner(env=environment)
    clock.now = datetime.now(UTC)
    assert administrator.email in command.invoke(main, ["recover", "typo@example.edu"]).stderr

    link = re.search(r"/in/[\w-]+", command.invoke(main, ["recover"]).stdout)[0]
    client.post(link, data={"password": "a brand new one"})

    assert client.get("/accounts").status_code == 200
