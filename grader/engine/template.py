"""A kind of question, as its author declares it."""

from __future__ import annotations

import copy
import itertools
import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Any, TypeVar

import numpy as np

from grader.engine.content import Block, Values, worded
from grader.engine.expressions import ExpressionError, Precision
from grader.engine.expressions.tracing import call
from grader.engine.fields import Field, Names, OneOf, field_like, read_fields
from grader.engine.generation.configured import Configured, configured
from grader.engine.generation.digits import DECIMALS, FIGURES, USUAL, read_precision, with_enough_digits
from grader.engine.generation.draw import Draw, Redraw
from grader.engine.graphs import Graph, Graphs
from grader.engine.mistakes import DERIVED, Mistake
from grader.engine.steps import Step
from grader.engine.variant import Variant
from grader.errors import Refusal, TemplateError
from grader.language import Text, _, verbatim

Function = TypeVar("Function", bound=Callable[..., Any])

DIFFICULTIES = ("easy", "medium", "hard")
ASK = Names(optional=True, help="The parts to ask for, with commas between them; all, if left empty")

# Draws to try for one variant.
MAX_DRAWS = 5000
# Over all the steps of a pinned variant. A small given can multiply out to millions.
MAX_VALUES = 50_000


class Template:
    """Declare `givens`, then the steps, and optionally `question` and `code`.

    These functions take what they need by name: `givens` takes `draw` and settings, the rest take givens.
    """

    def __init__(
        self,
        id: str,
        title: Text,
        summary: Text,
        *,
        topic: Text | None = None,
        minutes: tuple[int, int, int] = (2, 3, 5),
        settings: Mapping[str, Field] | None = None,
        given: Mapping[str, Field] | None = None,
        secret: Sequence[str] = (),
        decimals: int | None = None,
        figures: int | None = None,
        public: bool = False,
    ) -> None:
        if not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", id):
            raise TemplateError(f"The id {id!r} must be lower-case words joined by hyphens.")
        self.id = id
        self.title = worded(title)
        self.summary = worded(summary)
        self.topic = worded(topic or _("More questions"))
        self.minutes = dict(zip(DIFFICULTIES, minutes, strict=True))
        self.settings: dict[str, Field] = {
            **(settings or {}),
            "difficulty": OneOf(DIFFICULTIES, default="medium", help="How large and tricky what is drawn is"),
            "decimals": replace(DECIMALS, default=decimals or DECIMALS.default),
            "figures": FIGURES,
            "ask": ASK,
        }
        # Givens that are stored with a variant but never shown.
        self.secret = secret
        # Whether an instructor's own template is shown, with its solution, on the practice pages.
        self.public = public
        # Left out, students keep as many decimals as make the question fair.
        self.precision = read_precision(decimals, figures)
        # What a variant's record needs beside its numbers.
        self.record_extras: dict[str, Any] = {}
        # An instructor's own Markdown, above the question.
        self.introduction = ""
        self._declared = given
        self._graphs = Graphs(self._build, secret)
        self._formulas: Callable[..., Iterable[Step]] | None = None
        self._inputs: Callable[..., dict[str, Any]] | None = None
        self._givens: Callable[..., dict[str, Any]] | None = None
        self._steps: Callable[..., Iterable[Step]] | None = None
        self._fixed_steps: list[tuple[Callable[..., Any], str | Text, dict[str, Any]]] = []
        self._validate: Callable[..., None] | None = None
        self._question: Callable[..., Iterable[Block]] | None = None
        self._code: Callable[..., str] | None = None

    def givens(self, function: Function) -> Function:
        self._givens = function
        return function

    def step(self, symbol: str | Text, **options: Any) -> Callable[[Function], Function]:
        """Declare a step named after its function, whose parameters name givens and earlier steps."""

        def declare(function: Function) -> Function:
            self._fixed_steps.append((function, symbol, options))
            return function

        return declare

    def formulas(self, function: Function) -> Function:
        """Declare a generator of `Step`s, which is handed the givens as expressions, once per structure."""
        self._formulas = function
        return function

    def inputs(self, function: Function) -> Function:
        """Declare what the formulas are handed in place of the givens, so that more variants share them."""
        self._inputs = function
        return function

    def steps(self, function: Function) -> Function:
        """Declare a generator of `Step`s, which is handed the givens' plain values, for every variant."""
        self._steps = function
        return function

    def validate(self, function: Function) -> Function:
        """Declare what refuses a pinned given whose numbers make no sense together."""
        self._validate = function
        return function

    def question(self, function: Function) -> Function:
        self._question = function
        return function

    def code(self, function: Function) -> Function:
        """Declare a NumPy program that reproduces the key, in variables named after the parts."""
        self._code = function
        return function

    def introduced(self, title: str = "", text: str = "") -> Template:
        """A copy with an instructor's own title, and their text above the question."""
        return _introduced(self, title, text) if title or text else self

    def graph_for(self, values: dict[str, Any]) -> tuple[Graph, dict[int, Any]]:
        if self._inputs:
            values = call(self._inputs, values) | {"ask": values.get("ask")}
        return self._graphs.find(values, keep=self._steps is None)

    def _build(self, givens: dict[str, Any], values: dict[str, Any]) -> list[Step]:
        steps = list(call(self._steps, values)) if self._steps else []
        steps += call(self._formulas, givens) if self._formulas else []
        for function, symbol, options in self._fixed_steps:
            known = givens | {step.name: step for step in steps}
            try:
                steps.append(Step(function.__name__, symbol, function, known, **options))
            except ExpressionError as error:
                raise Refusal(f"The shapes in the given do not fit {function.__name__}: {error}") from None
        return steps

    def question_for(self, values: dict[str, Any]) -> list[Block]:
        if self._question:
            return list(map(worded, call(self._question, values)))
        numbers = {name: v for name, v in values.items() if isinstance(v, int | float | np.ndarray)}
        return [self.summary, Values(numbers)]

    def code_for(self, values: dict[str, Any], derived: Callable[[], str | None]) -> str | None:
        if self._code:
            return str(call(self._code, values))
        # Steps that are made from plain values have only their own names for them.
        return None if self._steps else derived()

    def precision_for(self, values: dict[str, Any]) -> Precision | None:
        """What the template itself asks students to keep, with these givens."""
        return self.precision

    def configure(self, params: Mapping[str, Any] | None = None) -> Configured:
        settings = read_fields(self.settings, params or {}, f"the settings of {self.id}", required=False)
        has_decimals = (params or {}).get("decimals") not in (None, "")
        chosen = read_precision(settings["decimals"] if has_decimals else None, settings["figures"])
        return configured(self, tuple(settings.items()), chosen)

    @np.errstate(all="ignore")
    def pin(self, given: Any, decimals: Any = None, figures: Any = None) -> Variant:
        """The variant with these very numbers, fair or not."""
        values = read_fields(self._given_fields, given, f"the given of {self.id}", required=True)
        if self._validate:
            call(self._validate, values)
        precision = read_precision(decimals, figures) or self.precision_for(values) or USUAL
        variant = Variant(self, values, precision, None)
        if variant.graph.size > MAX_VALUES:
            raise Refusal(f"This given leads to more than {MAX_VALUES:,} values to work out.")
        for step in variant.steps:
            try:
                variant.evaluation.value(step)
            except ValueError as error:
                # Declared givens have been checked, so there this can only be the template's fault.
                if self._declared is not None:
                    raise
                raise Refusal(f"The shapes in the given do not fit {step.name}: {error}") from None
        for step in variant.asked:
            if step.kind.rounded:
                if not math.isfinite(sum(variant.expected(step).entries.values)):
                    raise Refusal(f"With this given, {step.name} is not a finite number.")
            elif step.kind.name == "shape" and np.min(variant.value(step), initial=0) < 0:
                raise Refusal(f"With this given, the shape {step.name} has a negative size.")
            elif step.is_arithmetic and not variant.is_exact(step):
                raise Refusal(f"With this given, {step.name} is too large to be counted exactly.")
        return variant

    def pin_fairly(self, given: Any, decimals: Any = None, figures: Any = None) -> Variant:
        """For a new question: at enough decimals, or refused if those that are set would hide an answer."""
        variant = self.pin(given, decimals, figures)
        is_set = read_precision(decimals, figures) or self.precision_for(variant.values)
        return with_enough_digits(variant, bool(is_set))

    @cached_property
    def mistakes(self) -> dict[str, Mistake]:
        """The mistakes that this template names, by id."""
        steps = [step for variant in self._samples for step in variant.steps]
        derived = {m.id: DERIVED[m.id] for step in steps if not step.mistakes for m, _result in step.usual}
        return derived | {mistake.id: mistake for step in steps for mistake in step.mistakes}

    def describe(self, language: str) -> dict[str, Any]:
        return {
            "id": self.id,
            "title": self.title.in_language(language),
            "summary": self.summary.in_language(language),
            "topic": self.topic.in_language(language),
            "minutes": self.minutes,
            "params": {name: field.describe() for name, field in self.settings.items()},
        }

    def candidates(
        self, settings: dict[str, Any], precision: Precision, chosen: bool, seed: int
    ) -> Iterator[Variant]:
        """Variants as they are drawn, fair or not."""
        if self._givens is None:
            raise Refusal(f"{self.id} cannot be drawn; it needs a given.")
        arguments = settings | {"draw": Draw(seed)}
        misasked, drawn = None, False
        for _try in range(MAX_DRAWS):
            try:
                values = dict.fromkeys(self._declared or ()) | call(self._givens, arguments)
            except Redraw:
                continue
            if self._declared is None:
                values = {name: _as_array(value) for name, value in values.items()}
            values["ask"] = settings["ask"] or values.get("ask")
            try:
                variant = Variant(
                    self, values, precision if chosen else self.precision_for(values) or precision, seed
                )
            except Refusal as refusal:
                # A part to ask may exist in only some draws, such as z3 in networks of three layers.
                misasked = refusal
                continue
            drawn = True
            yield variant
        if misasked and not drawn:
            raise misasked

    @cached_property
    def _samples(self) -> list[Variant]:
        samples: list[Variant] = []
        defaults = {name: field.default for name, field in self.settings.items()}
        for difficulty in DIFFICULTIES if self._givens else ():
            samples += itertools.islice(
                self.candidates(defaults | {"difficulty": difficulty}, USUAL, False, 0), 60
            )
        return samples

    @cached_property
    def _given_fields(self) -> dict[str, Field]:
        if self._declared is not None:
            return {**self._declared, "ask": ASK}
        examples = {name: value for variant in self._samples for name, value in variant.values.items()}
        # A given that is only sometimes whole is not a whole number.
        examples |= {n: v for variant in self._samples for n, v in variant.values.items() if type(v) is float}
        return {name: field_like(value) for name, value in examples.items()} | {"ask": ASK}


@lru_cache(maxsize=256)
def _introduced(template: Template, title: str, text: str) -> Template:
    own = copy.copy(template)
    own.title, own.introduction = verbatim(title) if title else template.title, text
    own.record_extras = template.record_extras | {"introduction": {"title": title, "text": text}}
    return own


def _as_array(value: Any) -> Any:
    """Rounding is followed only through arrays, so a plain list of decimals becomes one."""
    if not isinstance(value, list):
        return value
    entries = np.array(value, object).ravel().tolist()
    numeric = all(isinstance(entry, int | float) for entry in entries)
    return np.array(value) if numeric and any(isinstance(entry, float) for entry in entries) else value
