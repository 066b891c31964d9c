"""The papers of one run, from which every printed or exported format is made."""

from __future__ import annotations

import hashlib
import itertools
import string
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import orjson

from grader.engine import Block, Configured, Variant, derived_seed, seeds
from grader.engine.markdown import Markdown
from grader.language import SOURCE_LANGUAGE, Text
from grader.ready_titles import shown_title

if TYPE_CHECKING:
    from grader.sets import SetPlan

# With no vowels, a code is never a word, and no spreadsheet takes it for a date or for 1E5.
CODE_LETTERS = "BCDFGHJKMNPQRSTVWXZ"
CODE_SIGNS = CODE_LETTERS + "23456789"

# The endings of the files that are written beside a PDF of papers, in order.
BESIDE = ("-keys.pdf", "-answers.xlsx", "-versions.jsonl")


class Student(NamedTuple):
    student_id: str = ""
    name: str = ""


class Question(NamedTuple):
    variant: Variant
    points: float = 1


class Origin(NamedTuple):
    """The set that papers were printed from. Sheets from 0.1.0 record none of this."""

    title: str | None = None
    # Only a course's set has these. By them its sheet fits no other set, and survives a change of order.
    key: str | None = None
    question_ids: Sequence[int | None] = ()
    # As on the web, where a question that was dropped keeps its number.
    numbers: Sequence[int] = ()


@dataclass(frozen=True)
class Paper:
    questions: Sequence[Question]
    student: Student = Student()  # noqa: RUF009 (it is a tuple)
    follow_through: float = 1
    origin: Origin = Origin()  # noqa: RUF009

    @property
    def numbers(self) -> Sequence[int]:
        return self.origin.numbers or range(1, len(self.questions) + 1)

    def numbered(self) -> Iterator[tuple[int, Question]]:
        return zip(self.numbers, self.questions, strict=True)

    @property
    def max_points(self) -> float:
        return sum(question.points for question in self.questions)

    @cached_property
    def records(self) -> list[dict[str, Any]]:
        return [question.variant.record() for question in self.questions]

    @cached_property
    def code(self) -> str:
        """Names the version by its questions, so that a code can never stand for other numbers."""
        digest = hashlib.blake2b(orjson.dumps(self.records, option=orjson.OPT_SORT_KEYS), digest_size=8)
        number, code = int.from_bytes(digest.digest()), ""
        for signs in (CODE_LETTERS, CODE_SIGNS, CODE_SIGNS, CODE_SIGNS) * 2:
            number, place = divmod(number, len(signs))
            code += signs[place]
        return f"{code[:4]}-{code[4:]}"

    def places(self) -> Iterator[dict[str, Any]]:
        """For each question, whose paper it is on, where, and what it is worth."""
        who = self.student._asdict() if self.student.student_id else {}
        for index, (number, question) in enumerate(self.numbered()):
            worth = {"points": question.points, "follow_through": self.follow_through}
            title, key, ids, _numbers = self.origin
            origin = {"set_title": title, "set_key": key, "question_id": key and ids[index]}
            known = {name: value for name, value in origin.items() if value}
            yield {"version": self.code, **who, "question": number, **worth, **known}

    def lines(self, language: str) -> Iterator[dict[str, Any]]:
        """Each variant as `grader grade` takes it back, with its place on the paper."""
        for place, question in zip(self.places(), self.questions, strict=True):
            yield place | question.variant.to_json(language)


@dataclass(frozen=True)
class Run:
    """So many versions, or a paper for each of `students`. Papers are drawn as they are iterated."""

    title: Text
    # Takes a seed and a student's id, which is empty for a paper with no name.
    draw: Callable[[int, str], Sequence[Question]]
    seed: int
    students: int | Sequence[Student]
    is_set: bool = False
    origin: Origin = Origin()  # noqa: RUF009
    instructions: str = ""
    # The figures that the texts name.
    images: Mapping[str, bytes] = field(default_factory=dict)
    time_limit_minutes: int | None = None
    follow_through: float = 1
    tries: int = 1
    # Whether worked solutions are withheld even from a student who has finished.
    keeps_solutions: bool = False
    # Called after each paper, to show progress.
    advance: Callable[[], None] = lambda: None

    @classmethod
    def of_template(cls, configured: Configured, seed: int, students: int | Sequence[Student]) -> Run:
        def draw(seed: int, student_id: str) -> list[Question]:
            return [Question(configured.draw(derived_seed(seed, student_id) if student_id else seed))]

        return cls(configured.template.title, draw, seed, students)

    @classmethod
    def of_variant(cls, variant: Variant, students: int | Sequence[Student]) -> Run:
        return cls(variant.template.title, lambda _seed, _student_id: [Question(variant)], 0, students)

    @classmethod
    def of_set(
        cls,
        plan: SetPlan,
        seed: int,
        students: int | Sequence[Student],
        key: str | None = None,
        dropped: Collection[int] = (),
    ) -> Run:
        # Imported here so that a bare template never waits for pydantic.
        from grader import sets

        def draw(seed: int, student_id: str) -> list[Question]:
            drawn = sets.draw(plan, seed, student_id, dropped)
            return [Question(each.variant, each.points) for each in drawn]

        ids = [each.id for each in plan.questions for _ in range(each.pick)]
        counted = {number: id_ for number, id_ in enumerate(ids, 1) if id_ not in dropped}
        return cls(
            shown_title(plan.title),
            draw,
            seed,
            students,
            is_set=True,
            origin=Origin(plan.title, key, [*counted.values()], [*counted]),
            instructions=plan.instructions,
            images=plan.images,
            time_limit_minutes=plan.time_limit_minutes,
            follow_through=plan.follow_through,
            tries=1 if plan.kind == "exam" else plan.tries,
            keeps_solutions=plan.show_marks != "at-once" or plan.show_solutions != "when-done",
        )

    @property
    def preamble(self) -> list[Block]:
        return [Markdown(self.instructions, breaks=True)] if self.instructions else []

    def __len__(self) -> int:
        return self.students if isinstance(self.students, int) else len(self.students)

    def __iter__(self) -> Iterator[Paper]:
        if isinstance(self.students, int):
            draws = ((seed, Student()) for seed in seeds(self.seed, self.students))
        else:
            draws = ((self.seed, student) for student in self.students)
        for seed, student in draws:
            yield Paper(self.draw(seed, student.student_id), student, self.follow_through, self.origin)
            self.advance()

    def batches(self, questions: int) -> Iterator[list[Paper]]:
        """Whole papers, with about so many questions in each batch."""
        papers = iter(self)
        for first in papers:
            yield [first, *itertools.islice(papers, max(0, questions // len(first.questions) - 1))]


@dataclass(frozen=True)
class Printing:
    language: str = SOURCE_LANGUAGE
    paper_size: str = "a4"
    solutions: bool = False
    course: str = ""
    two_sided: bool = True


def letter(index: int) -> str:
    """What a part or an option is called on paper, from 0: a to z, then aa."""
    laps, place = divmod(index, 26)
    return (letter(laps - 1) if laps else "") + string.ascii_lowercase[place]
