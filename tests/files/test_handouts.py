import csv
import io
import json
import os
import select
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from grader.files import handouts
from tests.coursework import SUM, TRACE, Classroom, trace
from tests.files.exports.platforms import canvas_quiz, moodle_bank
from tests.jobs import run_due
from tests.takeaway import grader, needs_poppler, pdf_text, type_into


@pytest.fixture
def room(make):
    return Classroom(make)


def unpacked(reply):
    archive = zipfile.ZipFile(io.BytesIO(reply.data))
    return {name: archive.read(name) for name in archive.namelist()}


def test_papers_are_downloaded_and_their_sheet_alone_brings_the_marks_back(room, make):
    students = [make.student(room.course) for _ in range(3)]
    address, api = f"/api/v1/problem-sets/{room.set(TRACE, SUM).id}", make.api(room.teacher)
    files = unpacked(api.get(f"{address}/papers.zip"))
    lines = [json.loads(line) for line in files["quiz-versions.jsonl"].splitlines()]
    slip = trace(lines[0]["given"], forget_first_bias=True).values()
    first = dict(zip(("Q1a", "Q1b", "Q1c", "Q1d"), slip, strict=True))

    def upload(rows):
        sheet = type_into(io.BytesIO(files["quiz-answers.xlsx"]), io.BytesIO(), rows).getvalue()
        return api.post(f"{address}/answer-sheet", data={"file": (io.BytesIO(sheet), "filled.xlsx")}).json

    def points():
        gradebook = api.get(f"/api/v1/courses/{room.course.id}/gradebook.csv").text.splitlines()
        return sorted(row["Quiz"] for row in csv.DictReader(gradebook))

    stranger = {"student_id": "nobody", "version": lines[0]["version"], "Q2a": "32"}
    outcome = upload({2: first, 3: {"Q2a": "thirty"}, 5: stranger})

    assert sorted(files) == ["quiz-answers.xlsx", "quiz-keys.pdf", "quiz-versions.jsonl", "quiz.pdf"]
    assert {line["student_id"] for line in lines} == {student.student_id for student in students}
    assert (outcome["recorded"], len(outcome["skipped"]), points()) == (1, 1, ["", "", "6"])
    assert [problem[:15] for problem in outcome["problems"]] == ["Row 3, column H", "Row 5, column s"]
    assert upload({2: first, 3: {"Q2a": "32"}})["problems"] == [] and points() == ["", "2", "6"]


@needs_poppler
def test_a_dropped_question_is_not_handed_out_and_the_others_keep_their_numbers(room, make, tmp_path):
    make.student(room.course)
    quiz, api = room.set(TRACE, SUM), make.api(room.teacher)
    address = f"/api/v1/problem-sets/{quiz.id}"
    api.put(f"{address}/questions/{quiz.questions[0].id}/dropped", json={})

    files = unpacked(api.get(f"{address}/papers.zip"))
    (tmp_path / "quiz.pdf").write_bytes(files["quiz.pdf"])
    sheet = type_into(io.BytesIO(files["quiz-answers.xlsx"]), io.BytesIO(), {2: {"Q2a": "32"}}).getvalue()
    (tmp_path / "filled.xlsx").write_bytes(sheet)
    outcome = api.post(f"{address}/answer-sheet", data={"file": (io.BytesIO(sheet), "filled.xlsx")}).json

    paper = pdf_text(tmp_path / "quiz.pdf")
    assert "Question 2" in paper and "taken out: 1" in paper
    assert "Question 1" not in paper and "10 points" not in paper
    assert (outcome["recorded"], outcome["problems"]) == (1, [])
    (row,) = csv.DictReader(api.get(f"/api/v1/courses/{room.course.id}/gradebook.csv").text.splitlines())
    assert row["Quiz"] == "2"
    (marks,) = csv.DictReader(
        grader("grade", tmp_path / "filled.xlsx", "--format", "csv").stdout.splitlines()
    )
    assert (marks["Q2"], marks["max_points"], "Q1" in marks) == ("2", "2", False)
    (category,) = moodle_bank(io.BytesIO(api.get(f"{address}/moodle.xml").data))
    assert "Q02" in category
    settings, (group,) = canvas_quiz(io.BytesIO(api.get(f"{address}/qti.zip").data))
    assert group.title.startswith("Question 2") and settings["points_possible"] == "2"
    assert group.points == 2 and group.items[0].score(32)


def test_a_set_keeps_its_own_variants_from_one_download_to_the_next(room):
    one, other = room.set(), room.set()

    first, again, another = (
        handouts.download(room.db, each, handouts.DownloadOptions("moodle", 2)).file.read()
        for each in (one, one, other)
    )

    assert first == again != another
    assert [len(found) for found in moodle_bank(io.BytesIO(first)).values()] == [2]


def test_a_canvas_quiz_is_downloaded_and_its_losses_are_listed(room, make):
    address, api = (
        f"/api/v1/problem-sets/{room.set(TRACE, {'template': 'xor-weights'}).id}",
        make.api(room.teacher),
    )

    _, groups = canvas_quiz(io.BytesIO(api.get(f"{address}/qti.zip").data))

    assert [len(group.items) for group in groups] == [20]
    assert "the question is left out" in api.get(f"{address}/export-limitations").json["qti"][1]


@pytest.mark.parametrize(
    ("request_", "words"),
    [
        ("papers.zip", "no students yet"),
        ("papers.zip?count=1001", "1 to 1,000"),
        ("moodle.xml?language=xx", "language must be"),
        ("moodle.xml", "can mark none"),
    ],
)
def test_a_download_that_cannot_be_made_is_refused_with_the_cause(room, make, request_, words):
    problem_set = room.set({"template": "xor-weights"})

    reply = make.api(room.teacher).get(f"/api/v1/problem-sets/{problem_set.id}/{request_}")

    assert reply.status_code == 422 and words in reply.json["message"]


def test_a_download_can_be_asked_for_as_a_job_and_asking_twice_makes_one(room, make):
    address, api = f"/api/v1/problem-sets/{room.set().id}", make.api(room.teacher)
    first, again = (api.post(f"{address}/downloads", json={"format": "moodle", "count": 2}) for _ in range(2))
    assert (first.status_code, first.json["file"], again.json["id"]) == (202, None, first.json["id"])

    run_due(room.db, room.clock.now)

    file = api.get(api.get(f"/api/v1/jobs/{first.json['id']}").json["file"])
    assert [len(found) for found in moodle_bank(io.BytesIO(file.data)).values()] == [2]


@pytest.mark.skipif(sys.platform != "linux", reason="It finds the process through /proc")
def test_killing_the_maker_of_papers_leaves_no_process_and_no_file(tmp_path):
    program = """
import tempfile
from grader import sets
from grader.files import bundles, papers
plan = sets.parse({"title": "Quiz", "questions": [{"template": "shapes"}]})
order = bundles.Order("pdf", plan, "key", 1, 5000, papers.Printing(), "quiz")
for done in bundles.make(order, tempfile.TemporaryFile()):
    if done:
        print(flush=True)
"""
    variables = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE, env=variables) as maker:
        assert maker.stdout.readline()
        child = os.pidfd_open(int(Path(f"/proc/{maker.pid}/task/{maker.pid}/children").read_text()))
        maker.kill()

    assert select.select([child], [], [], 10)[0]
    os.close(child)
    assert list(tmp_path.iterdir()) == []
