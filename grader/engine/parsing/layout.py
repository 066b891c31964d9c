"""Splits text into rows of numbers. The shape asked for settles what a comma between digits means."""

from __future__ import annotations

import math
import re
from itertools import pairwise

from grader.engine.parsing import printouts, spelling
from grader.engine.parsing.entries import (
    MAX_NESTING,
    Entries,
    Shape,
    arranged,
    is_grid,
    not_rows,
    quoted,
    stacked,
)
from grader.errors import Unreadable
from grader.language import _

# A number in Python's spelling, a separator, or what stood in a pair of brackets.
Item = str | list["Item"]

_CLOSING = {"[": "]", "(": ")", "{": "}"}
_SEPARATORS = (",", ";", "\n", "\t")
_TOKEN = re.compile(
    r"""[ ]*+(?:
        (?P<sign>[-+][ ]?)?
        (?:
            (?P<fraction>\d++[ ]?/[ ]?-?\d++)
          | (?P<digits>\d++(?:\.\d*+)?+|\.\d++)
            (?:
                [ ]?[eE](?P<exponent>[-+]?\d{1,4}+)
              | [ ]?[*xX][ ]?10[ ]?(?:\^|\*\*)[ ]?(?P<power>[-+]?\d{1,4}+|\([-+]?\d{1,4}\)|\{[-+]?\d{1,4}\})
            )?+
        )
        (?=[\s,;)\]}]|\Z)
      | (?P<mark>[][(){},;\n\t])
    )""",
    re.VERBOSE,
)
_PLAIN = r"-?[0-9]{1,20}+(?:\.[0-9]++)?+"
_ONE_PLAIN_NUMBER = re.compile(_PLAIN).fullmatch
_PLAIN_NUMBERS = re.compile(rf"{_PLAIN}(?:, {_PLAIN})*+").fullmatch
_TRANSPOSED = re.compile(r"(?<=[\])}]) ?(?:\.?'|\^?[Tt]|\^\{T\}|\.T|\.t\(\))\Z")
_CUT_OFF = re.compile(r"(\.\d{4,}+)\.\.\.(?![\d.])")
_FULL_STOP = re.compile(r"(?:(\.\d++)|([\])}]))\.\Z")
_TIGHT_COMMA = re.compile(r"(?<=\d),(?=\d)")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}+(?:(?:,\d{3})++\.\d++|(?:,\d{3}){2,}+)")
_GROUPED_BY_POINTS = re.compile(r"[-+]?[1-9]\d{0,2}+(?:\.\d{3})++,\d++")
_WITH_COMMA = re.compile(r"(?<!\d)\d++,\d++")
_THOUSANDS = re.compile(r"[1-9]\d{0,2},\d{3}")
# Commas that can only be separators: before a sign or a bracket, twice in a run of digits, or in "[1,2]".
_SEPARATING_COMMA = re.compile(r",[^\s\d]|,\d++,\d|[\[({] ?[-+]?\d++,\d++ ?[\])}]")
# Signs of decimal commas, whatever count they give: other separators in the row, or a number like 0,5728.
_DECIMAL_COMMA = re.compile(r"\d[ \t]++[-+]?\d|,\d++, [-+]?\d++,\d|(?<!\d)0,\d{3}")


def read_one(text: str) -> tuple[float, str]:
    """The number in one box, and its digits."""
    if _ONE_PLAIN_NUMBER(text):
        return float(text) + 0.0, text
    reading = read(text, ())
    return reading.values[0], reading.digits[0]


