import pytest

from tests.coursework import Classroom
from tests.web.teach.tab import Tab


@pytest.fixture
def room(make):
    return Classroom(make)


@pytest.fixture
def tab(room, make):
    """The instructor, on the course's front page."""
    return Tab(make.client(room.teacher), f"/teach/courses/{room.course.id}")
