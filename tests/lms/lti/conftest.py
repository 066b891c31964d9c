import itertools
from types import SimpleNamespace

import pytest

from grader.lms.lti import keys
from tests.lms.loopback import serving
from tests.lms.stand_ins import Canvas, Moodle, private_key, register


@pytest.fixture(autouse=True)
def quick_keys(monkeypatch):
    """Finding primes anew for each test would take longer than all the rest."""
    numbers = itertools.count()
    found = SimpleNamespace(generate_private_key=lambda **_: private_key(f"tool-{next(numbers)}"))
    monkeypatch.setattr(keys, "rsa", found)


@pytest.fixture(params=[Canvas, Moodle])
def lms(request, room, app, make, clock):
    """A registered LMS. `only(Canvas)` narrows a test to one."""
    stand_in = request.param(app.test_client(), clock)
    with serving(stand_in.server):
        assert register(stand_in, make.api(), app.test_client()).status_code == 200
        yield stand_in
