"""A question file as a template."""

from __future__ import annotations

import ast
import contextlib
import json
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property, lru_cache, partial
from typing import Any

import numpy as np

from grader.engine import topics
from grader.engine.content import Block, Values
from grader.engine.expressions import Given, Precision
from grader.engine.fields import Field, OneOf, misfit, read_array, unknown
from grader.engine.generation.digits import USUAL, read_precision
from grader.engine.generation.draw import Draw
from grader.engine.question_files.cases import Case, read_cases
from grader.engine.question_files.compiled import MAX_VARIANT_WORK
from grader.engine.question_files.draws import MAX_NUMBER
from grader.engine.question_files.fields import FileError, Table, at
from grader.engine.question_files.givens import Givens, Unmet
from grader.engine.question_files.steps import Steps, order_of, picture, symbol_of
from grader.engine.question_files.trials import Trials
from grader.engine.steps import Step
from grader.engine.template import DIFFICULTIES, Template
from grader.engine.variant import Part, Variant
from grader.errors import Refusal
from grader.language import Text, _, verbatim

# The id of a question that is written inside a set.
OWN = "own"
MAX_SOURCE_LENGTH = 100_000
# A new question must give this many draws in so many tries, or in fewer where each is costly.
ENOUGH_DRAWS, MAX_TRIES = 10, 2000


