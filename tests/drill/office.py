"""An instructor's long work in other courses, each piece of it killed half-way."""

import csv
import io
import json
import os
import re
import signal
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from tests.drill.exam import call, enrol
from tests.drill.waiting import sleep, wait_for

STUDENTS = 60
# Enough for a regrade to take several steps.
QUESTIONS = 50
LEAVERS = 1000
VERSIONS = 5
TRIES = 5
# Python tries the temporary folder once in each process, and gunicorn makes a file for each web worker.
# Both remove theirs at once, but a kill can fall in between. A file of ours would begin with "tmp".
_LIBRARIES_OWN = re.compile(r"(wgunicorn-)?[a-z0-9_]{8}")


class Outcome(NamedTuple):
    cut_short: list
    # Each student's points in the regraded set, and what they should be.
    points: list
    right_points: float
    # How often the set's history says that it was regraded, and how often it was.
    logged: int
    regrades: int
    versions: int
    # Rows of the deleted course, processes of a killed worker, and temporary files.
    left_behind: list


class Office:
    def __init__(self, site, database):
        self.site, self.database = site, database
        self.cut_short, self.orphans, self.regrades = [], [], 0
        self.course = self._course(STUDENTS)
        questions = [{"text": f"What is {n} + 1?", "answer": n + 2} for n in range(QUESTIONS)]
        self.set = self._set("Regraded", questions)
        for student in range(STUDENTS):
            attempt = call(site, "POST", f"{self.set}/attempts", {"student_id": f"{student:05}"})["id"]
            call(site, "POST", f"/attempts/{attempt}/questions/1/submissions", {"answers": {"answer": "1"}})

    def do_harm(self):
        """A job that finishes before the kill lands is set up again."""
        for name, kill in {"regrade": self._regrade, "deletion": self._delete, "papers": self._print}.items():
            if any(kill() for _try in range(TRIES)):
                self.cut_short.append(name)

    def outcome(self):
        sheet = self.site.api("GET", f"{self.course}/gradebook.csv").body.decode("utf-8-sig").splitlines()
        papers = self.site.api("GET", f"/jobs/{self.printing}/file")
        lines = (
            zipfile.ZipFile(io.BytesIO(papers.body)).read("paper-versions.jsonl")
            if papers.status == 200
            else b""
        )
        [(logged,)] = self.database.rows("SELECT count(*) FROM changes WHERE summary = 'Regraded the set'")
        rows = self.database.rows(
            "SELECT name FROM people WHERE name LIKE 'Leaver %' "
            "UNION SELECT title FROM courses WHERE title = 'Leaver'"
        )
        return Outcome(
            self.cut_short,
            [float(row["Regraded"]) for row in csv.DictReader(sheet)],
            right_points=self.regrades % 2,
            logged=logged,
            regrades=self.regrades,
            versions=len({json.loads(line)["version"] for line in lines.splitlines()}),
            left_behind=[*rows, *self.orphans, *files_left_in(self.site.temporary)],
        )

    def _regrade(self):
        """Everyone has answered 1, which the key makes right and wrong by turns."""
        self.regrades += 1
        plan = call(self.site, "GET", self.set)
        plan["questions"][0]["answer"] = 1 if self.regrades % 2 else 2
        call(self.site, "PUT", self.set, plan)
        return self._kill_half_way("POST", f"{self.set}/regrade", {})

    def _delete(self):
        return self._kill_half_way("DELETE", self._course(LEAVERS, "Leaver"))

    def _kill_half_way(self, *request):
        """A call of the API does its job itself, unless a background worker is quicker to take it up."""
        [(last,)] = self.database.rows("SELECT coalesce(max(id), 0) FROM jobs")
        half_done = f"SELECT id FROM jobs WHERE id > {last} AND done > 0 AND done < total"
        with ThreadPoolExecutor() as pool:
            reply = pool.submit(self.site.api, *request)
            while not (reply.done() or self.database.rows(half_done)):
                sleep(0.005)
            if not reply.done():
                _kill([child for server in self.site.servers for child in server.children()])
        return bool(self.database.rows(half_done))

    def _print(self):
        """Only the worker is killed, so the process that sets the papers has to end by itself."""
        printed = self._set("Paper", [{"template": "shapes"}])
        self.printing = call(self.site, "POST", f"{printed}/downloads", {"count": VERSIONS})["id"]

        def printers():
            workers = (worker for server in self.site.servers for worker in server.background_workers())
            return [(worker, child) for worker in workers for child in _children(worker)]

        found = wait_for(printers) or []
        _kill(worker for worker, _child in found)
        self.orphans += [
            child for _worker, child in found if not wait_for(lambda pid=child: _has_ended(pid), 30)
        ]
        return bool(
            found and self.database.rows(f"SELECT id FROM jobs WHERE id = {self.printing} AND result IS NULL")
        )

    def _course(self, students, name="Other"):
        course = f"/courses/{call(self.site, 'POST', '/courses', {'title': name})['id']}"
        enrol(self.site, course, students, name)
        return course

    def _set(self, title, questions):
        made = call(
            self.site, "POST", f"{self.course}/problem-sets", {"title": title, "questions": questions}
        )
        return f"/problem-sets/{made['id']}"


def files_left_in(folder):
    """Python's trial file holds four bytes, and gunicorn's none."""
    return [
        path
        for path in folder.rglob("*")
        if not (_LIBRARIES_OWN.fullmatch(path.name) and path.stat().st_size <= 4)
    ]


def _kill(processes):
    for process in processes:
        with suppress(ProcessLookupError):
            os.kill(process, signal.SIGKILL)


def _children(process):
    with suppress(OSError):
        return [
            int(id_)
            for thread in Path(f"/proc/{process}/task").iterdir()
            for id_ in (thread / "children").read_text().split()
        ]
    return []


def _has_ended(process):
    with suppress(OSError):
        return not Path(f"/proc/{process}/cmdline").read_bytes()
    return True
