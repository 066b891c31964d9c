"""Content as JSON for the Typst programs in this folder. Words reach Typst as data, never as markup."""

from __future__ import annotations

import base64
import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import groupby
from pathlib import Path
from typing import Any

from grader import figures
from grader.engine.content import (
    Block,
    Code,
    Figure,
    Formulas,
    Grid,
    Items,
    Network,
    Plot,
    Quote,
    Table,
    Values,
    WorkedStep,
)
from grader.engine.markdown import Markdown
from grader.engine.numerals import typeset
from grader.errors import Refusal
from grader.language import Span, Text
from grader.render import mathml, notation, pictures

# Past these, a matrix shrunk to fit a page could not be read.
MAX_PRINTED_ROWS = 64
MAX_PRINTED_COLUMNS = 24
# A formula with more letters than this is measured, in case it must shrink to fit.
LONG_FORMULA = 70
# A paragraph with more letters than this may be split between pages.
LONG_PARAGRAPH = 500

_TIGHT_STOP = re.compile(r"(?:^|(?<=[0-9]))।")
_UNBROKEN = re.compile(r"[!-~]{30}(?=[!-~]{5})")

Json = dict[str, Any]
# Plain words, the place of a formula among the document's, words with a style, or {"blocks": blocks}.
Words = list[str | int | Json]


class Content:
    """Gathers one document's formulas and pictures, so that Typst builds each of them once."""

    def __init__(self, language: str, images: Mapping[str, bytes] | None = None) -> None:
        self.language = language
        self._images = images or {}
        # The files that the blocks made so far refer to.
        self.files: dict[str, bytes] = {}
        self._formulas: dict[str, int] = {}
        self._places: dict[str, int] = {}
        self._pictures: list[Json] = []

    def shared(self) -> Json:
        """What the blocks made so far refer to."""
        return {
            "language": self.language,
            "formulas": [_formula(source) for source in self._formulas],
            "pictures": self._pictures,
            "files": self.files,
            "paints": {role: paint._asdict() for role, paint in pictures.PAINTS.items()},
        }

    def formula(self, source: str) -> int:
        return self._formulas.setdefault(source, len(self._formulas))

    def phrase(self, text: Text) -> Words:
        """A choice, which may be more than a line."""
        if isinstance(text, Markdown) and not text.is_line(self.language):
            return [{"blocks": self.blocks([text])}]
        return self.words(text)

    def words(self, text: Text | str) -> Words:
        if isinstance(text, str):
            return [spaced(text)]
        return [self._span(span) for span in text.spans(self.language)]

    def _span(self, span: Span) -> str | int | Json:
        if span.style == "math":
            return self.formula(span.text)
        if span.style == "code":
            return {"code": span.text}
        # Nobody can click on paper.
        words = spaced(span.text + f" ({span.link})" * (span.link not in ("", span.text)))
        return (
            {"words": words, "bold": span.bold, "italic": span.italic} if span.bold or span.italic else words
        )

    def blocks(self, blocks: Iterable[Block]) -> list[Json]:
        found: list[Json] = []
        for content in blocks:
            if isinstance(content, Markdown):
                found += map(self._block, content.blocks(self.language))
                continue
            block = self._block(content)
            kinds = (found[-1]["kind"] if found else None, block["kind"])
            # Numbers or formulas that follow each other share a line where there is room.
            if kinds in (("values", "values"), ("formulas", "formulas"), ("grids", "grids")):
                found[-1]["items"] += block["items"]
            elif kinds == ("picture", "table") and "table" not in found[-1]:
                found[-1]["table"] = block
            else:
                found.append(block)
        return found

    def solution(self, steps: Iterable[WorkedStep]) -> list[Json]:
        return [
            {
                "label": self.words(step.label) if step.needs_label or not step.formula else [],
                "formula": self.formula(step.formula) if step.formula else None,
                "lines": [
                    [self.formula(symbol) if symbol else None, _raised(arithmetic), result]
                    for symbol, arithmetic, result in step.lines
                ],
                "after": self.blocks(step.closing),
            }
            for step in steps
        ]

    def _block(self, block: Block) -> Json:
        match block:
            case Text():
                words = self.words(block)
                return {"kind": "text", "words": words, "long": len(str(words)) > LONG_PARAGRAPH}
            case Items():
                return {"kind": "items", "items": [*map(self.blocks, block.items)], "start": block.start}
            case Quote():
                return {"kind": "quote", "blocks": self.blocks(block.blocks)}
            case Figure():
                name, content = f"{block.name}.svg", figures.find(block.name, self._images)
                if name not in self.files:
                    self.files[name] = _inside_svg(block.name, content)
                return {"kind": "figure", "name": name, "size": figures.size(content)}
            case Grid():
                return {"kind": "grids", "items": [self._grid(block)]}
            case Formulas():
                return {"kind": "formulas", "items": [self.formula(source) for source in block.sources]}
            case Values():
                return {"kind": "values", "items": [self._group(block)]}
            case Table():
                return self._table(block)
            case Code():
                return {"kind": "code", "source": block.source.rstrip("\n"), "numbered": block.numbered}
        return {"kind": "picture", "place": self._picture(block)}

    def _group(self, block: Values) -> Json:
        values = []
        for symbol, value in block.values.items():
            rows = printed(value, block.decimals)
            # A guess at the width, which spares Typst the cost of measuring most matrices.
            ems = 4.3 + sum(0.5 * max(map(len, column)) + 0.8 for column in zip(*rows, strict=True))
            name = self.formula(symbol) if symbol else None
            values.append({"symbol": name, "rows": rows, "array": notation.is_array(value), "ems": ems})
        return {"caption": block.caption and self.words(block.caption), "values": values}

    def _grid(self, grid: Grid) -> Json:
        name: Words = [self.formula(grid.symbol)] if grid.symbol else []
        if grid.caption:
            name += [": "] * len(name) + self.words(grid.caption)
        rows = printed(grid.rows, grid.decimals)
        return {"caption": name, "rows": rows, "shades": grid.shades, "window": grid.window or (0, 0)}

    def _table(self, table: Table) -> Json:
        def cell(value: Text | str | float) -> Words:
            return self.words(value if isinstance(value, Text | str) else typeset(notation.digits(value)))

        return {
            "kind": "table",
            "header": [cell(value) for value in table.header],
            "cells": [cell(value) for row in table.rows for value in row],
            "numeric": table.numeric,
        }

    def _picture(self, block: Network | Plot) -> int:
        name = repr(block)
        if name not in self._places:
            self._places[name] = len(self._pictures)
            width, height, shapes, _description = pictures.drawing(block, self.language)
            alike = groupby(shapes, lambda shape: (type(shape).__name__, shape.role))
            layers = [[kind, role, [*group]] for (kind, role), group in alike]
            self._pictures.append({"width": width, "height": height, "layers": layers})
        return self._places[name]


