"""Simulated students, each of whom keeps a log of what they sent and what they were told."""

import itertools
import secrets
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from datetime import datetime
from urllib.parse import urlencode

from tests.coursework import trace
from tests.drill.exam import POINTS
from tests.drill.site import request
from tests.drill.waiting import PATIENCE_SECONDS, sleep, sleep_until

# What a student does at one question. With two tries, the last step of the third is one too many, and
# the two tabs of the fourth race for the last try.
HABITS = [
    ("draft", "draft"),
    ("draft", "submit", "draft"),
    ("submit", "double click", "submit"),
    ("submit", "two tabs"),
    ("draft", "double click"),
]


@dataclass
class Sent:
    """One answer. No two to a question are alike, since each is typed to more decimals than the last."""

    student: str
    question: int
    # Rises with each step. Answers that are sent at the same moment share it.
    turn: int
    is_draft: bool
    answers: dict
    score: float
    too_late: bool
    # "acknowledged", "refused", or "unknown" if a reply was lost and no later one settled the matter.
    outcome: str = "unknown"
    # What the attempt showed when it was next opened.
    read_back: dict | None = None
    key: str = field(default_factory=lambda: secrets.token_hex(8))


class Student:
    """Works through the API. Whatever fails is sent again, until a minute after the close."""

    def __init__(self, site, exam, student_id, chance):
        self.site, self.exam, self.id, self.chance = site, exam, student_id, chance
        self.log, self.statuses, self.attempt = [], Counter(), None
        self._places = {number: itertools.count(4) for number in POINTS}
        self._parts_done = dict.fromkeys(POINTS, 1)

    def sit(self):
        """Arrive in the first third of the exam, work at an even pace, and hand in or run out of time."""
        exam = self.exam
        sleep_until(exam.opens + self.chance.random() * (exam.closes - exam.opens) / 3)
        reply = self.start()
        if reply.status not in (200, 201):
            return
        self.attempt, start = reply.json, time.time()
        deadline = datetime.fromisoformat(self.attempt["deadline"]).timestamp()
        steps = [(number, step) for number in POINTS for step in self.chance.choice(HABITS)]
        moments = sorted(self.chance.uniform(start, deadline) for _step in steps)
        for turn, ((number, step), moment) in enumerate(zip(steps, moments, strict=True)):
            sleep_until(moment)
            self._read_back()
            self._take(step, number, turn, deadline)
        ending = self.chance.choices(["hand in", "walk away", "too late"], [5, 4, 1])[0]
        if ending == "hand in":
            self.hand_in()
        elif ending == "too late":
            sleep_until(deadline + 0.1)
            self._take("submit", number, len(steps), deadline)

    def start(self):
        return self.api("POST", f"/problem-sets/{self.exam.id}/attempts", {"student_id": self.id})

    def send(self, sent):
        question, body = self.path(sent.question), {"answers": sent.answers}
        if sent.is_draft:
            return self.api("PUT", f"{question}/draft", body)
        return self.api("POST", f"{question}/submissions", body, **{"Idempotency-Key": sent.key})

    def hand_in(self):
        self.api("POST", f"{self.path()}/hand-in")

    def path(self, question=None):
        return f"/attempts/{self.attempt['id']}" + (f"/questions/{question}" if question else "")

    def api(self, *arguments, **headers):
        return self.persist(lambda: self.site.api(*arguments, **headers))

    def persist(self, send):
        while True:
            reply = send()
            self.statuses[reply.status] += 1
            if not reply.failed or time.time() > self.exam.closes + PATIENCE_SECONDS:
                return reply
            sleep(self.chance.uniform(0.5, 3))

    def _take(self, step, number, turn, deadline):
        def write():
            worked = trace(self.attempt["questions"][number - 1]["given"], places=next(self._places[number]))
            # The parts count alike. Each answer gets at least as far as the last, and leaves the rest blank.
            self._parts_done[number] += self.chance.randint(0, 1)
            answers = dict(list(worked.items())[: self._parts_done[number]])
            score, too_late = len(answers) / len(worked), time.time() > deadline
            self.log.append(Sent(self.id, number, turn, step == "draft", answers, score, too_late))
            return self.log[-1]

        first = write()
        if step in ("draft", "submit"):
            self._deliver(first)
        else:
            with ThreadPoolExecutor(2) as tabs:
                list(tabs.map(self._deliver, [first, write() if step == "two tabs" else first]))

    def _deliver(self, sent):
        before = self.statuses.total()
        reply = self.send(sent)
        if reply.status in (200, 201, 303):
            sent.outcome = "acknowledged"
        elif not reply.failed and sent.outcome == "unknown":
            # A submission that had been stored would be known by its key. A draft has none.
            may_be_stored = sent.is_draft and self.statuses.total() > before + 1
            sent.outcome = "unknown" if may_be_stored else "refused"

    def _read_back(self):
        """The database keeps only the latest draft, so each is looked for before it is replaced."""
        last = self.log[-1] if self.log else None
        if last and last.is_draft and last.outcome == "acknowledged":
            reply = self.api("GET", self.path())
            if reply.status == 200:
                last.read_back = reply.json["questions"][last.question - 1]["answers"]


class StudentInBrowser(Student):
    """Signs in by their link and posts the pages' forms. Only the question's numbers come from the API."""

    cookie = ""

    def start(self):
        signed_in = self.post(f"/in/{self.exam.codes[self.id]}")
        self.cookie = signed_in.headers.get("Set-Cookie", "").partition(";")[0]
        started = self.post(f"/sets/{self.exam.id}")
        if started.status != 303:
            return started
        return self.api("GET", started.headers["Location"].partition("/questions")[0])

    def send(self, sent):
        boxes = {f"part-{part}": typed for part, typed in sent.answers.items()}
        action = "autosave" if sent.is_draft else "submit"
        return self.post(self.path(sent.question), action=action, version=1, nonce=sent.key, **boxes)

    def hand_in(self):
        self.post(f"{self.path()}/hand-in")

    def post(self, path, **fields):
        headers = {
            "Cookie": self.cookie,
            "Origin": self.site.url,
            "Content-Type": "application/x-www-form-urlencoded",
        }
        return self.persist(lambda: request(self.site.port, "POST", path, urlencode(fields), headers))
