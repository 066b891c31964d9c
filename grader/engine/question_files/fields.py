"""The fields of a question file, each checked for its type, and read as a formula or as text."""

from __future__ import annotations

import ast
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from grader.engine.expressions import syntax
from grader.engine.fields import MAX_TEXT_LENGTH, misfit, unknown
from grader.engine.markdown import Markdown, placeholders
from grader.engine.parsing import mathematics
from grader.errors import Refusal
from grader.language import SOURCE_LANGUAGE, languages

# Givens, steps, mistakes of one step, choices, conditions and pictures.
MAX_ITEMS = 60

# What each table may hold. `_TEXT` may have a translation beside it, as in `text_bn`.
_TEXT, _FORMULA = "text", "formula"
CASE = {
    "text": _TEXT, "explanation": _TEXT, "decimals": int, "figures": int, "require": list, "pictures": list,
    "givens": dict, "steps": dict,
}  # fmt: skip
FILE = {
    "title": _TEXT,
    "summary": _TEXT,
    "topic": str,
    "minutes": list,
    "public": bool,
    **CASE,
    "cases": dict,
}
GIVEN = {"value": _FORMULA, "symbol": str, "label": _TEXT, "show": bool}
STEP = {
    "value": _FORMULA, "symbol": str, "label": _TEXT, "ask": bool, "hint": _TEXT, "explanation": _TEXT,
    "mistakes": list, "answer": str, "using": list, "without": list, "choices": list, "shuffle": bool,
    "rows": list, "columns": list, "pictures": list,
}  # fmt: skip
MISTAKE = {"id": str, "value": _FORMULA, "message": _TEXT, "title": _TEXT}
PICTURE = {"grid": str, "window": str, "shaded": bool, "network": str, "caption": _TEXT}
_LISTS_OF_TEXT = ("choices", "rows", "columns")
_CALLED = {
    _TEXT: "text", str: "text", int: "a whole number", bool: "true or false", list: "a list", dict: "a table",
    _FORMULA: "a number, a list of numbers, or a formula in quotes",
}  # fmt: skip


def _with_translations(allowed: Mapping[str, Any]) -> dict[str, Any]:
    others = [code for code in languages() if code != SOURCE_LANGUAGE]
    worded = {name: kind for name, kind in allowed.items() if kind == _TEXT or name in _LISTS_OF_TEXT}
    return {**allowed, **{f"{name}_{code}": kind for name, kind in worded.items() for code in others}}


FIELDS = tuple(_with_translations(FILE))


@contextmanager
def at(place: str) -> Iterator[None]:
    """Says where a refusal belongs, such as steps.z, unless that has been said."""
    try:
        yield
    except FileError:
        raise
    except Refusal as refusal:
        raise FileError(refusal.message, place) from None


class FileError(Refusal):
    """A fault in a question file. `field` is the place, as in steps.z.mistakes.1."""


class Formula(NamedTuple):
    place: str
    text: str
    tree: ast.expr
    names: list[str]


class Words(NamedTuple):
    """Markdown, with the formula between each pair of double braces."""

    source: str
    translations: dict[str, str]
    shown: dict[str, Formula]

    def filled(self, values: Mapping[str, object] | None = None) -> Markdown:
        return Markdown(self.source, values, self.translations)


