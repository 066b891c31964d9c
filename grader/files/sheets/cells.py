"""One typed cell as an answer, with an eye for what a spreadsheet does to it."""

from __future__ import annotations

import re

import numpy as np

from grader.engine import Part, Variant
from grader.engine.parsing import is_blank
from grader.errors import Unreadable
from grader.files.papers import letter
from grader.language import languages
from grader.render import notation

_DASH = re.compile(r"[-–—]")
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = re.compile(
    rf"\d{{1,4}}([-/.])\d\d?\1\d{{1,4}}(?:[ T].*)?"
    rf"|\d\d?[-/. ]+{_MONTH}\b.*|{_MONTH}[-/. ]+\d.*"
    r"|\d+:\d\d(?::\d\d)?.*",
    re.IGNORECASE,
)
# The numbers behind the dates from 2020 to 2050, which show when such a cell is formatted as text again.
_DATE_SERIALS = range(43831, 55153)
# A spreadsheet shows eleven digits in full.
_SHORTENED = re.compile(r"\d(?:[.,]\d{1,5})?E\+(?:1[1-9]|[2-9]\d)")
_RETYPE = "Format the cell as text and type it again."


def is_unanswered(cell: str) -> bool:
    return is_blank(cell) or bool(_DASH.fullmatch(cell))


def is_shortened(cell: str) -> bool:
    """Whether it is a long number as a spreadsheet shows it, having lost its last digits."""
    return bool(_SHORTENED.fullmatch(cell))


def answer_in(cell: str, variant: Variant, part: Part) -> str:
    if letters := {letter(place): id_ for place, id_ in enumerate(part.options)}:
        return _option(cell, part, letters) if part.kind == "choice" else _options(cell, letters)
    if _DATE.fullmatch(cell) or _is_date_serial(cell, variant, part):
        raise Unreadable(f'"{cell}" looks like a date or a time that the spreadsheet made of it. {_RETYPE}')
    if is_shortened(cell):
        raise Unreadable(f'"{cell}" looks like a long number that the spreadsheet shortened. {_RETYPE}')
    if message := variant.read({part.name: cell})[part.name].message:
        raise Unreadable(message)
    return cell


def may_have_lost_a_zero(cell: str, variant: Variant, part: Part) -> bool:
    """Whether the cell earns nothing as 0.6, but would earn something as 0.60."""
    if part.kind != "numbers" or not re.fullmatch(r"-?\d+(\.\d)?", cell):
        return False
    typed, padded = (
        variant.grade({part.name: text}).parts[part.name].score for text in (cell, f"{float(cell):.2f}")
    )
    return padded > typed


def _is_date_serial(cell: str, variant: Variant, part: Part) -> bool:
    if part.kind != "numbers" or not re.fullmatch(r"[0-9]{5}", cell) or int(cell) not in _DATE_SERIALS:
        return False
    return bool(np.abs(variant.key[part.name]).max() < 1000)


def _options(cell: str, letters: dict[str, str]) -> str:
    """Letters, as "A, C", "A and C" or "AC"."""
    typed = re.sub(r"(?i)\band\b|[\W_]", "", cell).casefold()
    if not typed or not set(typed) <= letters.keys():
        raise Unreadable(
            f"Type the letters that were chosen, from A to {[*letters][-1].upper()}, as in A, B."
        )
    return ", ".join(id_ for each, id_ in letters.items() if each in typed)


def _option(cell: str, part: Part, letters: dict[str, str]) -> str:
    """The letter on the paper comes first, then the option's words in any language, then its id."""
    words = {
        notation.inline(text, language).casefold(): id_
        for language in languages()
        for id_, text in part.options.items()
    }
    typed = cell.casefold()
    ids = {id_.casefold(): id_ for id_ in part.options}
    if found := letters.get(typed.strip("(). ")) or words.get(typed) or ids.get(typed):
        return found
    raise Unreadable(f"Type the letter of the option that was chosen, from A to {[*letters][-1].upper()}.")
