"""The description of a problem set, and one student's draw from it."""

from __future__ import annotations

from collections.abc import Callable, Collection
from datetime import datetime, timedelta
from itertools import accumulate, combinations
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import Field, PrivateAttr, model_validator

from grader.engine import derived_seed
from grader.errors import Refusal
from grader.sets.fields import KEYWORD, MAX_TITLE, End, Number, Start, Strict, Whole, Words, in_utc
from grader.sets.markup import check_markdown
from grader.sets.questions import Drawn, QuestionPlan

MAX_QUESTIONS = 100
MAX_TRIES = 1000
MAX_SECTIONS = 100
MAX_INSTRUCTIONS = 20_000
MAX_MINUTES = 7 * 24 * 60

Kind = Literal["homework", "exam"]
ShowMarks = Literal["at-once", "after-close", "on-release"]
ShowSolutions = Literal["when-done", "after-close", "never"]

TIMES = ("opens", "due", "closes")
_EXAM_DEFAULTS = {"tries": MAX_TRIES, "show_marks": "on-release"}


class SectionDates(Strict):
    """Times for the students of one section. One that is left out is the set's own."""

    section: Words = Field(min_length=1, max_length=MAX_TITLE, description="As the roster has it.")
    opens: Start | None = None
    due: End | None = None
    closes: End | None = None


class SetPlan(Strict):
    """A homework or an exam. A time with no offset is in the course's time zone."""

    title: Words = Field(min_length=1, max_length=MAX_TITLE)
    instructions: Words = Field("", max_length=MAX_INSTRUCTIONS, description="Markdown, above the questions.")
    kind: Annotated[Kind, KEYWORD] = "homework"
    tries: Whole = Field(3, ge=1, le=MAX_TRIES, description="For each question. An exam's default is 1000.")
    opens: Start | None = Field(None, description="Left out, the set opens at once.")
    due: End | None = Field(None, description="Work after this is late.")
    closes: End | None = Field(None, description="No work is taken after this.")
    time_limit_minutes: Whole | None = Field(None, ge=1, le=MAX_MINUTES)
    late_penalty_percent: Number = Field(0, ge=0, le=100, description="Taken off what is gained late.")
    follow_through: Number = Field(
        1, ge=0, le=1, description="Credit for a step that is right given the student's own earlier error."
    )
    show_marks: Annotated[ShowMarks, KEYWORD] = Field(
        "at-once",
        description="With at-once the best try counts, otherwise the last. An exam's default is on-release.",
    )
    show_solutions: Annotated[ShowSolutions, KEYWORD] = "when-done"
    sections: list[SectionDates] = Field([], max_length=MAX_SECTIONS, exclude_if=lambda found: not found)
    questions: list[QuestionPlan] = Field(min_length=1, max_length=MAX_QUESTIONS)
    # The figures that the texts name. They are stored apart, and join a set only on its way in or out.
    _images: dict[str, bytes] = PrivateAttr({})

    @model_validator(mode="before")
    @classmethod
    def _default_by_kind(cls, fields: Any) -> Any:
        if isinstance(fields, dict) and str(fields.get("kind")).strip().lower() == "exam":
            return _EXAM_DEFAULTS | fields
        return fields

    @property
    def max_points(self) -> float:
        return sum(question.max_points for question in self.questions)

    @property
    def numbers(self) -> list[str]:
        """Each question's number as students have it. A pool that gives two has a range, such as 2–3."""
        lasts = accumulate(question.pick for question in self.questions)
        spans = ((last - each.pick + 1, last) for each, last in zip(self.questions, lasts, strict=True))
        return [str(last) if first == last else f"{first}–{last}" for first, last in spans]

    @property
    def images(self) -> dict[str, bytes]:
        return self._images

    def with_images(self, images: dict[str, bytes]) -> Self:
        plan = self.model_copy()
        plan._images = images
        return plan

    def check(self) -> None:
        """Refuse settings that contradict each other."""
        if self.kind == "exam" and self.show_marks == "at-once":
            raise Refusal('an exam takes "after-close" or "on-release".', "show_marks")
        for field in ("show_marks", "show_solutions"):
            if getattr(self, field) == "after-close" and not self.closes:
                raise Refusal('"after-close" needs a closing time (closes).', field)
        if self.late_penalty_percent and not self.due:
            raise Refusal("a penalty needs a due time (due).", "late_penalty_percent")
        _check_order({name: getattr(self, name) for name in TIMES})
        for number, dates in enumerate(self.sections, 1):
            if dates.section in (each.section for each in self.sections[: number - 1]):
                raise Refusal(f'"{dates.section}" is there twice.', f"sections.{number}.section")
            times = {name: getattr(dates, name) or getattr(self, name) for name in TIMES}
            _check_order(times, f"sections.{number}.")
        check_markdown(self.instructions, "instructions")
        if sum(len(question.sources) for question in self.questions) > MAX_QUESTIONS:
            raise Refusal(f"a set holds up to {MAX_QUESTIONS}, with those in pools.", "questions")

    def in_utc(self, zone: str) -> Self:
        return self.with_times(lambda moment, name: in_utc(moment, zone, name))

    def in_zone(self, zone: str) -> Self:
        return self.with_times(lambda moment, name: in_utc(moment, zone, name).astimezone(ZoneInfo(zone)))

    def shifted(self, days: int) -> Self:
        """The same times of day on later dates, whatever the clocks do meanwhile."""
        return self.with_times(lambda moment, _name: moment.replace(tzinfo=None) + timedelta(days=days))

    def with_times(self, convert: Callable[[datetime, str], datetime]) -> Self:
        """Every time, its sections' too, as `convert` gives it from the time and its name."""

        def times(of: SetPlan | SectionDates) -> dict[str, Any]:
            return {name: convert(moment, name) for name in TIMES if (moment := getattr(of, name))}

        sections = [each.model_copy(update=times(each)) for each in self.sections]
        return self.model_copy(update=times(self) | {"sections": sections})


def _check_order(times: dict[str, datetime | None], place: str = "") -> None:
    for earlier, later in combinations(TIMES, 2):
        start, end = times[earlier], times[later]
        # A local time and one with an offset can be compared only once the zone is known.
        if not (start and end and bool(start.tzinfo) == bool(end.tzinfo)):
            continue
        if start > end or (start == end and earlier == "opens"):
            raise Refusal(f"must come after {earlier}.", place + later)


def draw(plan: SetPlan, seed: int, student: str = "", dropped: Collection[int] = ()) -> list[Drawn]:
    """The paper of `student`, which stays the same whoever else joins or leaves the class.

    `dropped` holds the ids of questions to leave out. The others stay as they were.
    """
    return [
        drawn
        for position, question in enumerate(plan.questions)
        if question.id not in dropped
        for drawn in question.draw(derived_seed(seed, student, position))
    ]