def read(text: str, shape: Shape) -> Entries:
    if _PLAIN_NUMBERS(text):
        return arranged([text.split(", ")], shape)
    text = spelling.unlabelled(printouts.without_entry_names(spelling.bare(text)))
    scale, text = printouts.scale_and_rest(text)
    text = _CUT_OFF.sub(r"\1", printouts.without_headings(text))
    text = _FULL_STOP.sub(r"\1\2", text.rstrip(",; "))
    text, transposed = _TRANSPOSED.subn("", text)
    if "\n" in text and all(line.startswith("- ") for line in text.split("\n")):
        raise Unreadable(
            _("These dashes could be bullets or minus signs. Put a minus sign right against its number.")
        )

    def reading(spelt: str) -> Entries:
        items = _items(spelt, scale)
        if len(shape) > 2 and transposed:
            raise not_rows()
        rows = (len(shape) > 2 and stacked(_tree(items), shape)) or _rows(items, wraps=not is_grid(shape))
        if transposed and len(set(map(len, rows))) == 1:
            rows = [list(column) for column in zip(*rows, strict=True)]
        return arranged(rows, shape)

    if not _TIGHT_COMMA.search(text):
        return reading(text)
    if math.prod(shape) == 1 and _GROUPED.fullmatch(text):
        return reading(text.replace(",", ""))
    if math.prod(shape) == 1 and _GROUPED_BY_POINTS.fullmatch(text):
        return reading(text.replace(".", "").replace(",", "."))
    # The two meanings give different counts of numbers, so at most one of them fits.
    may_be_decimal = "." not in text and not _SEPARATING_COMMA.search(text)
    if re.search(r"\d,0\d", text) or (may_be_decimal and _DECIMAL_COMMA.search(text)):
        if not may_be_decimal:
            raise Unreadable(_("The commas could be read in two ways. Use a point for decimals, as in 0.5."))
        return _unless_thousands(text, reading(_TIGHT_COMMA.sub(".", text)))
    try:
        return reading(text)
    except Unreadable as refusal:
        if not may_be_decimal:
            raise
        try:
            with_decimals = reading(_TIGHT_COMMA.sub(".", text))
        except Unreadable:
            raise refusal from None
    return _unless_thousands(text, with_decimals)


def _unless_thousands(text: str, reading: Entries) -> Entries:
    """One number such as 0,5 shows what the comma means in all of them."""
    numbers = _WITH_COMMA.findall(text)
    if not all(map(_THOUSANDS.fullmatch, numbers)):
        return reading
    raise Unreadable(
        _(
            '"%(seen)s" could mean %(whole)s or %(decimal)s. Type the one you mean, with no comma.',
            seen=numbers[0],
            whole=numbers[0].replace(",", ""),
            decimal=numbers[0].replace(",", "."),
        )
    )


def _items(text: str, scale: int) -> list[Item]:
    levels: list[list[Item]] = [[]]
    awaited: list[str] = []
    position, after_number, after_bracket = 0, False, False
    while position < len(text):
        token = _TOKEN.match(text, position)
        if not token:
            raise _not_a_number(text, position)
        mark, sign = token["mark"], token["sign"] or ""
        if not mark:
            # "1 -2" is two numbers, but "1 - 2" is a subtraction.
            if after_number and sign.endswith(" "):
                raise _arithmetic()
            levels[-1].append(sign.strip() + _digits(token, scale))
        elif mark in _CLOSING:
            if len(levels) > MAX_NESTING:
                raise not_rows()
            levels.append([])
            awaited.append(_CLOSING[mark])
        elif mark in _SEPARATORS:
            levels[-1].append(mark)
        elif awaited and awaited.pop() == mark:
            closed = levels.pop()
            levels[-1].append(closed)
        else:
            raise _unmatched()
        if sign and after_bracket:
            raise _arithmetic()
        position, after_number, after_bracket = token.end(), not mark, mark in (")", "]", "}")
    if awaited:
        raise _unmatched()
    return levels[0]


def _digits(token: re.Match[str], scale: int) -> str:
    if fraction := token["fraction"]:
        if scale:
            raise _arithmetic()
        return fraction.replace(" ", "")
    exponent = scale + int(token["exponent"] or (token["power"] or "0").strip("(){}"))
    return f"{token['digits']}e{exponent}" if exponent else token["digits"]


def _unwrapped(items: list[Item]) -> list[Item]:
    """Without brackets that enclose everything, or that a wrapper left round a number."""
    content = [item for item in items if item not in _SEPARATORS]
    return _unwrapped(content[0]) if len(content) == 1 and isinstance(content[0], list) else items


