"""The description of one question of a set, and the variants that it yields."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Annotated, Any, NamedTuple

from pydantic import BeforeValidator, ConfigDict, Field

from grader import bank
from grader.engine import Configured, Draw, Template, Variant, derived_seed, question_files
from grader.engine.markdown import Markdown, is_plain
from grader.errors import Refusal
from grader.language import Text, tex, verbatim
from grader.sets.fields import MAX_TITLE, Number, Strict, Whole, Words
from grader.sets.markup import check_markdown

MAX_POINTS = 1000
MAX_POOL = 50
MAX_CHOICES = 26
MAX_TEXT = 20_000
# Numbers asked for by one question. A stored answer has room for little more.
MAX_BOXES = 10_000
TITLE_LENGTH = 60
# Draws to look at when judging whether settings give students different questions.
SAMPLES = 12

# TOML reads the choice 32 as a number.
Option = Annotated[
    Words, Field(min_length=1), BeforeValidator(lambda v: str(v) if type(v) in (int, float) else v)
]

# The key that makes each form of question, and the keys that may go with it.
_FORMS = {
    "pool": {"pick"},
    "given": {"template", "decimals", "figures", "title", "text"},
    "template": {"params", "title", "text"},
    **{key: set(question_files.FIELDS) for key in ("steps", "cases", "givens")},
    "choices": {"title", "text", "answer", "explanation", "markdown", "shuffle"},
    "text": {"title", "answer", "decimals", "figures", "explanation", "markdown"},
}
_NEEDED = {"given": ["template"], "choices": ["text", "answer"], "text": ["answer"]}
# Such a choice keeps its place when the others are shuffled.
_POINTS_UP = re.compile(r"(?i)\b(?:all|none|both|neither) of (?:the above|these)\b|উপরের|ওপরের")


class Drawn(NamedTuple):
    variant: Variant
    points: float
    # The settings from which another can be drawn; None where every student gets the same question.
    params: dict[str, Any] | None


class Source(Strict):
    """A template with `params`, a template pinned to a `given`, or a question of one's own.

    One's own has `steps`, as a question file does, or an `answer`.
    """

    model_config = ConfigDict(serialize_by_alias=True)

    own_title: Words | None = Field(None, alias="title", min_length=1, max_length=MAX_TITLE)
    template: str | None = None
    params: dict[str, Any] = Field({}, description="The template's settings.")
    given: dict[str, Any] | None = Field(None, description="The very numbers, the same for every student.")
    text: Words | None = Field(None, min_length=1, max_length=MAX_TEXT)
    choices: list[Option] | None = Field(None, min_length=2, max_length=MAX_CHOICES)
    answer: Option | Number | list[Option] | None = Field(
        None, description="A number, the text of the right choice, or a list of all that are right."
    )
    decimals: Whole | None = Field(None, ge=2, le=8)
    figures: Whole | None = Field(None, ge=2, le=8)
    explanation: Words | None = Field(None, max_length=MAX_TEXT)
    shuffle: bool = Field(False, description="Whether each student gets the choices in another order.")
    markdown: bool = Field(True, description="With false, the texts are shown exactly as typed.")

    # The other fields of a question file, which its own reader checks.
    givens: dict[str, Any] | None = None
    steps: dict[str, Any] | None = None
    cases: dict[str, Any] | None = None
    require: Any = None
    pictures: Any = None
    summary: Any = None
    topic: Any = None
    minutes: Any = None
    public: Any = None
    title_bn: Any = None
    text_bn: Any = None
    summary_bn: Any = None
    explanation_bn: Any = None

    @property
    def has_steps(self) -> bool:
        return (self.steps, self.cases, self.givens) != (None, None, None)

    @property
    def title(self) -> Text:
        if self.own_title:
            return Markdown(self.own_title) if self.has_steps else verbatim(self.own_title)
        if self.template is None:
            text = self.text or "Question"
            return _first_words(Markdown(text) if self.markdown else verbatim(text.strip()))
        return bank.template(self.template).title

    @property
    def introduction(self) -> dict[str, str]:
        """The instructor's own title for a template, and their words above its question."""
        words = {"title": self.own_title, "text": self.template and self.text}
        return {} if self.has_steps else {name: text for name, text in words.items() if text}

    @property
    def template_id(self) -> str:
        if self.template or self.has_steps:
            return self.template or question_files.OWN
        several = isinstance(self.answer, list)
        return "written-number" if not self.choices else "written-choices" if several else "written-choice"

    def written(self) -> dict[str, Any]:
        """The keys that were given, as TOML and JSON can hold them."""
        fields: dict[str, Any] = _without_nulls(self.model_dump(exclude_defaults=True))
        if self.text and not self.choices and self.answer is not None:
            fields["answer"] = self._number()
        return fields

    def description(self) -> dict[str, Any]:
        """`written`, without the id and the points that it has in a set."""
        return {key: value for key, value in self.written().items() if key not in ("id", "points")}

    def question_fields(self) -> dict[str, Any]:
        """A question with steps, as its file would hold it."""
        fields = self.model_dump(exclude_defaults=True)
        return {name: fields[name] for name in question_files.FIELDS if name in fields}

    def check_fields(self) -> None:
        """All that needs no drawing."""
        self._check_form()
        for field, text in self._texts().items() if self.markdown else ():
            check_markdown(text, field)

    def check(self) -> None:
        self.check_fields()
        if (variant := self.pinned()) is None:
            _varies(self.configured())
        else:
            _check_answerable(variant)
            if self.decimals or self.figures:
                variant.template.pin_fairly(variant.record()["given"], self.decimals, self.figures)

    def pinned(self, order: list[int] | None = None) -> Variant | None:
        """The one variant of a question that is not drawn. `order` shuffles its choices, counted from 1."""
        if self.given is None and (self.template or self.has_steps):
            return None
        template = bank.template(self.template_id).introduced(**self.introduction)
        if self.given is not None:
            with _under("given"):
                return self._pin(template, self.given)
        # Without markup, the record and so a paper's version code are as they have always been.
        marked_up = self.markdown and not all(map(is_plain, self._texts().values()))
        given = {"text": self.text, "explanation": self.explanation or None, "markdown": marked_up or None}
        if self.choices is None:
            whole = isinstance(self._number(), int) and not (self.decimals or self.figures)
            return self._pin(template, given | {"answer": self._number(), "whole": whole or None})
        if len(set(self.choices)) < len(self.choices):
            raise Refusal("two of them are the same.", "choices")
        places = self.right_places()
        if not 0 < len(places) < len(self.choices):
            raise Refusal("must name at least one of the choices, and not all of them.", "answer")
        place = places if isinstance(self.answer, list) else places[0]
        options = [self.choices[n - 1] for n in order] if order else self.choices
        return template.pin(given | {"options": options, "order": order, "answer": place})

    def _pin(self, template: Template, given: dict[str, Any]) -> Variant:
        """Digits that are set are kept, so that a stored question opens even if they are too few."""
        if self.decimals or self.figures:
            return template.pin(given, self.decimals, self.figures)
        return template.pin_fairly(given)

    def draw_one(self, seed: int, points: float) -> Drawn:
        return Drawn(self.variant(seed), points, self.params_to_redraw())

    def variant(self, seed: int) -> Variant:
        return self.pinned(self._order(seed)) or self.configured().draw(seed).introduced(**self.introduction)

    def right_places(self) -> list[int]:
        """Of the right choices, from 1."""
        choices = self.choices or []
        answers = self.answer if isinstance(self.answer, list) else [self.answer]
        for answer in answers:
            if answer not in choices:
                raise Refusal(f'must be the exact text of one of the choices, not "{answer}".', "answer")
        return [place for place, choice in enumerate(choices, 1) if choice in answers]

    def params_to_redraw(self) -> dict[str, Any] | None:
        drawn = self.given is None and (self.template or self.has_steps)
        return self.params if drawn and _varies(self.configured()) else None

    def _order(self, seed: int) -> list[int] | None:
        if not (self.shuffle and self.choices):
            return None
        places = range(1, len(self.choices) + 1)
        free = [n for n in places if not _POINTS_UP.search(self.choices[n - 1])]
        moved = dict(zip(free, Draw(seed).sample(free, len(free)), strict=True))
        return [moved.get(n, n) for n in places]

    def _texts(self) -> dict[str, str]:
        """Each text that may hold Markdown, by its field."""
        fields = (
            self.question_fields()
            if self.has_steps
            else self.model_dump(include={"text", "explanation", "choices"})
        )
        return dict(_strings(fields, ""))

    def configured(self) -> Configured:
        if self.has_steps:
            return question_files.load(self.question_fields()).configure()
        template = bank.template(self.template)
        with _under("params", template.settings):
            return template.configure(self.params)

    def _number(self) -> float:
        try:
            number = float(str(self.answer))
        except ValueError:
            raise Refusal("must be a number such as 0.25, or the question needs choices.", "answer") from None
        return int(number) if number.is_integer() and abs(number) < 2**53 else number

    def _check_form(self) -> None:
        keys = self.model_dump(exclude_defaults=True, exclude={"id", "points"}).keys()
        form = next((key for key in _FORMS if key in keys), None)
        if form is None:
            raise Refusal("needs a template, a pool, or a text of its own.")
        for key in sorted(keys - _FORMS[form] - {form}):
            advice = " Put it under params." if form == "template" and key in ("decimals", "figures") else ""
            raise Refusal(f"does not go with {form}.{advice}", key)
        for key in sorted({*_NEEDED.get(form, ())} - keys):
            raise Refusal("this is needed.", key)


