"""A variant as one Canvas item, which can hold a number, a choice, or blanks that are compared as text."""

from __future__ import annotations

import hashlib
import math
from collections.abc import Sequence
from html import escape
from typing import NamedTuple

import numpy as np

from grader.engine import Code, Part, Variant, plain
from grader.files import wording
from grader.files.exports.groups import AXES_SHOWN, Asked, Fit, Group, asking, without_free_answers
from grader.files.exports.markup import Page, digits, encoded
from grader.language import Text, _, verbatim
from grader.render import notation
from grader.render import text as plain_text

# Canvas's editor is reported to round a range's ends to this many places.
CANVAS_DECIMALS = 4

# Canvas imports more than 5,120 and 16,384 characters, but then cannot save the question again. Its own
# tidying of the HTML needs a little room.
MAX_FEEDBACK = 4800
MAX_TEXT = 15_500
TOO_LONG = "Its text is too long for Canvas to save again, so do not edit it there."

_WRAPPED = '<pre style="white-space:pre-wrap"'
_FULL_MARKS = '<setvar action="Set" varname="SCORE">100</setvar>'


class Response(NamedTuple):
    """What differs between Canvas's types of question."""

    type: str
    prompt: str
    controls: str
    conditions: str
    feedback: str = ""


def fit(variant: Variant) -> Fit:
    parts, losses = without_free_answers(variant)
    if not parts:
        return Fit(None, losses)
    kinds = {part.kind for part in parts}
    if kinds == {"shape"}:
        losses.append(AXES_SHOWN)
        losses.append("Each box is marked by itself, and a mistake gets no feedback of its own.")
    elif kinds != {"choice"}:
        preferred = next(kind for kind in ("numbers", "count", "choices", "choice") if kind in kinds)
        final = [part for part in parts if part.kind == preferred][-1]
        if len(parts) > 1:
            losses.append(
                f'An item holds one answer, so only "{final.name}" is asked, with no follow-through.'
            )
        if final.size > 1:
            losses.append(f'Only one entry of "{final.name}" is asked.')
        if final.kind == "choices" and 2 * len(variant.key[final.name]) > len(final.options):
            losses.append("Most of the choices are right, so in Canvas ticking them all earns part credit.")
        if not final.options:
            losses.append("A wrong number gets the worked solution, but no named mistake and no part credit.")
        if final.kind == "numbers" and variant.decimals > CANVAS_DECIMALS:
            losses.append(
                f"The range to accept is widened to {CANVAS_DECIMALS} decimal places. That of an answer "
                "below 0.01 is not, so do not edit it in Canvas, which may round it."
            )
        parts = [final]
    asked = asking(variant, parts)
    return Fit(asked, losses, partial=asked is not variant or parts[0].size > 1)


def item(page: Page, asked: Asked, group: Group) -> bytes:
    variant = asked.variant
    kind = variant.parts[0].kind
    if kind == "shape":
        response = _blanks(page, variant)
    elif kind == "choices":
        response = _ticks(page, variant)
    elif kind == "choice":
        response = _choice(page, variant) if len(variant.parts) == 1 else _dropdowns(page, variant)
    else:
        response = _number(page, variant)
    text = page.statement(variant, asked.partial) + response.prompt
    if len(text) > MAX_TEXT:
        group.losses[TOO_LONG] = None
    # Canvas keeps imported questions in one bank for the course, by this name.
    ident = hashlib.blake2b(f"{group.number} {asked.place} {text} {response}".encode(), digest_size=12)
    metadata = "".join(
        f"<qtimetadatafield><fieldlabel>{label}</fieldlabel><fieldentry>{entry}</fieldentry></qtimetadatafield>"
        for label, entry in (("question_type", response.type), ("points_possible", plain(group.points)))
    )
    title = escape(notation.inline(variant.template.title, page.language))
    return encoded(
        f'<item ident="item{ident.hexdigest()}" title="{title}">'
        f"<itemmetadata><qtimetadata>{metadata}</qtimetadata></itemmetadata>"
        f"<presentation>{_html(f'<div>{text}</div>')}{response.controls}</presentation><resprocessing>"
        '<outcomes><decvar maxvalue="100" minvalue="0" varname="SCORE" vartype="Decimal"/></outcomes>'
        f"{_condition('<other/>', _show('general'), go_on=True)}{response.conditions}</resprocessing>"
        f"{_feedback('general', _solution(page, variant, group))}{response.feedback}</item>\n"
    )