class QuestionFile(Template):
    """With a `source`, each variant's record holds the question as it stood when the variant was drawn."""

    def __init__(self, id: str, fields: Mapping[str, Any], source: str | None = None) -> None:
        top, cases = read_cases(fields)
        self.fields, self.source = fields, source
        self._cases = {case.name: case for case in cases}
        self._givens_of = {case.name: Givens(case) for case in cases}
        self._trials = {n: Trials(givens, partial(self._with, n)) for n, givens in self._givens_of.items()}
        self._precisions = {case.name: _precision(case) for case in cases}
        self._samples_by_case: dict[str, dict[str, Any]] = {}
        title = words.filled() if (words := top.words("title")) else _("Question")
        orders = [order_of(step) for case in cases for step in case.steps.values() if step.shuffle]
        names = ["case", *(name for case in cases for name in case.givens), *orders]
        is_common = len(set(self._precisions.values())) == 1
        super().__init__(
            id,
            title,
            words.filled() if (words := top.words("summary")) else title,
            topic=_topic(top),
            minutes=_minutes(top),
            settings={"case": OneOf(list(self._cases), help="Which form of the question")}
            if cases[0].name
            else {},
            given=dict.fromkeys(names, Field(optional=True)),
            secret=[
                *{name for case in cases for name, given in case.givens.items() if not given.shown},
                *orders,
            ],
            decimals=cases[0].decimals if is_common else None,
            figures=cases[0].figures if is_common else None,
            public=top.fields.get("public", False),
        )
        self.record_extras = {"source": source} if source else {}
        self._suited = {
            level: [case.name for case in cases if level in (case.difficulties or DIFFICULTIES)]
            or [*self._cases]
            for level in DIFFICULTIES
        }
        self.givens(lambda **settings: self._draw(settings["draw"], self._case(settings["draw"], settings)))
        self.formulas(lambda **givens: self._built(givens))

    def _case(self, draw: Draw, settings: Mapping[str, Any]) -> str:
        suited: list[str] = [name] if (name := settings.get("case")) else self._suited[settings["difficulty"]]
        return suited[0] if len(suited) == 1 else draw.choice(suited)

    def _draw(self, draw: Draw, name: str) -> dict[str, Any]:
        case, givens = self._cases[name], self._givens_of[name]
        values = givens.draw(draw)
        for step in case.steps.values():
            if step.shuffle:
                values[order_of(step)] = np.array(draw.shuffled(range(len(step.choices))))
        return values | {"case": name or None}

    def _built(self, inputs: dict[str, Any]) -> list[Step]:
        case = (givens := self._givens_of[inputs["case"] or ""]).case
        varying = set(givens.drawn)
        for name, given in case.givens.items():
            if not varying.isdisjoint(given.value.names):
                varying.add(name)
            if isinstance(inputs[name], Given):
                inputs[name].is_fixed = name not in varying
        return list(Steps(givens, self._trials[case.name], inputs))

    def _with(self, name: str, givens: dict[str, Any]) -> Variant:
        """The case's variant with these givens. Choices that have no order yet are in the author's."""
        steps = self._cases[name].steps.values()
        orders = {order_of(step): np.arange(len(step.choices)) for step in steps if step.shuffle}
        values = dict.fromkeys(self._declared or ()) | orders | givens | {"case": name or None, "ask": None}
        return Variant(self, values, self._precisions[name] or USUAL, None)

    def precision_for(self, values: dict[str, Any]) -> Precision | None:
        return self._precisions[values["case"] or ""]

    def question_for(self, values: dict[str, Any]) -> list[Block]:
        case = (givens := self._givens_of[values["case"] or ""]).case
        pictures = [picture(each, givens, values) for each in case.pictures]
        return [givens.filled(case.text, values), *pictures, *_listed(case, values)]

    def code_for(self, values: dict[str, Any], derived: Callable[[], str | None]) -> str | None:
        # Python keeps the word for itself.
        return re.sub(r"\blambda\b", "lambda_", derived() or "") or None

    def pin(self, given: Any, decimals: Any = None, figures: Any = None) -> Variant:
        """A given that is not drawn may be left out, and so may one that nothing asked needs."""
        if not isinstance(given, Mapping):
            raise misfit(f"the given of {self.id}", "an object with a value for each name", given)
        name = given.get("case") or ""
        if not isinstance(name, str) or name not in self._cases:
            raise misfit("case", f"one of {', '.join(self._cases) or 'none'}", name)
        case, givens = self._cases[name], self._givens_of[name]
        sample, values = self._sample(name), dict[str, Any]()
        for each, about in case.givens.items():
            if given.get(each) is not None:
                values[each] = _read(given[each], each, sample[each])
            elif each not in givens.drawn and all(source in values for source in about.value.names):
                values[each] = givens.without_drawing(each, values)
            elif not about.shown and all(s.answer == "formula" for s in case.steps.values() if s.asked):
                values[each] = sample[each]
            elif each in _needed(case):
                raise Refusal(f"{each} is missing from the given of {self.id}.", each)
        try:
            givens.check_answers(values)
        except Unmet as unmet:
            raise unmet.refusal() from None
        for step in case.steps.values():
            if step.shuffle:
                places = list(range(len(step.choices)))
                order = given.get(order_of(step), places)
                if not isinstance(order, list) or sorted(order, key=str) != sorted(places, key=str):
                    raise misfit(order_of(step), f"the numbers from 0 to {places[-1]}, in any order", order)
                values[order_of(step)] = np.array(order)
        for other in given.keys() - values.keys() - {"ask", "case"} - case.givens.keys():
            raise unknown(other, f"in the given of {self.id}", case.givens)
        return super().pin(values | {"case": name, "ask": given.get("ask")}, decimals, figures)

    def _sample(self, name: str) -> dict[str, Any]:
        """One draw, which shows which givens are whole numbers and which are words."""
        draw, tries = Draw(0), 0
        while name not in self._samples_by_case:
            try:
                self._samples_by_case[name] = self._givens_of[name].draw(draw, required=False)
            except Unmet as unmet:
                if (tries := tries + 1) == 100:
                    raise unmet.refusal() from None
        return self._samples_by_case[name]

    @cached_property
    def tried(self) -> QuestionFile:
        """The question, once each of its cases is known to draw, to print and to mark its own key."""
        for name, case in self._cases.items():
            variants = [self._with(name, values) for values in self._some_draws(name)]
            with np.errstate(all="ignore"):
                for step in variants[0].steps:
                    variants = [v for v in variants if _is_finite(v, v.graph.by_name[step.name])]
                    if not variants:
                        advice = (
                            "This is too large or is not a number. Look for a division by 0, or a log of 0."
                        )
                        raise FileError(advice, case.steps[step.name].value.place)
            variants[0].question()
            variants[0].solution()
            for step in variants[0].asked:
                with at(case.steps[step.name].value.place):
                    mark = variants[0].grade({step.name: variants[0].key[step.name]}).parts[step.name]
                    if mark.verdict != "correct":
                        raise Refusal(f"No answer could earn the marks. The key is told: {mark.message}")
        return self

    def _some_draws(self, name: str) -> list[dict[str, Any]]:
        draw, found, unmet = Draw(0), list[dict[str, Any]](), Counter[tuple[str, str]]()
        for tries in range(MAX_TRIES):
            try:
                found.append(self._draw(draw, name))
            except Unmet as error:
                unmet[error.advice, error.place] += 1
            if len(found) == ENOUGH_DRAWS:
                return found
            if (work := self._givens_of[name].work(self._sample(name))) > MAX_VARIANT_WORK:
                raise FileError("The givens and conditions take too much work. Use smaller arrays.", "givens")
            if tries * work > 100 * MAX_VARIANT_WORK:
                break
        raise FileError(*unmet.most_common(1)[0][0])


def load(fields: Mapping[str, Any], id: str = OWN) -> QuestionFile:
    """An instructor's question. A fault in it raises a `FileError`, whose `field` says where it is."""
    return stored(_source(fields), id).tried


@lru_cache(maxsize=256)
def stored(source: str, id: str) -> QuestionFile:
    """The question that a variant's record holds."""
    try:
        fields = json.loads(source)
    except (ValueError, RecursionError):
        raise misfit("source", "a question's fields, as JSON text", source) from None
    return QuestionFile(id, fields, source)


def corrected(record: Mapping[str, Any], fields: Mapping[str, Any]) -> dict[str, Any]:
    """The record with the text and the numbers that its student saw, and the steps of `fields`."""
    seen = stored(record["source"], record["template"])
    fixed = stored(_with_steps(record["source"], _source(fields)), record["template"])
    if fixed is not seen:
        before, after = (each.pin(record["given"]).parts for each in (seen, fixed))
        if _boxes(before) != _boxes(after):
            raise Refusal("The steps no longer ask for the parts that students answered.", "steps")
    return {**record, "source": fixed.source}