class QuestionPlan(Source):
    """A question, or a `pool` from which each student gets `pick`."""

    id: Whole | None = Field(
        None, ge=1, lt=2**31, description="Given by the server. Send it back when editing a set."
    )
    points: Number = Field(1, ge=0.01, le=MAX_POINTS, description="For a pool, of each question picked.")
    pool: list[Source] | None = Field(None, min_length=1, max_length=MAX_POOL)
    pick: Whole = Field(1, ge=1)

    @property
    def sources(self) -> list[Source]:
        return self.pool or [self]

    @property
    def max_points(self) -> float:
        return self.points * self.pick

    @property
    def title(self) -> Text:
        return verbatim(f"{self.pick} of a pool of {len(self.pool)}") if self.pool else super().title

    def check(self) -> None:
        if self.pool is None:
            return super().check()
        self._check_form()
        if self.pick > len(self.pool):
            raise Refusal(f"the pool holds only {len(self.pool)}.", "pick")
        return None

    def draw(self, seed: int) -> list[Drawn]:
        picked = sorted(Draw(seed).sample(range(len(self.sources)), self.pick))
        return [self.sources[n].draw_one(derived_seed(seed, n), self.points) for n in picked]


@contextmanager
def _under(key: str, fields: Container[str | None] = ()) -> Iterator[None]:
    """Place the engine's refusal at the key whose table it is about."""
    try:
        yield
    except Refusal as refusal:
        raise Refusal(refusal.message, f"{key}.{refusal.field}" if refusal.field in fields else key) from None