class Table:
    """One table's fields, with the place from which each came: a case may give some and inherit others."""

    def __init__(self, raw: Any, allowed: Mapping[str, Any], place: str) -> None:
        if not isinstance(raw, Mapping):
            raise FileError(misfit("This", "a table", raw).message, place)
        self.place, self.fields, allowed = place, dict(raw), _with_translations(allowed)
        self.places = {name: f"{place}.{name}".lstrip(".") for name in raw}
        for name, value in raw.items():
            with at(self.places[name]):
                if name not in allowed:
                    raise unknown(name, "among the fields", (each for each in allowed if "_" not in each))
                if (
                    allowed[name] is list
                    and isinstance(value, str)
                    and name in ("require", "using", "without")
                ):
                    self.fields[name] = [value] if name == "require" else re.findall(r"[^\s,]+", value)
                elif not _fits(value, allowed[name]):
                    raise misfit(name, _CALLED[allowed[name]], value)
                elif isinstance(value, list | dict) and allowed[name] != _FORMULA and len(value) > MAX_ITEMS:
                    raise Refusal(f"There are {len(value)} of these. The most is {MAX_ITEMS}.")
        # An error in a formula stands beside the line that holds it.
        self.places["value"] = place

    def over(self, base: Table | None) -> Table:
        if base:
            # A translation goes with its own text only.
            kept = {name: v for name, v in base.fields.items() if name.partition("_")[0] not in self.fields}
            self.places = base.places | {n: place for n, place in self.places.items() if n in self.fields}
            self.fields = kept | self.fields
        return self

    def needed(self, name: str) -> Any:
        if self.fields.get(name, "") in ("", {}):
            raise FileError(
                f"{name} is missing.", self.place if name == "value" else f"{self.place}.{name}".lstrip(".")
            )
        return self.fields[name]

    def listed(self, name: str) -> list[tuple[str, Any]]:
        """Each item of a list, with its place."""
        return [(f"{self.places[name]}.{n}", item) for n, item in enumerate(self.fields.get(name, ()), 1)]

    def formula(self, name: str, names: Collection[str], functions: Collection[str] = ()) -> Formula:
        value = self.needed(name)
        return formula_at(value, self.places[name], names, functions)

    def words(self, name: str, names: Collection[str] = ()) -> Words | None:
        if not str(source := self.fields.get(name, "")).strip():
            return None
        translations = {code: self.fields.get(f"{name}_{code}") for code in languages()}
        return _words(source, translations, self.places[name], names)

    def list_of_words(self, name: str, names: Collection[str]) -> list[Words]:
        others = {code: self.fields[key] for code in languages() if (key := f"{name}_{code}") in self.fields}
        items = self.listed(name)
        for code, translated in others.items():
            if len(translated) != len(items):
                raise FileError(f"This needs as many items as {name}.", self.places[f"{name}_{code}"])
        return [
            _words(item, {code: each[n] for code, each in others.items()}, place, names)
            for n, (place, item) in enumerate(items)
        ]


def keeping_order(fields: Mapping[str, Any]) -> dict[str, Any]:
    """The fields, for TOML. Its tables come last, so each entry after one becomes one too."""
    written = dict(fields)
    for field in written.keys() & {"givens", "steps"}:
        entries, after_table = {}, False
        for name, raw in written[field].items():
            after_table |= isinstance(raw, dict)
            entries[name] = (
                {"value": raw} if after_table and raw is not False and not isinstance(raw, dict) else raw
            )
        written[field] = entries
    if "cases" in written:
        written["cases"] = {name: keeping_order(case) for name, case in written["cases"].items()}
    return written


def formula_at(raw: Any, place: str, names: Collection[str], functions: Collection[str] = ()) -> Formula:
    with at(place):
        if not _fits(raw, _FORMULA):
            raise misfit("This", _CALLED[_FORMULA], raw)
        text = raw.strip() if isinstance(raw, str) else repr(raw)
        tree = _tree(text, names, functions)
    return Formula(place, text, tree, [name for name in syntax.names_in(tree) if name in names])


def _tree(text: str, names: Collection[str], functions: Collection[str]) -> ast.expr:
    """As in NumPy; or else as mathematics, such as 2P or σ(Wx + b)."""
    try:
        return syntax.formula(text, names, functions)
    except Refusal:
        with suppress(Refusal):
            syntax.check_length(text)
            match mathematics.read(text, dict.fromkeys(names, "")).body:
                # That reader would also take Z for z, and x_i for x.
                case [ast.Expr(tree)] if "=" not in text and not re.search(r"_\{?[ijk]\b", text):
                    if all(name in text or len(name) > 1 for name in syntax.names_in(tree)):
                        return tree
        raise


def _words(source: Any, translations: Mapping[str, Any], place: str, names: Collection[str]) -> Words:
    # TOML reads the choice 32 as a number.
    texts = {code: text for code, text in {**translations, "": source}.items() if text not in (None, "")}
    if "" not in texts or not all(
        _fits(text, _TEXT) or type(text) in (int, float) for text in texts.values()
    ):
        raise FileError(misfit("This", "text", source).message, place)
    texts, shown = {code: str(text) for code, text in texts.items()}, dict[str, Formula]()
    for code, text in texts.items():
        for key in placeholders(text):
            try:
                formula = formula_at(key, f"{place}_{code}" if code else place, names)
            except FileError:
                # With no spaces, the braces may be TeX's own.
                if f"{{{{ {key} }}}}" in text:
                    raise
            else:
                shown |= {key: formula} if formula.names or f"{{{{ {key} }}}}" in text else {}
        if len(shown) > 5 * MAX_ITEMS:
            raise FileError(f"A text may show up to {5 * MAX_ITEMS} values.", place)
    return Words(texts.pop(""), texts, shown)


def _fits(value: Any, kind: Any) -> bool:
    if kind in (_TEXT, str):
        return isinstance(value, str) and len(value) <= MAX_TEXT_LENGTH
    if kind == _FORMULA:
        return type(value) in (str, int, float, list)
    return isinstance(value, kind) and not (kind is int and isinstance(value, bool))
