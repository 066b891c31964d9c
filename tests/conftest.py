"""A real database for each test: SQLite, or PostgreSQL when GRADER_TEST_DATABASE_URL is set."""

import gc
import itertools
import math
import os
import random
import uuid
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

import pytest
import sqlalchemy as sa
from flask.testing import FlaskClient

from grader.records.auth import sign_ins, tokens
from grader.records.courses import courses, people
from grader.records.courses.models import Membership, Person, Role
from grader.records.database import connect, open_session
from grader.records.database.schema import open_database
from grader.records.database.tables import all_tables
from grader.settings import Settings
from grader.web.app import create_app
from grader.web.auth.browser import COOKIE
from grader.web.pages.teach import jobs

POSTGRESQL = os.environ.get("GRADER_TEST_DATABASE_URL")
START = datetime(2030, 3, 4, 9, 0, tzinfo=UTC)


def pytest_configure():
    # The tests keep much in memory, which Python would otherwise search for garbage again and again.
    gc.set_threshold(50_000)


def pytest_collection_finish():
    gc.freeze()


def pytest_sessionfinish():
    gc.freeze()


def missing(reason):
    """Skip a test whose program is not installed. In CI, where all are, that is a failure."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


class Clock:
    def __init__(self):
        self.now = START

    def __call__(self):
        return self.now

    def advance(self, **duration):
        self.now += timedelta(**duration)


@contextmanager
def postgresql_database(cluster_url=POSTGRESQL):
    """The address of a new, empty database."""
    name = f"test_{uuid.uuid4().hex}"
    server = connect(Settings(database_url=cluster_url)).execution_options(isolation_level="AUTOCOMMIT")
    with server.connect() as connection:
        connection.exec_driver_sql(f"CREATE DATABASE {name}")
        try:
            yield sa.make_url(cluster_url).set(database=name).render_as_string(hide_password=False)
        finally:
            connection.exec_driver_sql(f"DROP DATABASE {name} WITH (FORCE)")
    server.engine.dispose()


@contextmanager
def empty_settings(folder):
    if POSTGRESQL:
        with postgresql_database() as url:
            yield Settings(data_dir=folder, database_url=url)
    else:
        yield Settings(data_dir=folder, database_url=None)


@pytest.fixture(scope="session")
def installation(tmp_path_factory):
    """One database and one app for all tests, since building either takes longer than most tests do."""
    with empty_settings(tmp_path_factory.mktemp("data")) as settings:
        engine, clock = open_database(settings), Clock()
        app = create_app(settings, clock, engine)
        # Otherwise a busy machine would send a test to a job's progress page.
        jobs.AT_ONCE_SECONDS = math.inf
        app.testing, app.test_client_class = True, Browser
        if not POSTGRESQL:
            sa.event.listen(engine, "connect", lambda link, _: link.execute("PRAGMA synchronous=OFF"))
        yield app, clock
        engine.dispose()


@pytest.fixture
def app(installation, request):
    app, clock = installation
    config, clock.now = dict(app.config), START
    with pytest.MonkeyPatch.context() as patch:
        # Now and then a wrong answer fits a drawn network by luck, so a test draws the same ones each time.
        patch.setattr("secrets.randbits", random.Random(request.node.name).getrandbits)
        yield app
    app.config.update(config)
    sa.orm.close_all_sessions()
    with app.config["ENGINE"].begin() as connection:
        for table in reversed(all_tables().sorted_tables):
            if table.name != "secrets":
                connection.execute(table.delete())
        if not POSTGRESQL:
            # A question's id is part of its seed.
            connection.exec_driver_sql("DELETE FROM sqlite_sequence")


@pytest.fixture
def clock(app, installation):
    """The time that the app sees: `clock.now`, moved by `clock.advance(minutes=5)`."""
    return installation[1]


@pytest.fixture
def settings(app):
    return app.config["SETTINGS"]


@pytest.fixture
def engine(app):
    return app.config["ENGINE"]


@pytest.fixture
def db(engine):
    """Commit before a request, and call `db.expire_all()` to see what the request changed."""
    with open_session(engine) as session:
        yield session


@pytest.fixture
def environment(settings):
    """The variables with which a command uses the same database."""
    return {"GRADER_DATA_DIR": str(settings.data_dir), "GRADER_DATABASE_URL": settings.database_url or ""}


class Browser(FlaskClient):
    """A test client that says, as browsers do, that its forms come from our own pages."""

    def __init__(self, *args, **kwargs):
        super().__init__(*args, **kwargs)
        self.environ_base["HTTP_ORIGIN"] = "http://localhost"


@pytest.fixture
def client(app):
    return app.test_client()


class Make:
    """Committed rows with plain defaults, and clients that act as someone."""

    def __init__(self, app, db, clock):
        self.app, self.db, self.clock = app, db, clock
        self.numbers = itertools.count(1)

    def person(self, name=None, administrator=False):
        """Someone with an account, whose password nobody knows."""
        number = next(self.numbers)
        person = Person(
            name=name or f"Person {number}",
            email=f"person{number}@example.edu",
            password_hash="",
            is_administrator=administrator,
            created_at=self.clock.now,
        )
        self.db.add(person)
        self.db.commit()
        return person

    def administrator(self):
        return self.person(administrator=True)

    def course(self, title="Neural networks", time_zone="UTC"):
        course = courses.add_course(self.db, title, self.clock.now, time_zone)
        self.db.commit()
        return course

    def student(self, course, student_id=None, name=None, email=None):
        number = next(self.numbers)
        return self._member(
            course,
            Role.STUDENT,
            student_id=student_id or f"{number:05}",
            name=name or f"Student {number}",
            email=f"student{number}@example.edu" if email is None else email,
        )

    def instructor(self, course, person=None):
        return self._staff(course, Role.INSTRUCTOR, person or self.person())

    def assistant(self, course, person=None):
        return self._staff(course, Role.ASSISTANT, person or self.person())

    def token(self, who):
        return tokens.create_token(self.db, self._person(who), "Test", self.clock.now)[1]

    def sign_in_token(self, who):
        return sign_ins.begin(self.db, self._person(who).id, self.clock.now)

    def client(self, who):
        """A browser in which a person, or the person of a membership, is signed in."""
        client = self.app.test_client()
        client.set_cookie(COOKIE, self.sign_in_token(who))
        return client

    def api(self, who=None):
        """A client that sends that person's API token, or else an administrator's."""
        client = self.app.test_client()
        client.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {self.token(who or self.administrator())}"
        return client

    def _person(self, who):
        return who.person if isinstance(who, Membership) else who

    def _staff(self, course, role, person):
        return self._member(course, role, person=person, name=person.name, email=person.email)

    def _member(self, course, role, **details):
        member = people.add_member(self.db, course, role, now=self.clock.now, **details)
        self.db.commit()
        return member


@pytest.fixture
def make(app, db, clock):
    return Make(app, db, clock)


@pytest.fixture
def queries(engine):
    """`with queries() as seen:` collects the SQL statements that are run inside it."""

    @contextmanager
    def collect():
        seen = []

        def note(connection, cursor, statement, *_):
            seen.append(statement)

        sa.event.listen(engine, "before_cursor_execute", note)
        try:
            yield seen
        finally:
            sa.event.remove(engine, "before_cursor_execute", note)

    return collect
