"""Moodle XML: a cloze question for each variant, in a category for each question."""

from __future__ import annotations

import base64
import math
import shutil
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from html import escape
from typing import IO, Any

from grader.engine import Part, Variant
from grader.engine.grading.accounts import FEWEST_DECIMALS
from grader.engine.grading.marking import IMPRECISE_CREDIT
from grader.engine.parsing import Entries
from grader.files import wording
from grader.files.exports.groups import (
    AXES_SHOWN,
    MAX_EXPORTED_ENTRIES,
    Asked,
    Fit,
    Group,
    asking,
    grouped,
    without_free_answers,
)
from grader.files.exports.markup import DECLARATION, ROW, Page, digits, encoded
from grader.files.papers import Run
from grader.language import SOURCE_LANGUAGE, Text, _
from grader.render import notation

# Weights are whole numbers. Past this, the parts count nearly equally and not exactly so.
HEAVIEST_PART = 120
TOO_FEW_DECIMALS = _("Too few decimals.")

# Moodle leaves MathML to the browser, where brackets grow only with a maths font. Borders always do.
_BRACKETS = (
    ("<mo>[</mo><mtable", '<mtable style="border:solid;border-width:0 1.5px;border-radius:.3em"'),
    ("</mtable><mo>]</mo>", "</mtable>"),
)


def write(run: Run, file: IO[bytes], language: str) -> list[str]:
    page = Page(language, "@@PLUGINFILE@@", run.images)
    with grouped(run, fit, partial(_questions, page)) as (groups, notes):
        file.write(DECLARATION + b"<quiz>\n")
        for group in groups:
            file.write(_category(run, group))
            shutil.copyfileobj(group.items, file)
        file.write(b"</quiz>\n")
    return notes


def fit(variant: Variant) -> Fit:
    parts, losses = without_free_answers(variant)
    if not parts:
        return Fit(None, losses)
    if sum(part.size for part in parts) > MAX_EXPORTED_ENTRIES:
        return Fit(None, [f"It is left out, since it needs more than {MAX_EXPORTED_ENTRIES} boxes."])
    asked = asking(variant, parts)
    if len(parts) > 1 and any(step.sources for step in asked.asked[1:]):
        losses.append("There is no follow-through, so an early mistake also costs the later parts.")
    if any(part.kind == "shape" for part in parts):
        losses.append(AXES_SHOWN)
    if any(part.kind == "shape" or part.shape > (1,) for part in parts):
        losses.append("Each box is marked by itself, so a partly right part earns part of its credit.")
    return Fit(asked, losses, partial=asked is not variant)


def _category(run: Run, group: Group) -> bytes:
    # In a path, a slash that is part of a name is doubled.
    names = [notation.inline(run.title, SOURCE_LANGUAGE)]
    if run.is_set:
        names.append(f"Q{group.number:02} {group.title[:150]} ({wording.points(group.points)})")
    path = "/".join(escape(escape(name.strip("/ ").replace("/", "//"), False), False) for name in names)
    return encoded(
        f'<question type="category"><category><text>$course$/top/{path}</text></category></question>\n'
    )


def _questions(page: Page, batch: Sequence[Asked], group: Group) -> Iterator[bytes]:
    statements = [_field(page, _statement(page, asked)) for asked in batch]
    worked = [asked.variant.solution() for asked in batch]
    solutions = [_field(page, page.solution(steps)) for steps in worked]
    for asked, statement, solution in zip(batch, statements, solutions, strict=True):
        title = notation.inline(asked.variant.template.title, page.language)
        name = f"Q{group.number:02} {title} {asked.place:03}"
        yield encoded(
            f'<question type="cloze"><name><text>{escape(name)}</text></name>'
            f'<questiontext format="html">{statement}</questiontext>'
            f'<generalfeedback format="html">{solution}</generalfeedback></question>\n'
        )


def _statement(page: Page, asked: Asked) -> str:
    boxes = _boxes(page, asked.variant)
    return f'{page.statement(asked.variant, asked.partial)}<div style="{ROW}">{boxes}</div>'


def _boxes(page: Page, variant: Variant) -> str:
    key = variant.key
    sizes = [len(key[p.name]) if p.kind == "shape" else p.size for p in variant.parts]
    worth = min(math.lcm(*sizes), HEAVIEST_PART)
    weighted = zip(variant.parts, sizes, strict=True)
    return "".join(
        [_part(page, variant, p, key[p.name], max(1, round(worth / size))) for p, size in weighted]
    )


def _field(page: Page, markup: str) -> str:
    """The text, with the pictures that were drawn for it."""
    files = [_file(picture.name, picture.content) for picture in page.pictures.values()]
    page.pictures.clear()
    for ours, theirs in _BRACKETS:
        markup = markup.replace(ours, theirs)
    # Nothing can end the section early, since HTML escapes every > that is text.
    return f"<text><![CDATA[{markup}]]></text>{''.join(files)}"