def _solution(page: Page, variant: Variant, group: Group) -> str:
    """The fullest form that fits: typeset, or in plain signs, or without the arithmetic, or its end alone."""
    steps = variant.solution()
    if len(markup := page.solution(steps)) <= MAX_FEEDBACK:
        return markup
    brief = [step._replace(lines=() if step.outcome else step.lines[-1:]) for step in steps]
    for kept in (steps, *(brief[start:] for start in range(len(brief)))):
        markup = page.blocks([Code(plain_text.solution(kept, page.language))]).replace("<pre", _WRAPPED, 1)
        if len(markup) <= MAX_FEEDBACK:
            break
        group.losses["The worked solution is shortened, since Canvas keeps only 5,120 characters."] = None
    return markup if len(markup) <= MAX_FEEDBACK else ""


def _number(page: Page, variant: Variant) -> Response:
    """It has one range only, since Canvas gives full marks for any range that it finds in an item."""
    [part] = variant.parts
    values = np.ravel(variant.key[part.name]).tolist()
    tolerances = variant.tolerance(part.name).ravel().tolist()
    place = _most_telling(variant, part, values, tolerances)
    value = values[place]
    # Widened, the range round a small answer would take in zero, or its neighbours.
    places = max(CANVAS_DECIMALS, variant.decimals) if abs(value) < 0.01 else CANVAS_DECIMALS
    scale = 10**places
    # Outwards, so that no honest answer falls out, but not for the sliver that guards a float's last bit.
    tolerance = max(0, tolerances[place] - variant.unit / 1000)
    low = math.floor((value - tolerance) * scale) / scale
    high = math.ceil((value + tolerance) * scale) / scale
    test = (
        f'<vargte respident="response1">{digits(low, places)}</vargte>'
        f'<varlte respident="response1">{digits(high, places)}</varlte>'
    )
    return Response(
        "numerical_question",
        f"<p><strong>{page.inline(_prompt(part, place))}</strong></p>",
        '<response_str ident="response1" rcardinality="Single"><render_fib fibtype="Decimal">'
        '<response_label ident="answer1"/></render_fib></response_str>',
        _condition(test, _FULL_MARKS),
    )


def _most_telling(variant: Variant, part: Part, values: Sequence[float], tolerances: Sequence[float]) -> int:
    """The entry that is hardest to guess, and that the most mistakes would get wrong."""
    mistaken = [np.ravel(value).tolist() for _mistake, value in variant.mistaken(part.name)]

    def worth(n: int) -> tuple[bool, int]:
        shown = sum(abs(wrong[n] - values[n]) > 2 * tolerances[n] for wrong in mistaken if n < len(wrong))
        return abs(values[n]) > tolerances[n], shown

    return max(range(len(values)), key=worth)


def _prompt(part: Part, place: int) -> Text:
    rows, columns = part.grid
    row, column = divmod(place, columns)
    if rows * columns == 1:
        return _("Give this answer: %(part)s", part=part.label)
    across = part.rows[row] if part.rows else verbatim(row + 1)
    down = part.columns[column] if part.columns else verbatim(column + 1)
    if len(part.shape) == 1:
        entry = across if columns == 1 else down
        return _("Give this answer: %(part)s, entry %(entry)s", part=part.label, entry=entry)
    return _(
        "Give this answer: %(part)s, row %(row)s, column %(column)s", part=part.label, row=across, column=down
    )


def _choice(page: Page, variant: Variant) -> Response:
    [part] = variant.parts
    listing, texts = page.options(part)
    options = [_html(page.inline(text)) for text in texts.values()]
    conditions, feedback = _choice_marking(page, variant, part, "response1", 1, _FULL_MARKS)
    controls = _options("response1", 1, "", options)
    prompt = f"<p>{page.inline(part.label)}</p>{listing}"
    return Response("multiple_choice_question", prompt, controls, conditions, feedback)


