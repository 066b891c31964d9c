"""Counts and shapes: whole numbers, in which a comma groups digits and is no decimal mark."""

from __future__ import annotations

import re

from grader.engine.parsing import layout, printouts, spelling
from grader.engine.parsing.entries import Shape, quoted, too_large, too_long
from grader.errors import Unreadable
from grader.language import _

# Every whole number up to here is exact as a float, and so in JSON.
MAX_COUNT = 10**15
MAX_RANK = 32

# Only words that leave the number as it is. "Bits", "k" and "million" would change it.
_UNIT = (
    r"(?:total|in|all|trainable|learnable|hidden|input|output|param(?:eter)?|weight|bias(?:es)?|neuron|node|unit"
    r"|layer|byte|value|number|connection|edge|entry|entries|class(?:es)?|example|point)s?(?![a-z])"
    r"|টি|টা|নম্বর|ক্লাস|মোট|ট্রেইনেবল|হিডেন|ইনপুট|আউটপুট|প্যারামিটার|নিউরন|বাইট|ও(?:য\u09bc|\u09df)েট"
    r"|বা(?:য\u09bc|\u09df)াস|লে(?:য\u09bc|\u09df)ার"
)
_BEFORE = (
    r"total|class|label|digit|neuron|unit|layer|line|step|number|no\.|মোট|ক্লাস|নিউরন|লাইন|লে(?:য\u09bc|\u09df)ার"
)
_WITH_UNITS = rf"(?i)(?:(?:{_BEFORE}) ?){{0,2}}#?(.*?[\d)\]])(?: ?(?:{_UNIT})){{0,4}}[.,;]?"
_MULTIPLIER = re.compile(
    r"(?<![a-z])(?:[kmgt]i?b|thousand|[mb]illion|lakh|lac|crore|(?:kilo|mega|giga)byte|bit)s?(?![a-z])"
    r"|\d ?[kmgb](?![a-z])|হাজার|লাখ|লক্ষ|কোটি|মিলি",
    re.IGNORECASE,
)
# 13,002 and 13 002, the Indian 1,01,770, and 1.000.000, where a second point rules out a decimal.
_GROUPED = re.compile(
    r"([1-9]\d{0,2}(?:([, '_])\d{3})(?:\2\d{3})*+|[1-9]\d?(?:,\d\d(?=,))++,\d{3})(?:\.0++)?"
    r"|([1-9]\d{0,2}(?:\.\d{3}){2,}+)"
)
_BY = re.compile(r" ?(?:[x*]|by|বাই) ?", re.IGNORECASE)
_REALS = re.compile(r"\A(?:\w{1,4} ?(?:∈|\\in) ?)?[Rℝ]\^")
_ROWS_AND_COLUMNS = re.compile(r"(\d+) ?rows?(?:,|,? and|,? by| [x*])?\s+(\d+) ?col(?:umn)?s?", re.IGNORECASE)
_PLAIN_COUNT = re.compile(r"0|[1-9][0-9]{0,14}").fullmatch
_MAX_LENGTH = 300


def count(text: str) -> int:
    if _PLAIN_COUNT(text):
        return int(text)
    text = _short(text)
    if _MULTIPLIER.search(text):
        raise _not_exact()
    text = spelling.unlabelled(text)
    if found := re.fullmatch(_WITH_UNITS, text):
        text = found[1]
    return _whole(text)


def shape(text: str) -> Shape:
    seen = spelling.unlabelled(_short(text))
    text = _REALS.sub("", printouts.without_headings(seen)).rstrip("; ").removesuffix(".")
    text = re.sub(r" (?:matrix|vector|array|ম্যাট্রিক্স|ভেক্টর)\Z", "", text)
    if found := _ROWS_AND_COLUMNS.fullmatch(text):
        return _whole(found[1]), _whole(found[2])
    bracketed = False
    while text[:1] + text[-1:] in ("()", "[]", "{}"):
        text, bracketed = text[1:-1].strip(), True
    if bracketed and not text:
        return ()
    sides = _BY.split(text)
    if len(sides) == 1:
        # In "(1,200, 784)" the first comma may group digits.
        if re.search(r"\d,0\d", text) or (re.search(r"\d,\d{3}(?!\d)", text) and re.search(r"\s\d", text)):
            raise _not_a_shape(seen)
        sides = re.split(r"\s*+[,;]\s*+|\s++", text.removesuffix(","))
    if len(sides) > MAX_RANK or not all(re.fullmatch(r"\d[\d,]*+(?:\.0)?", side) for side in sides):
        raise _not_a_shape(seen)
    return tuple(map(_whole, sides))


def shape_of(sides: list[str]) -> Shape:
    """From a box for each axis."""
    lengths = tuple(map(count, sides))
    if min(lengths, default=0) < 0:
        raise _not_a_shape(" x ".join(map(str, lengths)))
    return lengths


def _short(text: str) -> str:
    text = spelling.bare(text)
    if len(text) > _MAX_LENGTH:
        raise too_long()
    return text


def _whole(text: str) -> int:
    if re.match(r"- ?[1-9]", text):
        return -_whole(text[1:].strip())
    if grouped := _GROUPED.fullmatch(text):
        text = re.sub(r"\D", "", grouped[1] or grouped[3])
    elif re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", text):
        raise Unreadable(
            _(
                'The point in "%(seen)s" could be read in two ways. Type a whole number in digits alone.',
                seen=text,
            )
        )
    reading = layout.read(text, ())
    value = reading.values[0]
    # "1,00" is more likely a slip for 1,000 than a way to write 1.
    if value < 0 or not value.is_integer() or reading.places[0] is None or re.search(r",\d\d", text):
        raise Unreadable(_('"%(seen)s" is not a count. Type a whole number, such as 120.', seen=quoted(text)))
    if value > MAX_COUNT:
        raise too_large()
    # 2.7e5 stands for any number near 270,000, whereas 1.3002e4 gives every digit.
    if (power := re.fullmatch(r"([\d.,]++) ?(?:[eE]|[*xX]).*", text)) and len(
        re.sub(r"\D", "", power[1]).lstrip("0")
    ) < len(f"{value:.0f}"):
        raise _not_exact()
    return int(value)


def _not_exact() -> Unreadable:
    return Unreadable(
        _("The exact number is needed. Type all its digits, with no rounding, multiplier or other unit.")
    )


def _not_a_shape(text: str) -> Unreadable:
    return Unreadable(
        _(
            'We could not read "%(seen)s" as a shape. Type whole numbers, as in (7, 9) or (7,).',
            seen=quoted(text),
        )
    )