@lru_cache(maxsize=16)
def _file(name: str, content: bytes) -> str:
    return f'<file name="{name}" path="/" encoding="base64">{base64.b64encode(content).decode()}</file>'


def _part(page: Page, variant: Variant, part: Part, key: Any, weight: int) -> str:
    if part.options:
        choices = _choices(page, variant, part, key, weight)
        return f'<div style="flex-basis:100%"><p>{page.inline(part.label)}</p>{choices}</div>'
    blanks = [f"{{{weight}:NUMERICAL:{'~'.join(each)}}}" for each in _answers(variant, part, page.language)]
    boxes = wording.shape(blanks) if part.kind == "shape" else _grid(page, part, blanks)
    return f'<div style="display:flex;align-items:center;gap:.5em"><div>{page.label(part)}</div>{boxes}</div>'


def _grid(page: Page, part: Part, blanks: Sequence[str]) -> str:
    width = part.grid[1]
    rows = [f"<td>{'</td><td>'.join(blanks[n : n + width])}</td>" for n in range(0, len(blanks), width)]
    if part.rows:
        rows = [f'<th scope="row">{page.inline(c)}</th>{row}' for c, row in zip(part.rows, rows, strict=True)]
    if part.columns:
        captions = "".join(f'<th scope="col">{page.inline(caption)}</th>' for caption in part.columns)
        rows.insert(0, "<td></td>" * bool(part.rows) + captions)
    return f'<table cellpadding="3"><tr>{"</tr><tr>".join(rows)}</tr></table>'


def _answers(variant: Variant, part: Part, language: str) -> Iterator[list[str]]:
    """For each entry, the answers that Moodle tries in turn: the key, the mistakes, the key cut short."""
    step, decimals = variant.graph.by_name[part.name], variant.decimals
    key = variant.expected(step)
    values = _boxed(key.entries)
    tolerances = key.tolerance or [0] * len(values)
    mistakes = [
        (entries, _feedback(mistake.message, language))
        for mistake, wrong in variant.wrong_answers(step)
        # A result of another shape cannot be typed into these boxes.
        if len(entries := _boxed(wrong)) == len(values) and wrong.shape[:-1] == part.shape[:-1]
    ]
    fewer, unit = range(decimals - 1, FEWEST_DECIMALS - 1, -1), variant.unit * step.kind.rounded
    half, advice = f"%{IMPRECISE_CREDIT:.0%}", _feedback(TOO_FEW_DECIMALS, language)
    roughly, finely = f".{decimals}f", f"z.{decimals + 1}f"
    for n, (value, tolerance) in enumerate(zip(values, tolerances, strict=True)):
        answers = [f"={digits(value, decimals + 4)}:{digits(tolerance, decimals + 4)}"]
        # A mistake earns nothing, so its range need only be about right.
        leeway = format(tolerance + unit, roughly)
        for wrong, feedback in mistakes:
            if abs(wrong[n] - value) > tolerance:
                answers.append(f"%0%{format(wrong[n], finely)}:{leeway}#{feedback}")
        for short in {round(value, places): None for places in fewer}:
            if abs(short - value) > tolerance:
                answers.append(f"{half}{short}:0#{advice}")
        yield answers


def _boxed(entries: Entries) -> Sequence[float]:
    """A shape is one entry, but has a box for each axis."""
    first = entries.values[0]
    return first if isinstance(first, tuple) else entries.values


def _choices(page: Page, variant: Variant, part: Part, key: str | list[str], weight: int) -> str:
    listing, options = page.options(part)
    if isinstance(key, list):
        # Moodle shares full marks among the right ones. The wrong ones together must take them all back.
        kind, right, feedback = "MULTIRESPONSE", key, {}
        wrong = f"%-{math.ceil(100 / max(1, len(options) - len(key)))}%"
    else:
        kind, right, wrong = "MULTICHOICE_V", [key], "%0%"
        feedback = {id_: _feedback(each.message, page.language) for each, id_ in variant.mistaken(part.name)}
    answers = [
        ("=" if id_ in right else wrong)
        + _quoted(page.inline(text))
        + (f"#{feedback[id_]}" if id_ in feedback else "")
        for id_, text in options.items()
    ]
    return f"{listing}{{{weight}:{kind}:{'~'.join(answers)}}}"


@lru_cache(maxsize=1024)
def _feedback(message: Text, language: str) -> str:
    # Moodle shows it in a popover, which takes no mathematics.
    words = escape(notation.inline(message, language), quote=False)
    return _quoted(words.replace("\\", "&#92;").replace("{", "&#123;"))


def _quoted(markup: str) -> str:
    """HTML inside a blank. Moodle decodes entities once, and only then takes the backslash off # and }."""
    return markup.replace("~", "&#126;").replace("&", "&amp;").replace("#", "\\#").replace("}", "\\}")
