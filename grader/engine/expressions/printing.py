"""An expression as TeX, as NumPy, or as arithmetic on one line with a variant's numbers.

In an operation's spelling, `#0` is its first operand. A letter after it says how tightly that operand must
hold together to go without brackets: `s` as a sum, `p` as a product, `f` as a factor, `a` as an atom.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from typing import Any, Literal

import numpy as np

from grader.engine.expressions.expression import Constant, Expression, Given, Named
from grader.engine.numerals import plain

Style = Literal["tex", "code", "text"]
SUM, PRODUCT, FACTOR, ATOM = range(1, 5)

# Patterns of signs that are remembered for one entry.
MAX_SENTENCES = 128

_TO_FORMAT = str.maketrans({"{": "{{", "}": "}}", "\0": "{", "\1": "}"})
_NEEDS = {"": 0, "s": SUM, "p": PRODUCT, "f": FACTOR, "a": ATOM}
_GREEK = re.compile(
    "alpha|beta|gamma|delta|epsilon|zeta|eta|theta|kappa|lambda|mu|nu|xi|pi|rho|sigma|tau|phi|chi|psi|omega"
    "|Gamma|Delta|Theta|Lambda|Pi|Sigma|Phi|Psi|Omega"
)
_ACCENTS = ("hat", "bar", "tilde")
_OPPOSITES = {
    "greater": r"\le",
    "greater_equal": "<",
    "less": r"\ge",
    "less_equal": ">",
    "equal": r"\ne",
    "not_equal": "=",
}


def as_tex(expression: Expression) -> str:
    return _printed(expression, "tex", None)[0]


def as_code(expression: Expression) -> str:
    return _printed(expression, "code", None)[0]


def as_arithmetic(entry: Expression, value: Callable[[Expression], Any]) -> str:
    """One of `entries`, with the number that `value` gives for each input."""
    if "numbers" not in entry.notes:
        numbers = list({number.id: number for number in _numbers(entry)}.values())
        places = [(n.operands[0], n.options["at"]) if "at" in n.options else (n, ()) for n in numbers]
        unsigned = _sentence(entry, numbers, (False,) * len(numbers))
        entry.notes["numbers"] = numbers, places, _sentences_like(unsigned)
    numbers, places, sentences = entry.notes["numbers"]
    values = [value(array).item(at) for array, at in places]
    # Only the signs decide where brackets go, so the rest is spelt once for all variants.
    signs = tuple([each < 0 for each in values])
    sentence: str | None = sentences.get(signs)
    if sentence is None:
        sentence = _sentence(entry, numbers, signs)
        if len(sentences) < MAX_SENTENCES:
            sentences[signs] = sentence
    return sentence.format(*map(plain, map(abs, values))).replace("inf", "∞")


def _sentence(entry: Expression, numbers: list[Expression], signs: tuple[bool, ...]) -> str:
    slots = {number.id: "−" * signs[n] + f"\0{n}\1" for n, number in enumerate(numbers)}
    return _printed(entry, "text", slots)[0].translate(_TO_FORMAT)


@lru_cache(maxsize=256)
def _sentences_like(unsigned: str) -> dict[tuple[bool, ...], str]:
    """By their signs. Entries that read alike, such as the sums of one layer, share them."""
    return {}


def _numbers(node: Expression) -> Iterator[Expression]:
    """The parts of an entry that are printed as one number."""
    if isinstance(node, Constant | Named) or node.operation.form == "moves":
        yield node
    else:
        for operand in node.operands:
            yield from _numbers(operand)


def is_short(expression: Expression, most: int = 120) -> bool:
    """Whether it prints at most so many nodes. One that is used twice is printed twice."""
    counts: dict[int, int] = {}
    for node in expression.nodes:
        below = () if isinstance(node, Named) else node.operands
        counts[node.id] = 1 + sum(counts[operand.id] for operand in below)
    return expression.known_shape is not None and counts[expression.id] <= most


def tex_of(node: Given | Named) -> str:
    return node.tex or symbol_for(node.name)


@lru_cache(maxsize=1024)
def symbol_for(name: str) -> str:
    r"""`theta0` is \theta_{0}, `y_hat` is \hat{y}, and `W1_new` is W_{1,\text{new}}."""
    first, *rest = re.findall(r"[^\W\d_]+|\d+", name) or ["x"]
    if len(first) > 1 and first[0] == "d" and (len(first) == 2 or _GREEK.fullmatch(first[1:])):
        return r"\mathrm{d}" + symbol_for(name.lstrip("_")[1:])
    symbol = _word(first)
    for accent in _ACCENTS:
        if accent in rest:
            symbol = rf"\{accent}{{{symbol}}}"
    below = [_word(word) for word in rest if word not in _ACCENTS]
    if symbol.startswith(r"\text") and below:
        return rf"\text{{{' '.join([first, *rest])}}}"
    return f"{symbol}_{{{','.join(below)}}}" if below else symbol


def _word(word: str) -> str:
    if _GREEK.fullmatch(word):
        return "\\" + word
    return word if len(word) == 1 or word.isdigit() else rf"\text{{{word}}}"


def literal(value: Any, whole: bool = False) -> str:
    """A number or an array in NumPy."""
    array = np.asarray(value)
    digits = repr((array.astype(int) if whole else array + 0.0).tolist()).replace("inf", "np.inf")
    return f"np.array({digits})" if array.ndim else digits


def _printed(node: Expression, style: Style, numbers: Mapping[int, str] | None) -> tuple[str, int]:
    """The spelling, and how tightly it holds together. `numbers` stand in for nodes, by id."""
    if numbers and node.id in numbers:
        return numbers[node.id], ATOM
    if isinstance(node, Given | Named):
        if style == "code":
            return node.name, ATOM
        symbol = tex_of(node)
        return symbol, FACTOR if "^" in symbol or symbol.startswith(r"\frac") else ATOM
    if isinstance(node, Constant):
        return (literal(node.value, node.whole) if style == "code" else _tex_array(node.value)), ATOM

    operands = [_printed(operand, style, numbers) for operand in node.operands]
    if style == "code" and node.operation.name in ("add", "subtract", "negative", "matmul"):
        # NumPy adds True and True up to True.
        pairs = zip(node.operands, operands, strict=True)
        operands = [
            (f"1 * {spelt[0]}", PRODUCT) if _is_boolean(operand) else spelt for operand, spelt in pairs
        ]
    if numbers and node.operation.name == "negative" and operands[0][1] == ATOM and operands[0][0][0] == "−":
        return operands[0][0][1:], ATOM
    if (
        numbers
        and node.operation.name in ("maximum", "minimum")
        and node.operands[0].operation is node.operation
    ):
        return f"{operands[0][0][:-1]}, {operands[1][0]})", ATOM
    if style == "tex" and node.operation.name == "where":
        met, unmet = _conditions(node.operands[0], operands[0][0])
        operands = [(met, SUM), *operands[1:], (unmet, SUM)]
    spelling = getattr(node.operation, style) or _as_function(node, style)
    pieces, binding = _parsed(spelling(node) if callable(spelling) else spelling)
    text = ""
    for words, place, need in pieces:
        text += words
        if place is not None:
            operand, holds = operands[place]
            # −3 + 2, but 2 + (−3) and (−3) × 2.
            signed = need and operand[0] in "-−" and (text or need > (SUM if numbers else PRODUCT))
            text += _bracketed(operand) if signed or holds < need else operand
    return text, binding


def _conditions(test: Expression, spelt: str) -> tuple[str, str]:
    """In TeX, that a test holds and that it fails."""
    if not test.operation.is_test:
        return rf"{spelt} \ne 0", f"{spelt} = 0"
    # As a condition, a test needs no brackets to turn it into a number.
    met = re.sub(r"^\[(.*)\]$", r"\1", spelt)
    if opposite := _OPPOSITES.get(test.operation.name):
        return met, f" {opposite} ".join(map(as_tex, test.operands))
    return met, rf"\neg {_bracketed(met)}"


def _bracketed(spelt: str) -> str:
    return rf"\left({spelt}\right)" if r"\frac" in spelt or r"\begin" in spelt else f"({spelt})"


def _is_boolean(node: Expression) -> bool:
    keeps = node.operation.picks or node.operation.name == "multiply"
    return node.operation.is_test or (keeps and all(map(_is_boolean, node.operands)))


@lru_cache(maxsize=1024)
def _parsed(spelling: str) -> tuple[list[tuple[str, int | None, int]], int]:
    found = re.findall(r"(.*?)(?:#(\d+)([spfa]?)|$)", spelling)
    pieces = [(words, int(place) if place else None, _NEEDS[need]) for words, place, need in found]
    needs = [min(need, FACTOR) for _words, _place, need in pieces if need]
    if spelling.startswith((r"\frac", "e^")):
        return pieces, FACTOR
    if spelling[0] in "([":
        return pieces, ATOM
    # Two factors side by side are a product, however tightly each holds together.
    return pieces, min([*needs, PRODUCT if len(needs) > 1 and re.search(r"#\d+f", spelling) else ATOM])


def _as_function(node: Expression, style: Style) -> str:
    name, arguments = node.operation.name, [f"#{n}" for n in range(len(node.operands))]
    if style == "tex":
        return rf"\operatorname{{{name.replace('_', '')}}}({', '.join(arguments)})"
    if style == "code":
        name = name if node.operation.source else f"np.{name}"
        given = {option: v for option, v in node.options.items() if v is not None and v is not False}
        arguments += [f"{option}={v!r}" for option, v in given.items()]
    return f"{name}({', '.join(arguments)})"


def _tex_array(value: Any) -> str:
    if not np.ndim(value):
        return plain(float(f"{value:.10g}")).replace("inf", r"\infty")
    rows = (" & ".join(map(_tex_array, row)) for row in np.reshape(value, (len(value), -1)))
    return r"\begin{bmatrix}" + r" \\ ".join(rows) + r"\end{bmatrix}"