def _ticks(page: Page, variant: Variant) -> Response:
    [part] = variant.parts
    listing, texts = page.options(part)
    controls = _options("response1", 1, "", [_html(page.inline(text)) for text in texts.values()], "Multiple")
    tests = {id_: _equal("response1", _label(1, place)) for place, id_ in enumerate(part.options)}
    test = "".join(
        each if id_ in variant.key[part.name] else f"<not>{each}</not>" for id_, each in tests.items()
    )
    prompt = f"<p>{page.inline(part.label)}</p>{listing}"
    return Response(
        "multiple_answers_question", prompt, controls, _condition(f"<and>{test}</and>", _FULL_MARKS)
    )


def _dropdowns(page: Page, variant: Variant) -> Response:
    prompt = controls = conditions = feedback = ""
    for number, part in enumerate(variant.parts, 1):
        blank = f"answer{number}"
        listing, texts = page.options(part)
        options = [_words(notation.inline(text, page.language)) for text in texts.values()]
        marking = _choice_marking(
            page, variant, part, f"response_{blank}", number, _share(len(variant.parts))
        )
        prompt += f"<p>{page.inline(part.label)} [{blank}]</p>{listing}"
        controls += _options(f"response_{blank}", number, blank, options)
        conditions, feedback = conditions + marking[0], feedback + marking[1]
    return Response("multiple_dropdowns_question", prompt, controls, conditions, feedback)


def _choice_marking(
    page: Page, variant: Variant, part: Part, response: str, number: int, score: str
) -> tuple[str, str]:
    labels = {id_: _label(number, place) for place, id_ in enumerate(part.options)}
    messages = {labels[id_]: mistake.message for mistake, id_ in variant.mistaken(part.name)}
    conditions = [_condition(_equal(response, label), _show(label), go_on=True) for label in messages]
    right = _equal(response, labels[variant.key[part.name]])
    conditions.append(_condition(right, score, go_on=len(variant.parts) > 1))
    feedback = [_feedback(label, page.inline(text)) for label, text in messages.items()]
    return "".join(conditions), "".join(feedback)


def _blanks(page: Page, variant: Variant) -> Response:
    """Whole numbers are safe to compare as text, as long as both ways to write a thousand are listed."""
    key, number = variant.key, 0
    share = _share(sum(map(len, key.values())))
    prompt = controls = conditions = ""
    for part in variant.parts:
        blanks = []
        for length in key[part.name]:
            number += 1
            blank = f"answer{number}"
            spellings = [_words(spelt) for spelt in dict.fromkeys([str(length), f"{length:,}"])]
            blanks.append(f"[{blank}]")
            controls += _options(f"response_{blank}", number, blank, spellings)
            conditions += _condition(_equal(f"response_{blank}", _label(number, 0)), share, go_on=True)
        prompt += f"<p>{page.inline(part.label)}: {wording.shape(blanks)}</p>"
    return Response("fill_in_multiple_blanks_question", prompt, controls, conditions)


def _label(number: int, place: int) -> str:
    """Canvas names its answers by number."""
    return str(1000 * number + place)


def _options(response: str, number: int, blank: str, options: Sequence[str], how_many: str = "Single") -> str:
    labels = "".join(
        f'<response_label ident="{_label(number, place)}">{option}</response_label>'
        for place, option in enumerate(options)
    )
    return (
        f'<response_lid ident="{response}" rcardinality="{how_many}">{_words(blank) if blank else ""}'
        f"<render_choice>{labels}</render_choice></response_lid>"
    )


def _condition(test: str, outcome: str, go_on: bool = False) -> str:
    return (
        f'<respcondition continue="{"Yes" if go_on else "No"}">'
        f"<conditionvar>{test}</conditionvar>{outcome}</respcondition>"
    )


def _equal(response: str, label: str) -> str:
    return f'<varequal respident="{response}">{label}</varequal>'


def _share(blanks: int) -> str:
    return f'<setvar action="Add" varname="SCORE">{100 / blanks:.2f}</setvar>'


def _show(name: str) -> str:
    return f'<displayfeedback feedbacktype="Response" linkrefid="{name}_fb"/>'


def _feedback(name: str, markup: str) -> str:
    return f'<itemfeedback ident="{name}_fb"><flow_mat>{_html(markup)}</flow_mat></itemfeedback>'


def _html(markup: str) -> str:
    return f'<material><mattext texttype="text/html">{escape(markup, quote=False)}</mattext></material>'


def _words(text: str) -> str:
    return f'<material><mattext texttype="text/plain">{escape(text)}</mattext></material>'
