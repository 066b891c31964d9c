import pytest

from tests.lms.connected import ConnectedClassroom
from tests.lms.loopback import Receiver, serving


@pytest.fixture
def receiver():
    with serving(Receiver()) as server:
        yield server


@pytest.fixture
def room(make):
    return ConnectedClassroom(make)
