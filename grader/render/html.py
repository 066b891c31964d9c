"""Questions and worked solutions as HTML with MathML. `content.css` styles what is written here."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from html import escape
from itertools import pairwise
from typing import Any

from markupsafe import Markup

from grader import figures
from grader.engine.content import (
    Block,
    Code,
    Figure,
    Formulas,
    Grid,
    Items,
    Line,
    Network,
    Plot,
    Quote,
    Table,
    Values,
    WorkedStep,
)
from grader.engine.markdown import Markdown
from grader.engine.numerals import typeset
from grader.language import Span, Text
from grader.render import mathml, notation, svg

# Writes a picture's markup. An exporter supplies its own, to attach the picture as a file.
Picture = Callable[[Network | Plot | Figure, str], str]

# About as many characters as fit across a phone. What is wider may scroll, so a keyboard must reach it.
_PHONE_COLUMNS = 26
_FOCUSABLE = ' tabindex="0"'

# How much must stand before a sign for a formula to be cut there. A lone symbol keeps its "=".
_LETTERS_BEFORE = {"+": 1, "−": 1, "=": 6, "≈": 6, "·": 12, "⋅": 12, "×": 12, "⊙": 12}
# A stop, or a Bengali ending, that is written close up to a formula.
_CLOSE_UP = re.compile(r"\S{1,8}(?!\S)")
# The spaces at which a line of arithmetic may break.
_JOINTS = re.compile(" (?:(?=[+−×/] )|(?<=, ))")


def inline(text: Text | str, language: str, picture: Picture | None = None) -> Markup:
    """Markdown that is more than one paragraph, such as a choice that is code, keeps its blocks."""
    if isinstance(text, Markdown) and not text.is_line(language):
        return blocks([text], language, picture)
    return Markup(_inline(text, language))


def blocks(blocks: Iterable[Block], language: str, picture: Picture | None = None) -> Markup:
    return Markup(_blocks(blocks, language, picture or _picture))


def solution(steps: Iterable[WorkedStep], language: str, picture: Picture | None = None) -> Markup:
    items = []
    for step in steps:
        items.append(
            "<li>"
            + (f'<p class="worked-label">{_inline(step.label, language)}</p>' if step.needs_label else "")
            + (_formulas(step.formula) if step.formula else "")
            + _lines(step.lines)
            + _blocks(step.closing, language, picture or _picture)
            + "</li>"
        )
    return Markup(f'<ol class="worked">{"".join(items)}</ol>')


def _inline(text: Text | str, language: str) -> str:
    return escape(text) if isinstance(text, str) else _sentence(*text.spans(language))


@lru_cache(maxsize=4096)
def _sentence(*spans: Span) -> str:
    pieces: list[str] = []
    for span in spans:
        # A browser would break the line after a formula, even before a full stop.
        follows = span.style == "plain" and pieces and pieces[-1].endswith("</math>")
        if follows and (joined := _CLOSE_UP.match(span.text)):
            before, tag, last = pieces[-1].rpartition("<math")
            pieces[-1] = f'{before}<span class="nowrap">{tag}{last}{escape(joined[0])}</span>'
            span = span._replace(text=span.text[joined.end() :])
        pieces.append(_span(span))
    return "".join(pieces)


def _span(span: Span) -> str:
    if span.style == "math":
        return _math(span.text, "")
    markup = escape(span.text)
    if span.style == "code":
        whole = " " in span.text and len(span.text) <= _PHONE_COLUMNS - 4
        markup = f'<code class="nowrap">{markup}</code>' if whole else f"<code>{markup}</code>"
    if span.bold:
        markup = f"<strong>{markup}</strong>"
    if span.italic:
        markup = f"<em>{markup}</em>"
    if span.link:
        # In a new tab, so that an exam stays open.
        markup = f'<a href="{escape(span.link)}" target="_blank" rel="noopener noreferrer">{markup}</a>'
    return markup


def _picture(block: Network | Plot | Figure, language: str) -> str:
    if not isinstance(block, Figure):
        return svg.picture(block, language)
    if not figures.is_name(block.name):
        return escape(block.alt)
    return f'<img src="/figures/{block.name}" alt="{escape(block.alt)}">'


def _blocks(blocks: Iterable[Block], language: str, picture: Picture) -> str:
    return "".join([_block(block, language, picture) for block in blocks])


def _block(block: Block, language: str, picture: Picture) -> str:
    match block:
        case Values():
            caption = (
                f'<p class="values-caption">{_inline(block.caption, language)}</p>' if block.caption else ""
            )
            values = "".join(
                [_value(symbol, value, block.decimals) for symbol, value in block.values.items()]
            )
            return f'<div class="values">{caption}<div class="formulas">{values}</div></div>'
        case Markdown():
            return _blocks(block.blocks(language), language, picture)
        case Text():
            return f"<p>{_inline(block, language)}</p>"
        case Formulas():
            return _formulas(*block.sources)
        case Items():
            items = "".join([f"<li>{_blocks(item, language, picture)}</li>" for item in block.items])
            if block.start is None:
                return f'<ul class="items">{items}</ul>'
            return f'<ol class="items" start="{block.start}">{items}</ol>'
        case Quote():
            return f'<blockquote class="quoted">{_blocks(block.blocks, language, picture)}</blockquote>'
        case Grid():
            return _grid(block, language)
        case Table():
            return _table(block, language)
        case Code():
            return _code(block)
    return f'<div class="figure">{picture(block, language)}</div>'


@lru_cache(maxsize=4096)
def _tex(source: str) -> str:
    return mathml.markup(mathml.tree(source))


@lru_cache(maxsize=4096)
def _math(source: str, attributes: str) -> str:
    """A long formula is cut before its outermost signs, since a browser never breaks a line in MathML."""
    node = mathml.tree(source)
    if node.tag != "mrow" or node.attributes or len(notation.formula(source)) <= _PHONE_COLUMNS:
        return f"<math{attributes}>{_tex(source)}</math>"
    pieces, depth, letters = [""], 0, 0
    for child in node.children:
        if not depth and letters >= _LETTERS_BEFORE.get(child.text, math.inf) and not child.attributes:
            pieces.append("")
            letters = 0
            child = child._replace(attributes=(("form", "infix"),))
        first = child.children[0] if child.tag in mathml.SCRIPTS else child
        depth += (first.text in ("(", "[", "{")) - (first.text in (")", "]", "}"))
        pieces[-1] += mathml.markup(child)
        letters += sum(len(each.text) for each in child.walk())
    return "<wbr>".join(f"<math{attributes}>{piece}</math>" for piece in pieces)


@lru_cache(maxsize=1024)
def _formulas(*sources: str) -> str:
    display = ' displaystyle="true"'
    formulas = "".join([f"<div{_FOCUSABLE * ('&' in each)}>{_math(each, display)}</div>" for each in sources])
    return f'<div class="formulas">{formulas}</div>'


def _value(symbol: str, value: Any, decimals: int | None) -> str:
    rows = notation.digit_rows(value, decimals)
    name = f"{_tex(symbol)}<mo>=</mo>" if symbol else ""
    if not notation.is_array(value):
        return f"<div><math>{name}<mn>{escape(typeset(rows[0][0]))}</mn></math></div>"
    # One escape for the whole matrix is several times quicker than one for each entry.
    entries = escape(typeset("\n".join(map("\t".join, rows))), quote=False)
    cells = entries.replace("\t", "</mn></mtd><mtd><mn>").replace("\n", "</mn></mtd></mtr><mtr><mtd><mn>")
    wide = sum([max(map(len, column)) + 2 for column in zip(*rows, strict=True)]) + 6 > _PHONE_COLUMNS
    return (
        f'<div{_FOCUSABLE * wide}><math>{name}<mrow class="fenced square"><mo>[</mo>'
        f'<mtable columnalign="right"><mtr><mtd><mn>{cells}</mn></mtd></mtr></mtable>'
        "<mo>]</mo></mrow></math></div>"
    )


def _lines(lines: Sequence[Line]) -> str:
    items = []
    for symbol, arithmetic, result in lines:
        name = f'<span class="working-symbol">{_math(symbol, "")} =</span> ' if symbol else ""
        terms = escape(_breakable(arithmetic), quote=False)
        if "^" in terms:
            terms = notation.POWER.sub(r"<sup>\1</sup>", terms)
        items.append(f"<li>{name}<span>{terms} =\xa0<b>{escape(result, quote=False)}</b></span></li>")
    return f'<ul class="working">{"".join(items)}</ul>' if items else ""


def _breakable(arithmetic: str) -> str:
    """It breaks at its outermost signs, sums before products. Only a piece that is too long breaks inside."""
    if len(arithmetic) <= _PHONE_COLUMNS or len(pieces := _JOINTS.split(arithmetic)) == 1:
        return arithmetic.replace(" ", "\xa0")
    depth, ranks = 0, []
    for before, after in pairwise(pieces):
        depth += before.count("(") - before.count(")")
        ranks.append(2 * depth + (after[0] not in "+−"))
    outermost, terms = min(ranks), pieces[:1]
    for rank, piece in zip(ranks, pieces[1:], strict=True):
        terms.append(piece if rank == outermost else f"{terms.pop()} {piece}")
    return " ".join(map(_breakable, terms))


def _table(table: Table, language: str) -> str:
    classes = [' class="number"' * flag for flag in table.numeric]
    header = "".join(
        f'<th scope="col"{class_}>{_heading(cell, language)}</th>' if cell else "<td></td>"
        for cell, class_ in zip(table.header, classes, strict=False)
    )
    body = "".join(
        "<tr>"
        + "".join(
            f"<td{class_}>{_cell(cell, language)}</td>" for cell, class_ in zip(row, classes, strict=True)
        )
        + "</tr>"
        for row in table.rows
    )
    head = f"<thead><tr>{header}</tr></thead>" if header else ""
    return f'<div class="given-table"{_FOCUSABLE}><table>{head}<tbody>{body}</tbody></table></div>'


def _grid(grid: Grid, language: str) -> str:
    name = [_math(grid.symbol, "") if grid.symbol else "", _inline(grid.caption or "", language)]
    caption = f"<figcaption>{': '.join(filter(None, name))}</figcaption>" if any(name) else ""
    rows = []
    for r, (row, shades) in enumerate(zip(grid.rows, grid.shades, strict=True)):
        cells = [
            f'<td class="{"window" if grid.in_window(r, c) else f"shade-{shade}"}">'
            f"{typeset(notation.digits(value, grid.decimals))}</td>"
            for c, (value, shade) in enumerate(zip(row, shades, strict=True))
        ]
        rows.append(f"<tr>{''.join(cells)}</tr>")
    return f'<figure class="cells"{_FOCUSABLE}>{caption}<table>{"".join(rows)}</table></figure>'


def _heading(cell: Text | str, language: str) -> str:
    """A screen reader names a column by its text, which MathML alone does not give it."""
    if isinstance(cell, str) or any(span.style != "math" for span in cell.spans(language)):
        return _inline(cell, language)
    pieces = []
    for run in notation.runs(cell, language):
        piece = f"<i>{escape(run.text)}</i>" if run.italic else escape(run.text)
        script = "sup" if run.level > 0 else "sub"
        pieces.append(f"<{script}>{piece}</{script}>" if run.level else piece)
    return f'<span class="symbol">{"".join(pieces)}</span>'


def _cell(cell: Text | str | float, language: str) -> str:
    return _inline(cell, language) if isinstance(cell, Text | str) else typeset(notation.digits(cell))


def _code(code: Code) -> str:
    lines = code.lines
    source = [escape(line) for line in lines]
    if code.numbered:
        # Written out, not counted by CSS, so that they are read aloud and survive an export.
        source = [f'<span class="line-number">{n:>2}  </span>{line}' for n, line in enumerate(source, 1)]
    listing = "\n".join(source)
    return f'<pre class="listing"><code lang="en">{listing}</code></pre>'
