from pathlib import Path

import pytest
import sqlalchemy as sa
from click.testing import CliRunner

from grader import sets
from grader.cli import main
from grader.records.assignments import problem_sets
from grader.records.courses import courses, student_links
from grader.records.courses.models import Course
from grader.records.database import backups, connect, open_session
from grader.records.database.tables import all_tables
from grader.settings import Settings
from grader.web.app import create_app
from tests import postgresql
from tests.conftest import empty_settings, missing, postgresql_database
from tests.records.courses.test_privacy import class_with_work


def run(settings, *words):
    variables = {"GRADER_DATA_DIR": str(settings.data_dir), "GRADER_DATABASE_URL": settings.database_url}
    return CliRunner().invoke(main, list(map(str, words)), env=variables, catch_exceptions=False)


def contents(settings):
    engine = connect(settings)
    with engine.connect() as connection:
        found = {
            name: connection.execute(table.select().order_by(*table.primary_key)).all()
            for name, table in all_tables().tables.items()
        }
    engine.dispose()
    return found


@pytest.fixture
def backup(settings, make, tmp_path):
    class_with_work(make)
    assert run(settings, "backup", tmp_path / "copy.sqlite3").exit_code == 0
    return tmp_path / "copy.sqlite3"


def test_a_restored_backup_holds_every_row_and_its_links_and_tokens_work(settings, db, make, clock, tmp_path):
    student, _ = class_with_work(make)
    code, bearer = (
        student_links.code_for(db, student, clock.now),
        f"Bearer {make.token(make.administrator())}",
    )
    before = contents(settings)
    courses.add_course(db, "Being written during the backup", clock.now)

    backup = run(settings, "backup", tmp_path).stdout.strip()

    with empty_settings(tmp_path / "new") as restored:
        assert run(restored, "restore", backup).exit_code == 0
        assert contents(restored) == before
        app = create_app(restored, clock)
        assert app.test_client().post(f"/in/{code}").status_code == 303
        made = app.test_client().post(
            "/api/v1/courses", json={"title": "Next"}, headers={"Authorization": bearer}
        )
        assert made.json["id"] > student.course_id
        app.config["ENGINE"].dispose()


def test_a_deleted_sets_id_is_not_given_out_again_after_a_restore(settings, db, make, clock, tmp_path):
    course, plan = make.course(), sets.ready_set("interview-corner")
    deleted = problem_sets.create(db, course, plan, clock.now)
    problem_sets.delete(db, deleted)

    with empty_settings(tmp_path / "restored") as restored:
        backups.restore(restored, backups.back_up(settings, tmp_path))
        engine = connect(restored)
        with open_session(engine) as there:
            later = problem_sets.create(there, there.get(Course, course.id), plan, clock.now)
        engine.dispose()

    assert later.id > deleted.id


def test_a_backup_is_private_and_is_never_overwritten(settings, backup):
    assert backup.stat().st_mode & 0o077 == 0
    assert "exists already" in run(settings, "backup", backup).stderr


def test_a_database_that_a_server_has_open_is_not_replaced(settings, make, backup):
    make.course("Made later")

    assert "Stop the server" in run(settings, "restore", backup, "--replace").stderr
    assert len(contents(settings)["courses"]) == 2


def test_restoring_over_data_needs_a_flag_and_saves_that_data_first(settings, engine, db, make, backup):
    before = contents(settings)
    make.course("Made later")
    db.close()
    engine.dispose()
    assert "--replace" in run(settings, "restore", backup).stderr
    assert len(contents(settings)["courses"]) == 2

    saved = run(settings, "restore", backup, "--replace").stdout.splitlines()[0].split()[-1]

    assert contents(settings) == before
    assert b"Made later" in Path(saved).read_bytes()


@pytest.mark.parametrize("share", [0, 0.5])
def test_a_backup_that_was_cut_short_is_refused(settings, backup, share):
    before, whole = contents(settings), backup.read_bytes()
    backup.write_bytes(whole[: int(len(whole) * share)])

    assert "is damaged" in run(settings, "restore", backup, "--replace").stderr
    assert contents(settings) == before


def test_there_is_no_backup_of_a_mistyped_folder(tmp_path):
    for command in ("backup", "recover"):
        assert "no database" in run(Settings(data_dir=tmp_path / "typo", database_url=None), command).stderr


def test_sqlite_moves_to_postgresql_whole_once_its_server_has_stopped(backup, tmp_path):
    if not postgresql.find("initdb"):
        missing("PostgreSQL is not installed")
    old = Settings(data_dir=tmp_path / "old", database_url=None)
    run(old, "restore", backup)
    with postgresql.cluster(fsync="off") as cluster, postgresql_database(cluster.url) as url:
        new, server = Settings(data_dir=old.data_dir, database_url=url), connect(old)
        with open_session(server) as db:
            db.execute(sa.select(all_tables().tables["courses"])).all()
        assert "Stop the server" in run(new, "move-to-postgresql").stderr
        server.dispose()
        before = contents(old)

        assert run(new, "move-to-postgresql").exit_code == 0

        assert contents(new) == before
        assert not list(old.data_dir.glob("*-wal"))
        assert "GRADER_DATABASE_URL" in run(old, "backup").stderr
        run(old, "restore", *old.data_dir.glob("before-postgresql-*"))
        assert contents(old) == before
        assert "already holds data" in run(new, "move-to-postgresql").stderr
