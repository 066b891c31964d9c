"""One draw of a template: what the student sees, its key, and the marking of answers to it."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import repeat
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from grader.engine import solution
from grader.engine.content import Block, WorkedStep
from grader.engine.expressions import Evaluation, Expression, Precision
from grader.engine.expressions.tracing import as_python, mapped
from grader.engine.fields import MASKED, misfit, unknown
from grader.engine.grading import marking, misconceptions
from grader.engine.grading.comparison import Expected
from grader.engine.kinds import Choice
from grader.engine.markdown import Markdown
from grader.engine.mistakes import Mistake
from grader.engine.parsing import Entries, is_blank
from grader.engine.results import Mark, Preview, Result
from grader.engine.steps import Step
from grader.errors import TemplateError, Unreadable
from grader.language import SOURCE_LANGUAGE, Text, _

if TYPE_CHECKING:
    from grader.engine.template import Template

# A mistake, the step where it is made, and the value that it gives, if it can be made.
Outcome = tuple[Mistake, Step, Any]


class Part(NamedTuple):
    """One thing asked. It holds nothing of the answer but its shape."""

    name: str
    label: Text
    kind: str
    shape: tuple[int, ...]
    options: Mapping[str, Text]
    rows: Sequence[Text | str]
    columns: Sequence[Text | str]
    # The names that a typed formula may use.
    using: Sequence[str] = ()

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def grid(self) -> tuple[int, int]:
        """The rows and columns of its boxes. A vector is a column, unless its columns have captions."""
        if len(self.shape) >= 2:
            return self.size // self.shape[-1], self.shape[-1]
        return (1, self.size) if len(self.columns) == self.size and not self.rows else (self.size, 1)

    def to_json(self, language: str = SOURCE_LANGUAGE) -> dict[str, Any]:
        label = self.label.in_language(language)
        described: dict[str, Any] = {
            "name": self.name,
            "label": label,
            "kind": self.kind,
            "shape": [*self.shape],
        }
        if self.options:
            options = self.options.items()
            described["options"] = [{"id": id_, "text": text.in_language(language)} for id_, text in options]
        if self.using:
            described["using"] = list(self.using)
        for axis, captions in (("rows", self.rows), ("columns", self.columns)):
            if captions:
                described[axis] = [c.in_language(language) if isinstance(c, Text) else c for c in captions]
        return described


class Variant:
    """Made by a template's `pin`, or by drawing from one."""

    def __init__(self, template: Template, values: dict[str, Any], precision: Precision, seed: int | None):
        self.template = template
        self.precision = precision
        self.seed = seed
        # The givens as the template's functions take them, with arrays for lists of numbers.
        self.values = values
        self.graph, numbers = template.graph_for(values)
        self.steps, self.asked = self.graph.steps, self.graph.asked
        if not self.asked:
            raise TemplateError(f"{template.id} has no step to ask.")
        self.evaluation = Evaluation(numbers, precision)
        self._expected: dict[str, Expected] = {}

    def value(self, step: Step) -> Any:
        return self.evaluation.value(step)

    def expected(self, step: Step) -> Expected:
        if step.name in self._expected:
            return self._expected[step.name]
        if self.evaluation.value(step) is None:
            raise TemplateError(f"The step {step.name} returns nothing.")
        return self._expected.setdefault(step.name, Expected(step.kind, step, self.evaluation))

    def is_exact(self, step: Step) -> bool:
        """Whether a count is small enough for floating point to hold every digit."""
        value = self.value(step)
        return isinstance(value, int) or bool(np.abs(value + 0.0).max() < 2**53)

    @property
    def decimals(self) -> int:
        """The places to print. Where figures are kept, they are enough for the key's smallest entry."""
        if not self.precision.significant:
            return self.precision.digits
        keys = [self.expected(step) for step in self.asked if step.kind.rounded]
        with np.errstate(all="ignore"):
            rows = [
                r for k in keys for r in zip(k.entries.values, k.units or (), k.tolerance or (), strict=True)
            ]
        return max([0, *(round(-math.log10(unit)) for value, unit, most in rows if abs(value) > most)])

    @property
    def unit(self) -> float:
        return 10.0**-self.decimals

    @property
    def given(self) -> dict[str, Any]:
        """What the student sees, as JSON."""
        secret = self.template.secret
        return {name: _json(v) for name, v in self.values.items() if v is not None and name not in secret}

    def record(self) -> dict[str, Any]:
        """All that is needed to make this variant again. It may hold what the student must not see."""
        given = {name: _json(value) for name, value in self.values.items() if value is not None}
        figures = {"figures": self.precision.digits} if self.precision.significant else {}
        record = {"template": self.template.id, "decimals": self.decimals, **figures, "given": given}
        return record | self.template.record_extras

    @cached_property
    def parts(self) -> list[Part]:
        return [
            Part(
                step.name,
                step.label,
                step.kind.name,
                self.expected(step).entries.shape,
                step.kind.options if isinstance(step.kind, Choice) else {},
                step.kind.rows,
                step.kind.columns,
                getattr(step.kind, "using", ()),
            )
            for step in self.asked
        ]

    @property
    def guessable(self) -> list[str]:
        """The parts that one wrong try would half give away: choices, classes, and the shape of a matrix."""

        def is_guessable(step: Step) -> bool:
            if step.kind.name not in ("count", "shape"):
                return isinstance(step.kind, Choice)
            key = self.expected(step).entries
            if step.kind.name == "shape":
                return len(key.values[0]) == 2
            return bool(key.shape) and {*key.values} <= {0, 1}

        return [step.name for step in self.asked if is_guessable(step)]

    @property
    def has_choices(self) -> bool:
        return bool(self.guessable)

    @property
    def rounding_advice(self) -> Text | None:
        """None where every part must be exact."""
        if not any(step.kind.rounded for step in self.asked):
            return None
        if self.precision.significant:
            return _("Significant figures to keep: %(figures)s.", figures=self.precision.digits)
        return _("Decimal places to keep: %(decimals)s.", decimals=self.decimals)

    @property
    def key(self) -> dict[str, Any]:
        return {step.name: _as_json(self.expected(step).entries) for step in self.asked}

    def to_json(self, language: str = SOURCE_LANGUAGE) -> dict[str, Any]:
        """The variant with its key, as `grader grade` takes it back."""
        outline = (language, *[self.expected(step).entries.shape for step in self.asked])
        if outline not in self.graph.described:
            self.graph.described[outline] = [part.to_json(language) for part in self.parts]
        return {
            "template": self.template.id,
            "seed": self.seed,
            **self.record(),
            "parts": [*map(dict, self.graph.described[outline])],
            "key": self.key,
        }

    def question(self) -> list[Block]:
        blocks = self.template.question_for(self.values)
        if not self.template.introduction:
            return blocks
        return [Markdown(self.template.introduction, self.given, breaks=True), *blocks]

    def introduced(self, title: str = "", text: str = "") -> Variant:
        template = self.template.introduced(title, text)
        return (
            self if template is self.template else Variant(template, self.values, self.precision, self.seed)
        )

    def code(self) -> str | None:
        return self.template.code_for(self.values, lambda: solution.code(self.graph, self.evaluation))

    @np.errstate(all="ignore")
    def solution(self) -> list[WorkedStep]:
        return solution.worked_steps(self.graph, self.evaluation, self._arguments)

    def hints(self) -> list[list[Block]]:
        return solution.hints(self.graph)

    @np.errstate(all="ignore")
    def tolerance(self, part: str) -> Any:
        """How far from the key each entry may be: an array of the part's shape, zero where it is exact."""
        expected = self.expected(self.graph.by_name[part])
        shape = expected.entries.shape
        return np.array(expected.tolerance).reshape(shape) if expected.tolerance else np.zeros(shape)

    def mistaken(self, part: str) -> list[tuple[Mistake, Any]]:
        """Each mistake that first shows in this part, with the answer that it gives, as JSON."""
        return [(each, _as_json(entries)) for each, entries in self.wrong_answers(self.graph.by_name[part])]

    @np.errstate(all="ignore")
    def wrong_answers(self, step: Step) -> list[tuple[Mistake, Entries]]:
        key = self.expected(step)
        found, seen, tolerance = [], [key.entries], key.tolerance
        for mistake, _made_at, entries in written_out(step, self.outcomes(step)):
            if not any(map(entries.is_near, seen, repeat(tolerance))):
                seen.append(entries)
                found.append((mistake, entries))
        return found

    def outcomes(self, step: Step) -> list[Outcome]:
        """What each mistake gives, in a part or in the unasked steps before it."""
        if step.kind.judges:
            return []
        found = [(mistake, step, self.evaluation.value(result.expression)) for mistake, result in step.usual]
        if len(self.asked) < len(self.steps):
            unasked = step.dependencies(self.graph.asked_names)[1]
            for diagnosis in misconceptions.carried(step, unasked, self.evaluation):
                found.append((diagnosis.mistake, diagnosis.made_at, diagnosis.value))
        return found

    @np.errstate(all="ignore")
    def read(self, answers: Mapping[str, object]) -> dict[str, Preview]:
        read, others = self._read(answers)
        # Some faults of a formula show only when it is run. No other mark may leave from here.
        for step in (step for step in self.asked if step.name in read and step.kind.name == "formula"):
            # A fault of the question is for marking to report. It must not hide the student's draft.
            with suppress(Exception):
                if (mark := self._judge(step, read[step.name])).verdict == "unreadable":
                    others[step.name] = mark
        previews = {name: Preview(answer.to_json()) for name, answer in read.items()}
        previews |= {name: Preview(None, mark.message) for name, mark in others.items()}
        return {step.name: previews[step.name] for step in self.asked}

    # A student's own values may overflow. What comes of that matches nothing, which is right.
    @np.errstate(all="ignore")
    def grade(self, answers: Mapping[str, object], follow_through: float = 1) -> Result:
        """Mark the answers. `follow_through` is the credit for a right step from a wrong earlier part."""
        (read, marks), parts = self._read(answers), []
        for step in self.asked:
            if step.name in read and step.kind.judges:
                marks[step.name] = self._judge(step, read.pop(step.name))
            elif step.name in read:
                parts.append((step, self.expected(step)))
        worked = marking.mark(parts, read, self.evaluation, self.graph.hidden, follow_through)
        if not marks:
            return worked
        marks |= worked.parts
        return Result({step.name: marks[step.name] for step in self.asked}, worked.uses_follow_through)

    def _judge(self, step: Step, answer: Entries) -> Mark:
        arguments = self._arguments(step, self.evaluation) | {step.name: self.value(step)}
        return step.kind.judge(answer, step, arguments)

    def _read(self, answers: Mapping[str, object]) -> tuple[dict[str, Entries], dict[str, Mark]]:
        """The answers that can be read, and the marks of the rest."""
        if not isinstance(answers, Mapping):
            raise misfit("answers", "an object with an answer for each part", answers)
        for name in answers.keys() - self.graph.by_name.keys():
            raise unknown(name, "among the parts", (step.name for step in self.asked))
        read, others = {}, {}
        for step in self.asked:
            answer = answers.get(step.name)
            if is_blank(answer):
                others[step.name] = Mark("blank")
                continue
            if step.kind.units:
                answer = step.kind.without_units(answer)
            try:
                read[step.name] = step.kind.read(answer, self.expected(step).entries.shape)
            except Unreadable as unreadable:
                others[step.name] = Mark("unreadable", message=unreadable.message)
        return read, others

    def _arguments(self, step: Step, evaluation: Evaluation) -> dict[str, Any]:
        """The givens and the step's inputs, as plain values for a template's own functions."""

        def plain(item: Any) -> Any:
            return as_python(item, evaluation.value(item)) if isinstance(item, Expression) else item

        inputs: dict[str, Any] = mapped(
            plain, {source.name: source for source in step.sources} | {**step.scope}
        )
        return self.values | inputs


def written_out(step: Step, outcomes: list[Outcome]) -> Iterator[tuple[Mistake, Step, Entries]]:
    """The outcomes that a student could hand in. Nobody hands in the logarithm of a negative number."""
    for mistake, made_at, value in outcomes:
        if value is not None:
            entries = step.kind.entries(value)
            if not step.kind.rounded or math.isfinite(sum(entries.values)):
                yield mistake, made_at, entries


def _json(value: Any) -> Any:
    if isinstance(value, (np.ndarray, np.generic)):
        flat = value.ravel().tolist()
        if value.dtype.kind == "f" and (0.0 in flat or -math.inf in flat):
            # Adding zero turns -0.0 into 0.0.
            return mapped(lambda n: MASKED if n == -math.inf else n + 0.0, value.tolist())
        return flat if value.ndim == 1 else value.tolist()
    if isinstance(value, dict):
        return {name: _json(item) for name, item in value.items()}
    return [*map(_json, value)] if isinstance(value, (list, tuple)) else value


def _as_json(entries: Entries) -> Any:
    if 0.0 in entries.values:
        entries = Entries([value + 0 for value in entries.values], entries.shape)
    return entries.to_json()
