"""What a question file declares: one `Case` for each form that the question takes."""

from __future__ import annotations

import keyword
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from grader.engine.fields import misfit, unknown
from grader.engine.markdown import placeholders
from grader.engine.question_files.draws import DRAWS
from grader.engine.question_files.fields import (
    CASE,
    FILE,
    GIVEN,
    MISTAKE,
    PICTURE,
    STEP,
    FileError,
    Formula,
    Table,
    Words,
    formula_at,
)

MAX_CASES = 30
ANSWERS = ("number", "whole", "shape", "formula", "choices")


class Picture(NamedTuple):
    kind: str
    value: Formula
    window: Formula | None
    shaded: bool
    caption: Words | None


class DeclaredMistake(NamedTuple):
    id: str
    value: Formula
    message: Words
    title: Words | None


class DeclaredGiven(NamedTuple):
    name: str
    value: Formula
    symbol: str | None
    label: Words | None
    shown: bool


@dataclass(frozen=True)
class DeclaredStep:
    name: str
    value: Formula
    symbol: str | None
    label: Words | None
    asked: bool
    hint: Words | None
    explanation: Words | None
    mistakes: list[DeclaredMistake]
    answer: str | None
    using: list[str]
    without: list[str]
    choices: list[Words]
    shuffle: bool
    rows: list[Words]
    columns: list[Words]
    pictures: list[Picture]


@dataclass(frozen=True)
class Case:
    """`name` is empty where the file has no cases. No `difficulties` means all."""

    name: str
    difficulties: list[str]
    text: Words
    explanation: Words | None
    decimals: int | None
    figures: int | None
    require: list[Formula]
    pictures: list[Picture]
    givens: dict[str, DeclaredGiven]
    steps: dict[str, DeclaredStep]

    def sources(self, names: Iterable[str]) -> set[str]:
        """These givens or steps, and those that they are worked out from."""
        found = set(names)
        declared: list[DeclaredGiven | DeclaredStep] = [*self.givens.values(), *self.steps.values()]
        for each in reversed(declared):
            found.update(each.value.names if each.name in found else ())
        return found

    def formulas(self) -> Iterator[Formula]:
        """All but those of the givens and the conditions."""
        words, pictures = [self.text, self.explanation], [*self.pictures]
        for step in self.steps.values():
            yield step.value._replace(names=[*step.value.names, *step.using])
            yield from (mistake.value for mistake in step.mistakes)
            words += [step.label, step.hint, step.explanation, *step.choices, *step.rows, *step.columns]
            words += [mistake.message for mistake in step.mistakes]
            pictures += step.pictures
        yield from (formula for each in words if each for formula in each.shown.values())
        yield from (formula for each in pictures for formula in (each.value, each.window) if formula)


def read_cases(fields: Any) -> tuple[Table, list[Case]]:
    """The top of the file, and its cases."""
    top = Table(fields, FILE, "")
    if len(cases := top.fields.get("cases", {})) > MAX_CASES:
        raise FileError(f"There are {len(cases)} cases. The most is {MAX_CASES}.", "cases")
    tables = {name: Table(raw, CASE | {"difficulty": object}, f"cases.{name}") for name, raw in cases.items()}
    # A mistake's words need be written only once.
    said: dict[str, Table] = {}
    for table in (top, *tables.values()):
        for step in _entries(table, "steps", STEP).values():
            for place, raw in step.listed("mistakes") if step else ():
                if "message" in (mistake := Table(raw, MISTAKE, place)).fields:
                    said.setdefault(mistake.needed("id"), mistake)
    return top, [_case(name, own, top, said) for name, own in (tables or {"": Table({}, CASE, "")}).items()]


def _case(name: str, own: Table, top: Table, said: Mapping[str, Table]) -> Case:
    given_tables, step_tables = _merged(top, own, "givens", GIVEN), _merged(top, own, "steps", STEP)
    if not step_tables:
        raise FileError("A question needs at least one step.", f"{own.place}.steps".lstrip("."))
    if not any(table.fields.get("ask", True) for table in step_tables.values()):
        raise FileError("Every step has ask = false.", f"{own.place}.steps".lstrip("."))
    for twice in given_tables.keys() & step_tables.keys():
        raise FileError(f"A given is already called {twice}. Choose another name.", step_tables[twice].place)
    names = [*given_tables, *step_tables]
    givens = {n: _given(n, table, given_tables) for n, table in given_tables.items()}
    steps = {n: _step(n, table, names, given_tables, said) for n, table in step_tables.items()}
    require = [
        formula_at(raw, place, names) for table in (top, own) for place, raw in table.listed("require")
    ]
    difficulty = own.fields.get("difficulty", name if name in ("easy", "medium", "hard") else [])
    difficulties = difficulty if isinstance(difficulty, list) else [difficulty]
    if not all(each in ("easy", "medium", "hard") for each in difficulties):
        raise FileError(misfit("difficulty", "easy, medium or hard", difficulty).message, own.place)
    precision = own if own.fields.keys() & {"decimals", "figures"} else top
    if {"decimals", "figures"} <= precision.fields.keys():
        raise FileError("Give decimals or figures, not both.", precision.places["figures"])
    decimals, figures = map(precision.fields.get, ("decimals", "figures"))
    if not (text := own.over(top).words("text", givens)):
        raise FileError("text is missing.", "text")
    for code, translated in text.translations.items():
        # A given that the text shows is not listed after it, in any language.
        for key in text.shown.keys() & (set(placeholders(text.source)) - set(placeholders(translated))):
            raise FileError(f"This must show {{{{ {key} }}}} too.", own.places[f"text_{code}"])
    for shown in text.shown.values():
        if shown.text in givens and not givens[shown.text].shown:
            raise FileError(f"This shows {shown.text}, which has show = false. Take one out.", shown.place)
    return Case(
        name,
        difficulties,
        text,
        own.words("explanation", names),
        decimals,
        figures,
        require,
        _pictures(own, givens),
        _in_order(givens, {n: given.value.names for n, given in givens.items()}),
        _in_order(steps, {n: _needs(step) for n, step in steps.items()}),
    )


