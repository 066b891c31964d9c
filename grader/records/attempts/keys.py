"""The key of a variant, which belongs to the set's question and follows its corrections.

An attempt and a printed paper keep the variant as it was drawn. It is marked and shown as corrected.
"""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any

import orjson

from grader import bank
from grader.engine import Template, Variant, question_files
from grader.errors import OutOfOrder, Refusal
from grader.language import _
from grader.records.assignments.models import SetQuestion
from grader.records.attempts.models import AttemptQuestion
from grader.sets import QuestionPlan, Source

Record = dict[str, Any]

_DIGITS = ("decimals", "figures")

_FAULT = _("This question cannot be shown because of a fault. Tell your instructor.")
UNAVAILABLE = Template("unavailable", _("Not available"), _("Not available"), given={})
UNAVAILABLE.question(lambda: [_FAULT])


@UNAVAILABLE.step(_("Not available"))
def nothing() -> int:
    return 0


def current(question: AttemptQuestion, record: Record | None = None) -> Record:
    """The question's variant, or an earlier one of its own, with the key that holds now."""
    record = record or question.variant
    return corrected(question.set_question, record) if question.shared or _has_steps(record) else record


def variant(record: Record) -> Variant:
    """One whose template is gone becomes a notice, so that the rest of the attempt can be used."""
    try:
        return bank.variant(record)
    except Refusal:
        return UNAVAILABLE.pin({})


def answerable(record: Record) -> Variant:
    """The bank's own refusal is not for students: it lists private templates, or quotes a faulty file."""
    if (found := variant(record)).template is UNAVAILABLE:
        raise OutOfOrder(_FAULT)
    return found


def corrected(set_question: SetQuestion, record: Record) -> Record:
    return next(_corrections(set_question, record), record)


def is_replaced(set_question: SetQuestion, record: Record) -> bool:
    """Whether a new question has taken the place of this one of the instructor's."""
    if not is_own(record):
        return False
    present, asked = _present(orjson.dumps(set_question.description)), wording(record)
    in_force = (set_question.corrections or {}).get(asked, record)
    return not any(
        with_key_of(new, record) for new in present.get(asked) or present.get(wording(in_force), [])
    )


def is_own(record: Record) -> bool:
    """Whether the instructor wrote the question into the set. Only such a one can be reworded."""
    return _is_written(record) or _has_steps(record)


def sample(source: Source) -> Record | None:
    """A variant of a question whose key the instructor gives. None where a template works the key out."""
    with suppress(Refusal):
        if pinned := source.pinned():
            return pinned.record() if pinned.template.secret else None
        if source.has_steps:
            return source.variant(0).record()
    return None


def wording(record: Record) -> str:
    """The same for variants that ask the same thing, whatever their keys and the order of their choices."""
    if _has_steps(record):
        seen = _words_and_steps(record["source"])[0]
    else:
        unseen = _unseen(record)
        seen = {name: value for name, value in record.get("given", {}).items() if name not in unseen}
    if _is_written(record) and "options" in seen:
        seen["options"] = sorted(seen["options"])
    asked = orjson.dumps([record["template"], seen], option=orjson.OPT_SORT_KEYS)
    return hashlib.blake2b(asked, digest_size=12).hexdigest()


def key_of(record: Record) -> Any:
    """What is compared to tell whether an edit has changed the key."""
    given = record["given"]
    if _has_steps(record):
        return _words_and_steps(record["source"])[1]
    if not _is_written(record):
        return given
    if "options" not in given:
        return given["answer"]
    places = given["answer"] if isinstance(given["answer"], list) else [given["answer"]]
    return sorted(_in_written_order(given)[place - 1] for place in places)


def with_key_of(new: Record, old: Record) -> Record | None:
    """The old variant as the new one corrects it. None if answers to it would no longer fit."""
    if _has_steps(new):
        try:
            same = new["source"] == old["source"]
            return old if same else question_files.corrected(old, json.loads(new["source"]))
        except Refusal:
            return None
    if not _is_written(new):
        return old | {"given": new["given"]}
    record = dict(new)
    # An answer is read in the form that was asked for, unless a new key needs more digits.
    now_whole = new["given"].get("whole") and not old["given"].get("whole")
    if key_of(new) == key_of(old) or now_whole:
        record = {name: value for name, value in new.items() if name not in _DIGITS}
        record |= {name: old[name] for name in _DIGITS if name in old}
    if now_whole:
        record["given"] = {name: value for name, value in new["given"].items() if name != "whole"}
    if "options" in new["given"]:
        record["given"] = new["given"] | _options_in_place(new["given"]["options"], old["given"])
    return record


def _corrections(set_question: SetQuestion, record: Record) -> Iterator[Record]:
    present, earlier = _present(orjson.dumps(set_question.description)), set_question.corrections or {}
    if present or earlier:
        asked = wording(record)
        candidates = [*present.get(asked, ()), *([earlier[asked]] if asked in earlier else [])]
        if record not in present.get(asked, ()):
            yield from filter(None, (with_key_of(new, record) for new in candidates))


def _is_written(record: Record) -> bool:
    return bool(record["template"].startswith("written-"))


def _has_steps(record: Record) -> bool:
    return bool(record["template"] == question_files.OWN)


@lru_cache(maxsize=256)
def _words_and_steps(source: str) -> tuple[dict[str, Any], dict[str, Any]]:
    """What a student is asked in a question with steps, and how it is worked out."""
    fields = json.loads(source)
    cases = {"": fields} | fields.get("cases", {})
    words = {name: [case.get("text"), case.get("givens")] for name, case in cases.items()}
    return words, {name: case.get("steps") for name, case in cases.items()}


def _unseen(record: Record) -> tuple[str, ...]:
    try:
        return (*bank.template(record["template"]).secret, "markdown")
    except Refusal:
        return ()


@lru_cache(maxsize=256)
def _present(description: bytes) -> dict[str, list[Record]]:
    found: dict[str, list[Record]] = {}
    for source in QuestionPlan.model_validate(orjson.loads(description)).sources:
        if record := sample(source):
            found.setdefault(wording(record), []).append(record)
    return found


def _options_in_place(new: list[str], seen: dict[str, Any]) -> dict[str, Any]:
    """An answer is stored as a letter, so each choice stays where the student saw it."""
    gone = [text for text in _in_written_order(seen) if text not in new]
    added = [text for text in new if text not in seen["options"]]
    reworded = dict(zip(gone, added, strict=False))
    options = [reworded.get(text, text) for text in seen["options"]] + added[len(gone) :]
    written = new + gone[len(added) :]
    order = [written.index(text) + 1 for text in options]
    return {"options": options} | ({} if order == sorted(order) else {"order": order})


def _in_written_order(given: dict[str, Any]) -> list[str]:
    places = given.get("order") or range(len(given["options"]))
    return [text for _place, text in sorted(zip(places, given["options"], strict=True))]