def _raised(arithmetic: str) -> Words:
    return [{"power": piece} if n % 2 else piece for n, piece in enumerate(notation.POWER.split(arithmetic))]


@lru_cache(maxsize=1024)
def spaced(words: str) -> str:
    # Close up to a digit or a formula, Bengali's full stop would be read as the digit 1.
    words = _TIGHT_STOP.sub("\u202f।", words)
    # A word such as a long address would otherwise run off the page.
    return _UNBROKEN.sub("\\g<0>\u200b", words)


def printed(value: Any, decimals: int | None) -> list[list[str]]:
    rows = notation.digit_rows(value, decimals)
    check_size(len(rows), len(rows[0]))
    return [[typeset(entry) for entry in row] for row in rows]


def check_size(rows: int, columns: int) -> None:
    if rows > MAX_PRINTED_ROWS or columns > MAX_PRINTED_COLUMNS:
        raise Refusal(
            f"A {rows} × {columns} matrix does not fit on a page, "
            f"which holds up to {MAX_PRINTED_ROWS} rows and {MAX_PRINTED_COLUMNS} columns."
        )


@lru_cache(maxsize=4096)
def _formula(source: str) -> Json:
    tree = mathml.tree(source)
    tags, long = {node.tag for node in tree.walk()}, len(notation.formula(source)) > LONG_FORMULA
    return {"tree": _node(tree), "tall": "mtable" in tags, "fraction": "mfrac" in tags, "long": long}


def _node(node: mathml.Node) -> Json:
    attributes = dict(node.attributes)
    # Typst places an accent itself, by the maths font's own measures.
    letter, *accents = [*unicodedata.normalize("NFD", node.text)] or [""]
    accented = node.tag == "mi" and len(accents) == 1 and unicodedata.combining(accents[0])
    width = attributes.get("width", "")
    return {
        "tag": node.tag,
        "text": letter if accented else node.text,
        "accent": accents[0] if accented else None,
        "italic": node.is_italic,
        "class": attributes.get("class", ""),
        "ems": float("0" + width[:-2]),
        "barred": attributes.get("linethickness") != "0",
        "children": [_node(child) for child in node.children],
    }


def _inside_svg(name: str, content: bytes) -> bytes:
    """Typst takes a file from memory only if it is text."""
    size = 'width="{}" height="{}"'.format(*figures.size(content))
    address = f"data:{figures.MEDIA_TYPES[Path(name).suffix]};base64,{base64.b64encode(content).decode()}"
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size}><image {size} href="{address}"/></svg>'.encode()
