"""Mathematics and numbers on one line: as Unicode text, or as runs of type for a picture's labels."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from grader.engine.numerals import fixed, plain
from grader.language import Text
from grader.render.mathml import SCRIPTS, Node, tree

# In a line of arithmetic.
POWER = re.compile(r"\^([0-9.]+)")

_LOWERED = dict(zip("0123456789+−()aehijklmnoprstuvx,", "₀₁₂₃₄₅₆₇₈₉₊₋₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ,", strict=True))
_RAISED = dict(zip("0123456789+−T", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ᵀ", strict=True))
_TIGHT = set("()[]{}⌊⌋⌈⌉⟨⟩|‖/.!∂∇∑∏′…%")
_BRACKETED = re.compile(r"\[[^][]*\]|\([^()]*\)")
_ONE_TERM = re.compile(r"[\d.]+|∂?[^\W\d]\w*(?:\^\[[^]]*\])?|.")


class Piece(NamedTuple):
    """Letters in one style. `level` is 1 in a superscript and -1 in a subscript."""

    text: str
    italic: bool = False
    level: int = 0


def inline(text: Text | str, language: str) -> str:
    """A sentence with its mathematics spelt out."""
    if isinstance(text, str):
        return text
    return "".join([formula(s.text) if s.style == "math" else s.text for s in text.spans(language)])


@lru_cache(maxsize=4096)
def formula(source: str) -> str:
    return spelt(tree(source))


def spelt(node: Node) -> str:
    return " ".join(_spelt(node).replace("\u200a", "").split())


def digit_rows(value: Any, decimals: int | None) -> list[list[str]]:
    """The printed entries of a matrix, of a vector as a column, or of a number. Matrices are stacked."""
    value = value.tolist() if hasattr(value, "tolist") else value
    rows = value if isinstance(value, (list, tuple)) else [value]
    if not (rows and isinstance(rows[0], (list, tuple))):
        return [[digits(entry, decimals)] for entry in rows]
    while isinstance(rows[0][0], list):
        rows = [row for matrix in rows for row in matrix]
    return [[digits(entry, decimals) for entry in row] for row in rows]


def is_array(value: Any) -> bool:
    return isinstance(value, (list, tuple)) or bool(getattr(value, "ndim", 0))


def digits(value: float | str, decimals: int | None = None) -> str:
    if isinstance(value, str):
        return value
    if value == -math.inf:
        return "-∞"
    return plain(value) if decimals is None else fixed(value, decimals)


def runs(text: Text | str, language: str) -> tuple[Piece, ...]:
    if isinstance(text, str):
        return (Piece(text),)
    return tuple(
        run
        for style, words, *_ in text.spans(language)
        for run in (_runs(tree(words), 0) if style == "math" else [Piece(words)])
    )


def _runs(node: Node, level: int) -> Iterator[Piece]:
    if node.tag == "mrow":
        for child in node.children:
            yield from _runs(child, level)
    elif node.tag in ("msub", "msup", "msubsup") and not level:
        yield from _runs(node.children[0], 0)
        if node.tag != "msup":
            yield from _runs(node.children[1], -1)
        if node.tag != "msub":
            yield from _runs(node.children[-1], 1)
    else:
        yield Piece(spelt(node) if level else _spelt(node), node.is_italic, level)


def _spelt(node: Node) -> str:
    parts = node.children
    match node.tag:
        case "mo" if node.text in (",", ";", ":"):
            return node.text + " "
        case "mo" if node.text not in _TIGHT and ("form", "prefix") not in node.attributes:
            return f" {node.text} "
        case "mspace":
            return " "
        case "mfrac":
            return f" {_grouped(parts[0])} / {_grouped(parts[1])} "
        case "msqrt":
            return "√" + _grouped(Node("mrow", children=parts))
        case "mroot":
            return f"{_grouped(parts[0])}^(1/{spelt(parts[1])})"
        case "mtable":
            between = " " if ("class", "aligned") in node.attributes else ", "
            return "; ".join(between.join(map(spelt, row.children)) for row in parts)
        case tag if tag in SCRIPTS:
            below = _script(parts[1], "_", _LOWERED) if tag not in ("msup", "mover") else ""
            above = _script(parts[-1], "^", _RAISED) if tag not in ("msub", "munder") else ""
            return spelt(parts[0]) + below + above
        case "mrow" if ("class", "fenced cases") in node.attributes:
            return f"{{{_spelt(parts[1])}}}"
    pieces = [_spelt(child) for child in parts]
    for n, child in enumerate(parts):
        # "1 / 2 x" would read as though x were under the bar.
        if child.tag == "mfrac" and any(
            other.tag not in ("mo", "mtext") or other.text == "(" for other in parts[n + 1 : n + 2]
        ):
            pieces[n] = f"({pieces[n].strip()}) "
        elif child.tag in SCRIPTS and n + 1 < len(parts) and parts[n + 1].tag not in ("mo", "mrow"):
            pieces[n] += " "
    return node.text + re.sub(r"(?<=[(\[]) +| +(?=[)\],])", "", "".join(pieces))


def _grouped(node: Node) -> str:
    text = spelt(node)
    single = node.tag in SCRIPTS or _ONE_TERM.fullmatch(text) or _BRACKETED.fullmatch(text)
    return text if single else f"({text})"


def _script(node: Node, sign: str, small: dict[str, str]) -> str:
    text = spelt(node).replace(" ", "")
    if all(character in small for character in text):
        return "".join(small[character] for character in text)
    return sign + (text if len(text) == 1 or _BRACKETED.fullmatch(text) else f"({text})")