def _check_answerable(variant: Variant) -> None:
    """Drawn variants are screened. A pinned one may be any network at all."""
    if (boxes := sum(part.size for part in variant.parts)) > MAX_BOXES:
        raise Refusal(
            f"asks for {boxes:,} numbers; the most is {MAX_BOXES:,}. Use ask to choose parts.", "given"
        )


@lru_cache(maxsize=512)
def _varies(configured: Configured) -> bool:
    """Settings can fix so much, such as the sizes of a network to count, that one solution serves all."""
    variants = [configured.draw(seed) for seed in range(SAMPLES)]
    return len({repr(v.given if v.has_choices else v.key) for v in variants}) > 2


def _strings(value: Any, place: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield place, value
    elif isinstance(value, dict | list) and place.count(".") < 8:
        for key, item in value.items() if isinstance(value, dict) else enumerate(value, 1):
            yield from _strings(item, f"{place}.{key}".lstrip("."))


def _without_nulls(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_nulls(item) for key, item in value.items() if item is not None}
    return [_without_nulls(item) for item in value] if isinstance(value, list) else value


def _first_words(text: Text) -> Text:
    """As much as fits in a title. Its mathematics stays mathematics."""
    words, room = verbatim(""), TITLE_LENGTH
    for span in text.spans():
        piece = re.sub(r"\s+", " ", span.text)
        if len(piece) >= room:
            return Text("%(start)s%(end)s…", start=words, end=piece[: room - 1])
        words = Text("%(start)s%(end)s", start=words, end=tex(piece) if span.style == "math" else piece)
        room -= len(piece)
    return words
