"""Typed answers and their marks, in the form in which they are stored."""

from __future__ import annotations

import hashlib
import logging
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import orjson

from grader import bank
from grader.engine import Mark, Preview, Result
from grader.engine.parsing import is_blank
from grader.errors import Refusal
from grader.language import Text, _
from grader.records.attempts import basis, keys
from grader.records.attempts.models import AttemptQuestion

MAX_ANSWERS_BYTES = 100_000

Answers = Mapping[str, Any]

log = logging.getLogger(__name__)


class Marking(NamedTuple):
    """A result, or the fault of ours that stood in its way."""

    result: Result | None
    fault: str | None = None
    basis: str | None = None

    def columns(self) -> dict[str, Any]:
        if self.result is None:
            return {"score": None, "marks": None, "has_unreadable": False, "fault": self.fault}
        return {
            "score": self.result.score,
            "marks": {name: _stored_mark(mark) for name, mark in self.result.parts.items()},
            "has_unreadable": bool(self.result.unreadable),
            "fault": None,
        }


def check_storable(answers: Answers) -> None:
    try:
        size = len(orjson.dumps(answers))
    except TypeError:
        raise Refusal(
            _("This answer holds something that is neither text nor a number."), "answers"
        ) from None
    if size > MAX_ANSWERS_BYTES:
        raise Refusal(_("This answer is too long. Type only the values that are asked for."), "answers")


def all_blank(answers: Answers) -> bool:
    return all(map(is_blank, answers.values()))


def fingerprint(answers: Answers) -> str:
    """The same for answers that differ only in spacing. 0.40 and 0.4 differ, as their marks can."""
    filled = {part: _respaced(answer) for part, answer in answers.items() if not is_blank(answer)}
    return hashlib.blake2b(orjson.dumps(filled, option=orjson.OPT_SORT_KEYS), digest_size=12).hexdigest()


def _respaced(answer: Any) -> Any:
    if isinstance(answer, list):
        return [*map(_respaced, answer)]
    # Line breaks stay, since they end the rows of a matrix.
    lines = str(answer).strip().splitlines()
    # In code, the spaces at the start of a line say which block it is in.
    return lines if len(lines) > 1 and ":" in answer else [*map(str.split, lines)]


def mark(variant: dict[str, Any], answers: Answers, follow_through: float) -> Marking:
    """Raises only for a part that the question does not have. A fault of ours never becomes a zero."""
    rebuilt = None
    try:
        rebuilt = bank.variant(variant)
        return Marking(rebuilt.grade(answers, follow_through))
    except Exception as error:
        if isinstance(error, Refusal) and rebuilt and answers.keys() - {part.name for part in rebuilt.parts}:
            raise
        log.exception("Marking an answer to %s failed.", variant["template"])
        return Marking(None, f"{type(error).__name__}: {getattr(error, 'message', error)}"[:500])


def mark_stored(variant: dict[str, Any], answers: Answers, follow_through: float) -> Marking:
    """For answers that were accepted before. If one of their parts is gone, the template has changed."""
    try:
        return mark(variant, answers, follow_through)
    except Refusal as refusal:
        return Marking(None, str(refusal.message))


def mark_again(question: AttemptQuestion, answers: Answers, variant: dict[str, Any] | None = None) -> Marking:
    """`mark_stored`, by the key and the settings that hold now. `variant` may be an earlier one."""
    return _mark_now(mark_stored, question, answers, variant or question.variant)


def mark_new(question: AttemptQuestion, answers: Answers) -> Marking:
    return _mark_now(mark, question, answers, question.variant)


def _mark_now(
    marker: Callable[..., Marking], question: AttemptQuestion, answers: Answers, variant: dict[str, Any]
) -> Marking:
    follow_through = question.attempt.problem_set.follow_through
    result, fault, _basis = marker(keys.current(question, variant), answers, follow_through)
    return Marking(result, fault, basis.of(question, variant, result) if result else None)


def read(variant: dict[str, Any], answers: Answers) -> dict[str, Preview]:
    """How each part is read. A fault of ours must not keep a draft from being saved."""
    rebuilt = None
    try:
        rebuilt = bank.variant(variant)
        return rebuilt.read(answers)
    except Exception as error:
        if isinstance(error, Refusal) and rebuilt:
            raise
        log.exception("Reading an answer to %s failed.", variant["template"])
        return {}


def stored_result(marks: dict[str, Any]) -> Result:
    """The result as it was given, whatever has become of the template since."""
    return Result(
        {name: Mark(**mark | {"message": _text(mark.get("message"))}) for name, mark in marks.items()}
    )


def _stored_mark(mark: Mark) -> dict[str, Any]:
    fields = {name: value for name, value in zip(Mark._fields, mark, strict=True) if value is not None}
    return fields | {"message": _stored_text(mark.message)} if mark.message else fields


def _stored_text(value: object) -> Any:
    """A message is kept untranslated, so that it can be shown later in any language."""
    if not isinstance(value, Text):
        return str(value)
    return [value.message, {name: _stored_text(filler) for name, filler in value.values.items()}]


def _text(stored: Any) -> Any:
    if not isinstance(stored, list):
        return stored
    message, values = stored
    return Text(message, **{name: _text(filler) for name, filler in values.items()})