def _boxes(parts: list[Part]) -> dict[str, object]:
    """What a stored answer must still fit. A whole number may become one with decimals."""
    return {p.name: ("numbers" if p.kind == "count" else p.kind, p.shape, len(p.options)) for p in parts}


@lru_cache(maxsize=256)
def _with_steps(seen: str, present: str) -> str:
    def mended(old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
        unseen = {name for name in (*old, *new) if name.startswith(("steps", "explanation"))}
        merged = {name: new.get(name) if name in unseen else old.get(name) for name in old | new}
        return {name: value for name, value in merged.items() if value is not None}

    old, new = json.loads(seen), json.loads(present)
    fields = mended(old, new)
    if "cases" in old:
        fields["cases"] = {
            name: mended(case, new.get("cases", {}).get(name, case)) for name, case in old["cases"].items()
        }
    return _source(fields)


def _source(fields: Mapping[str, Any]) -> str:
    """As text, so that no database puts the steps in another order."""
    try:
        source = json.dumps(fields, ensure_ascii=False, separators=(",", ":"))
    except (TypeError, ValueError, RecursionError):
        raise FileError(
            "A question holds only text, numbers, lists and tables. Put a date in quotes."
        ) from None
    if len(source) > MAX_SOURCE_LENGTH:
        raise FileError(f"A question may hold up to {MAX_SOURCE_LENGTH:,} characters.")
    return source


def _read(raw: Any, name: str, example: Any) -> Any:
    if isinstance(example, str):
        if not isinstance(raw, str):
            raise misfit(name, "a word", raw)
        return raw
    # JSON from a browser does not tell 1.0 from 1.
    if type(raw) in (int, float) and abs(raw) <= MAX_NUMBER:
        return int(raw) if type(example) is int and not raw % 1 else float(raw)
    rank, first = 0, raw
    while isinstance(first, list | tuple) and first and rank < 8:
        rank, first = rank + 1, first[0]
    if not rank:
        raise misfit(name, "a number or a list of numbers", raw)
    value = read_array(raw, name, rank)
    is_whole = np.asarray(example).dtype.kind == "i" and np.isfinite(value).all() and not (value % 1).any()
    return value.astype(int) if is_whole else value


def _needed(case: Case) -> set[str]:
    """The givens without which the case can be neither shown nor marked."""
    only_drawn_with = {name for given in case.givens.values() for name in given.value.names}
    used = {name for formula in case.formulas() for name in formula.names}
    return case.givens.keys() - (only_drawn_with - used)


def _listed(case: Case, values: Mapping[str, Any]) -> Iterator[Block]:
    """The givens that neither the text nor a picture shows in full."""
    trees = [formula.tree for formula in case.text.shown.values()]
    trees += [each.value.tree for each in case.pictures if each.kind == "grid"]
    together: dict[str, Any] = {}
    for name, given in case.givens.items():
        if not given.shown or values[name] is None or _is_shown(name, values[name], trees):
            continue
        if isinstance(values[name], str):
            yield Text(
                "%(name)s: %(word)s",
                name=given.label.filled() if given.label else name,
                word=verbatim(values[name]),
            )
        elif given.label:
            yield Values({symbol_of(name, case): values[name]}, given.label.filled())
        else:
            together[symbol_of(name, case)] = values[name]
    if together:
        yield Values(together)


def _is_shown(name: str, value: Any, trees: list[ast.expr]) -> bool:
    seen = np.zeros(np.shape(value), bool)
    for tree in trees:
        place: tuple[Any, ...] = ()
        with contextlib.suppress(ValueError, IndexError, TypeError):
            while isinstance(tree, ast.Subscript):
                index = ast.literal_eval(tree.slice)
                place, tree = (*(index if isinstance(index, tuple) else [index]), *place), tree.value
            if isinstance(tree, ast.Name) and tree.id == name:
                seen[place] = True
    return bool(seen.all())


def _is_finite(variant: Variant, step: Step) -> bool:
    if not step.is_arithmetic:
        return True
    value = variant.value(step)
    return bool(np.isfinite(value).all() if step.asked else not np.isnan(value).any())


def _precision(case: Case) -> Precision | None:
    with at("decimals" if case.figures is None else "figures"):
        return read_precision(case.decimals, case.figures)


def _topic(top: Table) -> Text | None:
    name = top.fields.get("topic", "")
    known = (topic for topic in topics.TOPICS if topic is getattr(topics, name, None) or str(topic) == name)
    return next(known, verbatim(name) if name else None)


def _minutes(top: Table) -> tuple[int, int, int]:
    minutes = top.fields.get("minutes", [2, 3, 5])
    if len(minutes) != 3 or not all(type(each) is int and 0 < each <= 120 for each in minutes):
        raise FileError("minutes is three whole numbers, for easy, medium and hard.", "minutes")
    return minutes[0], minutes[1], minutes[2]