def _entries(table: Table, field: str, allowed: Mapping[str, Any]) -> dict[str, Table | None]:
    """None for one that a case takes away."""
    found: dict[str, Table | None] = {}
    for name, raw in table.fields.get(field, {}).items():
        place = f"{table.places[field]}.{name}"
        is_name = name.isidentifier() and name == unicodedata.normalize("NFKC", name) and len(name) <= 40
        if not is_name or name.startswith("_"):
            raise FileError("A name starts with a letter, and holds only letters, digits and _.", place)
        if name in ("ask", "case", "answer" if field == "givens" else "") or (
            keyword.iskeyword(name) and name != "lambda"
        ):
            raise FileError(f"{name} cannot be a name. Choose another.", place)
        removed = raw is False and table.place
        found[name] = (
            None if removed else Table(raw if isinstance(raw, dict) else {"value": raw}, allowed, place)
        )
    return found


def _merged(top: Table, own: Table, field: str, allowed: Mapping[str, Any]) -> dict[str, Table]:
    base, changed = _entries(top, field, allowed), _entries(own, field, allowed)
    merged = base | {name: table and table.over(base.get(name)) for name, table in changed.items()}
    return {name: table for name, table in merged.items() if table}


def _given(name: str, table: Table, givens: Collection[str]) -> DeclaredGiven:
    value, fields = table.formula("value", givens, DRAWS), table.fields
    return DeclaredGiven(name, value, _symbol(table), table.words("label"), fields.get("show", True))


def _step(
    name: str, table: Table, names: Collection[str], givens: Collection[str], said: Mapping[str, Table]
) -> DeclaredStep:
    fields, answer = table.fields, table.fields.get("answer")
    if answer not in (None, *ANSWERS):
        raise FileError(
            misfit("answer", f"one of {', '.join(ANSWERS)}", answer).message, table.places["answer"]
        )
    for place, used in table.listed("using"):
        if used == name or used not in list(names):
            raise FileError(unknown(used, "to use", (n for n in names if n != name)).message, place)
    for field in fields.keys() & {"using", "without"} if answer != "formula" else ():
        raise FileError(f'{field} goes only with answer = "formula".', table.places[field])
    choices = table.list_of_words("choices", givens)
    if (choices or answer == "choices") and not (2 <= len(choices) <= 26 and answer in (None, "choices")):
        raise FileError("A choice needs 2 to 26 choices, and no other kind of answer.", table.place)
    value = table.formula("value", names)
    return DeclaredStep(
        name,
        value,
        _symbol(table),
        table.words("label", givens),
        fields.get("ask", True),
        table.words("hint", givens),
        table.words("explanation", names),
        [
            _mistake(Table(raw, MISTAKE, place), names, givens, said)
            for place, raw in table.listed("mistakes")
        ],
        answer,
        fields.get("using", [n for n in value.names if answer == "formula"]),
        list(map(str, fields.get("without", ()))),
        choices,
        fields.get("shuffle", False) and bool(choices),
        table.list_of_words("rows", givens),
        table.list_of_words("columns", givens),
        _pictures(table, names),
    )


def _mistake(
    table: Table, names: Collection[str], givens: Collection[str], said: Mapping[str, Table]
) -> DeclaredMistake:
    if not re.fullmatch(r"[\w-]{1,40}", id_ := table.needed("id")):
        raise FileError("An id is one short word, such as bias_omitted.", table.places["id"])
    value = table.formula("value", names)
    if not (message := table.over(said.get(id_)).words("message", givens)):
        raise FileError("message is missing.", table.place)
    return DeclaredMistake(id_, value, message, table.words("title"))


def _pictures(owner: Table, names: Collection[str]) -> list[Picture]:
    pictures = []
    for place, raw in owner.listed("pictures"):
        table = Table(raw, PICTURE, place)
        if len(kinds := table.fields.keys() & {"grid", "network"}) != 1:
            raise FileError("A picture is either a grid or a network.", place)
        kind, shaded = kinds.pop(), table.fields.get("shaded", False)
        window = table.formula("window", names) if "window" in table.fields else None
        pictures.append(Picture(kind, table.formula(kind, names), window, shaded, table.words("caption")))
    return pictures


def _symbol(table: Table) -> str | None:
    return table.fields.get("symbol", "").strip().strip("$") or None


def _needs(step: DeclaredStep) -> list[str]:
    mistaken = [name for mistake in step.mistakes for name in mistake.value.names if name != step.name]
    return [*step.value.names, *step.using, *mistaken]


def _in_order(items: dict[str, Any], needs: Mapping[str, list[str]]) -> dict[str, Any]:
    """As written, except that each comes before the first that needs it."""
    ordered: dict[str, Any] = {}

    def add(name: str, waiting: tuple[str, ...]) -> None:
        if name in waiting:
            raise FileError(f"{name} is worked out from itself.", items[waiting[-1]].value.place)
        for needed in items:
            if needed in needs[name] and needed not in ordered:
                add(needed, (*waiting, name))
        ordered.setdefault(name, items[name])

    for name in items:
        add(name, ())
    return ordered
