"""A kind of question, as its author declares it."""

from __future__ import annotations

import itertools
import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any, TypeVar

import numpy as np

from grader.engine.configured import Configured
from grader.engine.content import Block, Values, worded
from grader.engine.draw import Draw, Redraw
from grader.engine.fields import Field, Integer, Names, OneOf, field_like, read_fields
from grader.engine.steps import Mistake, Step, bare, call
from grader.engine.variant import Variant
from grader.errors import Refusal, TemplateError
from grader.language import Text, _

Function = TypeVar("Function", bound=Callable[..., Any])

DIFFICULTIES = ("easy", "medium", "hard")
DECIMALS = Integer(2, 8, default=4, help="Decimal places that students keep")
ASK = Names(optional=True, help="The parts to ask for, with commas between them; all, if left empty")

# Draws to try for one variant.
MAX_DRAWS = 5000
# Over all the steps of a pinned variant. A small given can multiply out to millions.
MAX_VALUES = 50_000


class Template:
    """Declare `givens`, then each `step` (or all `steps` at once), and optionally `question` and `code`.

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
            "decimals": DECIMALS,
            "ask": ASK,
        }
        # Givens that are stored with a variant but never shown.
        self.secret = secret
        self._declared = given
        self._givens: Callable[..., dict[str, Any]] | None = None
        self._steps: Callable[..., Iterable[Step]] | None = None
        self._fixed_steps: list[tuple[Callable[..., Any], str | Text, dict[str, Any]]] = []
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

    def steps(self, function: Function) -> Function:
        """Declare steps that depend on the givens, as a generator of `Step`s. They come first."""
        self._steps = function
        return function

    def question(self, function: Function) -> Function:
        self._question = function
        return function

    def code(self, function: Function) -> Function:
        """Declare a NumPy program that reproduces the key, in variables named after the parts."""
        self._code = function
        return function

    def steps_for(self, values: dict[str, Any]) -> list[Step]:
        steps = list(call(self._steps, values)) if self._steps else []
        for function, symbol, options in self._fixed_steps:
            known = values | {step.name: step for step in steps}
            steps.append(Step(function.__name__, symbol, function, known, **options))
        return steps

    def question_for(self, values: dict[str, Any]) -> list[Block]:
        if self._question:
            return list(map(worded, call(self._question, values)))
        numbers = {name: v for name, v in values.items() if isinstance(v, int | float | np.ndarray)}
        return [self.summary, Values(numbers)]

    def code_for(self, values: dict[str, Any]) -> str | None:
        return str(call(self._code, values)) if self._code else None

    def configure(self, params: Mapping[str, Any] | None = None) -> Configured:
        settings = read_fields(self.settings, params or {}, f"the settings of {self.id}", required=False)
        return _configured(self, tuple(settings.items()))

    def pin(self, given: Any, decimals: Any = None) -> Variant:
        """The variant with these very numbers."""
        values = read_fields(self._given_fields, given, f"the given of {self.id}", required=True)
        places = DECIMALS.default if decimals is None else DECIMALS.read(decimals, "decimals", {})
        variant = Variant(self, values, places, None)
        worked_out = 0
        with np.errstate(all="ignore"):
            for step in variant.steps:
                try:
                    expected = variant.expected(step)
                except ValueError as error:
                    # Declared givens have been checked, so there this can only be the template's fault.
                    if self._declared is not None:
                        raise
                    raise Refusal(f"The shapes in the given do not fit {step.name}: {error}") from None
                worked_out += len(expected.entries.values)
                if worked_out > MAX_VALUES:
                    raise Refusal(f"This given leads to more than {MAX_VALUES:,} values to work out.")
                entries, tolerance = expected.entries.values, expected.tolerance
                if tolerance and not math.isfinite(sum(entries) + sum(tolerance)):
                    raise Refusal(f"With this given, {step.name} is not a finite number.")
        return variant

    @cached_property
    def mistakes(self) -> dict[str, Mistake]:
        """The mistakes that this template names, by id."""
        return {m.id: m for variant in self._samples for step in variant.steps for m in step.mistakes}

    def describe(self, language: str) -> dict[str, Any]:
        return {
            "id": self.id,
            "title": self.title.in_language(language),
            "summary": self.summary.in_language(language),
            "topic": self.topic.in_language(language),
            "minutes": self.minutes,
            "params": {name: field.describe() for name, field in self.settings.items()},
        }

    def candidates(self, settings: dict[str, Any], seed: int) -> Iterator[Variant]:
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
                variant = Variant(self, values, settings["decimals"], seed)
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
            samples += itertools.islice(self.candidates(defaults | {"difficulty": difficulty}, 0), 60)
        return samples

    @cached_property
    def _given_fields(self) -> dict[str, Field]:
        if self._declared is not None:
            return {**self._declared, "ask": ASK}
        examples = {name: value for variant in self._samples for name, value in variant.values.items()}
        # A given that is only sometimes whole is not a whole number.
        examples |= {n: v for variant in self._samples for n, v in variant.values.items() if type(v) is float}
        return {name: field_like(bare(value)) for name, value in examples.items()} | {"ask": ASK}


def _as_array(value: Any) -> Any:
    """Rounding is followed only through arrays, so a plain list of decimals becomes one."""
    if not isinstance(value, list):
        return value
    entries = np.array(value, object).ravel().tolist()
    numeric = all(isinstance(entry, int | float) for entry in entries)
    return np.array(value) if numeric and any(isinstance(entry, float) for entry in entries) else value


@lru_cache(maxsize=512)
def _configured(template: Template, settings: tuple[tuple[str, Any], ...]) -> Configured:
    return Configured(template, dict(settings))
