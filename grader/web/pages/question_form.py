"""The boxes in which a variant is answered: from a posted form to answers, and back.

`templates/question.html` draws what is worked out here.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from werkzeug.datastructures import MultiDict

from grader.engine import Mark, Part, Result, Variant, plain, typeset
from grader.engine.kinds import Choice, Choices, Count, Kind, Numbers, Shape
from grader.engine.parsing import Entries, is_blank
from grader.engine.parsing.formulas import read_formula, typeset_formula
from grader.engine.question_files.typed_formulas import TypedFormula
from grader.errors import Unreadable
from grader.language import Text, _, tex
from grader.records.practice.practice import fingerprint

# What reads each kind of part that is typed. A choice needs no reading.
TYPED_KINDS: dict[str, Kind] = {"numbers": Numbers(), "any": Numbers(), "count": Count(), "shape": Shape()}
# A float holds no more, so further zeros would say nothing.
_MOST_PLACES = 17


class Echo(NamedTuple):
    """How an answer was read, or why it could not be. It is made without the key."""

    message: Text | None = None
    unreadable: bool = False
    # One text for each box, where the answer has the grid's shape.
    boxes: Sequence[str] = ()


@dataclass(frozen=True)
class PartForm:
    part: Part
    # The name that all its boxes share in the form.
    field: str
    boxes: Sequence[str]
    echo: Echo
    mark: Mark | None
    # What `echo_formula` takes. Empty unless the part is a typed formula.
    symbols: Mapping[str, str | None]

    @property
    def width(self) -> int:
        """Boxes in each row."""
        return self.part.grid[1]

    @property
    def entries(self) -> Sequence[bool | None]:
        """Whether each box is right. None where it is not marked, or only the whole answer can be."""
        if self.mark and self.mark.entries and len(self.mark.entries) == len(self.echo.boxes):
            return self.mark.entries
        return [None] * len(self.boxes)


class QuestionForm:
    """A variant with `answers` in its boxes.

    `result` holds the marks of `marked`, which are the same answers unless given. A part that has been
    changed since shows no mark. `prefix` tells apart several questions on one page.
    """

    def __init__(
        self,
        variant: Variant,
        answers: Mapping[str, Any] | None = None,
        result: Result | None = None,
        *,
        marked: Mapping[str, Any] | None = None,
        readonly: bool = False,
        prefix: str = "",
    ) -> None:
        self.variant = variant
        self.readonly = readonly
        self.parts: list[PartForm] = []
        self.changed_since_marked = False
        for part, step in zip(variant.parts, variant.asked, strict=True):
            kind = step.kind
            symbols = {**dict.fromkeys(kind.without), **kind.using} if isinstance(kind, TypedFormula) else {}
            boxes, read = _filled(part, (answers or {}).get(part.name), symbols)
            mark = result.parts.get(part.name) if result else None
            if mark and marked is not None and _filled(part, marked.get(part.name), symbols)[0] != boxes:
                mark, self.changed_since_marked = None, True
            if symbols and read.message and not (mark or read.unreadable):
                fault = variant.read({part.name: boxes[0]})[part.name].message
                read = Echo(fault, unreadable=True) if fault else read
            self.parts.append(PartForm(part, _field(part, prefix), boxes, read, mark, symbols))

    @property
    def answers(self) -> dict[str, Any]:
        """What the form sends back if nothing is typed in it."""
        return {form.part.name: nested(list(form.boxes), form.part.shape) for form in self.parts}

    @property
    def fingerprint(self) -> str:
        return fingerprint(self.variant)


def posted_answers(variant: Variant, form: MultiDict[str, str], prefix: str = "") -> dict[str, Any]:
    """The answers exactly as typed, ready for `variant.grade`. A blank part is left out."""
    answers = {part.name: nested(form.getlist(_field(part, prefix)), part.shape) for part in variant.parts}
    return {name: answer for name, answer in answers.items() if not is_blank(answer)}


def nested(boxes: list[str], shape: tuple[int, ...]) -> Any:
    """The boxes of a grid, given row by row, as an answer."""
    if len(boxes) == 1:
        return boxes[0]
    if len(shape) >= 2:
        return [boxes[start : start + shape[-1]] for start in range(0, len(boxes), shape[-1])]
    return boxes


def echo(kind: str, shape: tuple[int, ...], answer: object) -> Echo:
    if kind not in TYPED_KINDS or is_blank(answer):
        return Echo()
    try:
        entries = TYPED_KINDS[kind].read(answer, shape)
    except Unreadable as unreadable:
        return Echo(unreadable.message, unreadable=True)
    texts = _texts(entries)
    message = _("Read as %(value)s", value=typeset(_written(texts, entries.shape)))
    return Echo(message, boxes=texts if entries.shape == shape else ())


def echo_formula(answer: object, symbols: Mapping[str, str | None]) -> Echo:
    """`symbols` has the TeX of each name that may be used, and None for each function that may not."""
    if is_blank(answer):
        return Echo()
    using = {name: symbol for name, symbol in symbols.items() if symbol is not None}
    try:
        lines = typeset_formula(read_formula(answer, using, symbols.keys() - using.keys()), using)
    except Unreadable as unreadable:
        return Echo(unreadable.message, unreadable=True)
    if not lines:
        return Echo(_("Read as a NumPy program."))
    shown = Text(
        "\n".join(f"%(line{n})s" for n in range(len(lines))),
        **{f"line{n}": tex(line) for n, line in enumerate(lines)},
    )
    return Echo(_("Read as %(value)s", value=shown))


def _field(part: Part, prefix: str) -> str:
    return f"{prefix}part-{part.name}"


def _filled(part: Part, answer: object, symbols: Mapping[str, str | None]) -> tuple[Sequence[str], Echo]:
    if symbols:
        text = answer.replace("\r\n", "\n") if isinstance(answer, str) else as_typed(answer)
        return [text], echo_formula(answer, symbols)
    if part.options:
        chosen = _chosen(part, answer)
        return chosen or [""], Echo(boxes=chosen)
    read, size = echo(part.kind, part.shape, answer), part.size
    if is_blank(answer):
        return [""] * size, read
    rows = answer if isinstance(answer, list) else [answer]
    boxes = [as_typed(box) for box in _flat(rows)]
    fits = len(boxes) == size and (len(part.shape) != 2 or min(part.shape) == 1 or len(rows) == part.shape[0])
    if fits and (not read.boxes or not any(map(is_blank, boxes))):
        return boxes, read
    # All of it came in one piece: pasted with no script to spread it, or sent through the API.
    return read.boxes or [as_typed(answer), *[""] * (size - 1)], read


def _chosen(part: Part, answer: object) -> list[str]:
    kind = (Choice if part.kind == "choice" else Choices)(part.options)
    try:
        chosen = kind.read(answer, ()).to_json()
    except Unreadable:
        return []
    return chosen if isinstance(chosen, list) else [chosen]


def _flat(answer: object) -> list[object]:
    return [box for item in answer for box in _flat(item)] if isinstance(answer, list) else [answer]


def as_typed(answer: object) -> str:
    """An answer on one line."""
    if isinstance(answer, list):
        return "[" + ", ".join(map(as_typed, answer)) + "]"
    # A box drops line breaks, which would run the rows together.
    return "" if answer is None else "; ".join(str(answer).splitlines())


def _texts(entries: Entries) -> list[str]:
    """Each entry with the decimals that were typed, since 0.50 is not marked as 0.5 is."""
    if not entries.places:
        return [str(value) for value in entries.values]
    texts = []
    for value, places in zip(entries.values, entries.places, strict=True):
        whole, _point, fraction = plain(value).partition(".")
        texts.append(f"{whole}.{fraction:0<{min(places or 0, _MOST_PLACES)}}".rstrip("."))
    return texts


def _written(texts: list[str], shape: tuple[int, ...]) -> str:
    if len(texts) == 1:
        return texts[0]
    rows = nested(texts, shape) if len(shape) >= 2 else [texts]
    return "[" + "; ".join(", ".join(row) for row in rows) + "]"