def _tree(items: list[Item]) -> list[Item]:
    """The numbers as their brackets nest them."""
    inner = (item for item in _unwrapped(items) if item not in _SEPARATORS)
    return [item if isinstance(item, str) else _tree(item) for item in inner]


def _rows(items: list[Item], wraps: bool) -> list[list[str]]:
    """`wraps` allows a long vector to run on over several lines, as NumPy prints it."""
    inner = _unwrapped(items)
    groups = [_unwrapped(item) for item in inner if isinstance(item, list)]
    if all(len(group) == 1 for group in groups):
        flat = _flat(inner)
        if not any(item not in _SEPARATORS for item in flat):
            raise Unreadable(_("There is no number here. Type the result in digits."))
        if wraps and ";" not in flat and _runs_on(flat, bracketed=inner is not items):
            return [_numbers(flat)]
        return _split(flat)
    if any(isinstance(item, str) and item not in _SEPARATORS for item in inner):
        raise not_rows()
    # MATLAB sets [[1; 2], [3; 4]] side by side as columns; elsewhere each pair of brackets is a row.
    if ";" not in inner and any(";" in group for group in groups):
        raise not_rows()
    return [_numbers(_flat(group)) for group in groups]


def _runs_on(flat: list[str], bracketed: bool) -> bool:
    if "," not in flat:
        return bracketed
    return all(before == "," for before, item in pairwise(flat[:-1]) if item == "\n")


def _flat(items: list[Item]) -> list[str]:
    flat: list[str] = []
    touching = False
    for item in items:
        if isinstance(item, str):
            if touching and item not in _SEPARATORS:
                raise _arithmetic()
            flat.append(item)
        elif len(only := _unwrapped(item)) == 1 and isinstance(only[0], str) and only[0] not in _SEPARATORS:
            flat.append(only[0])
        else:
            raise not_rows()
        touching = isinstance(item, list)
    return flat


def _split(flat: list[str]) -> list[list[str]]:
    lines = _between(flat, ("\n",))
    rows = _between(flat, ("\n", ";"))
    # Where commas are decimal marks, a spreadsheet puts semicolons between the entries of a line.
    if len(lines) > 1 and all(len(row) == 1 for row in rows):
        rows = lines
    return [_numbers(row) for row in rows]


def _between(flat: list[str], ends: tuple[str, ...]) -> list[list[str]]:
    pieces: list[list[str]] = [[]]
    for item in flat:
        if item in ends:
            pieces.append([])
        else:
            pieces[-1].append(item)
    return [piece for piece in pieces if piece]


def _numbers(flat: list[str]) -> list[str]:
    if flat[:1] == [","] or any(a == b == "," for a, b in pairwise(flat)):
        raise Unreadable(_("A comma has no number before it. Type one number between each pair of commas."))
    return [item for item in flat if item not in _SEPARATORS]


def _not_a_number(text: str, position: int) -> Unreadable:
    rest = text[position : position + 80].lstrip()
    word = re.split(r"[\s;\]]|,(?!\d)", rest)[0] or rest
    if "..." in word:
        return Unreadable(_('"..." leaves something out. Type every entry, to the decimals asked.'))
    if "%" in word or re.match(r"\S++ %", rest):
        return Unreadable(_("Type the number without a percent sign: a half is 0.5."))
    if re.match(r"[-+]?[\d.]*+(?:[-+*/^×÷√(=]|x\d)|[-+]?[a-zA-Zσ\\.]++[({^]|[-+x]\Z", word):
        return _arithmetic()
    return Unreadable(
        _('We could not read "%(seen)s" as a number. Type digits, as in -1.25 or 3/8.', seen=quoted(word))
    )


def _arithmetic() -> Unreadable:
    return Unreadable(
        _("This looks like a calculation. Work it out and type the result, with commas between entries.")
    )


def _unmatched() -> Unreadable:
    return Unreadable(_("The brackets do not match. Close each one that you open, or leave them all out."))
