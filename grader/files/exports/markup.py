"""Our HTML as an LMS needs it: styled without our style sheet, with pictures as files, inside XML."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from html import escape
from typing import NamedTuple

from grader import figures
from grader.engine import Block, Network, Part, Plot, Variant, WorkedStep
from grader.engine.content import Figure
from grader.engine.markdown import Markdown
from grader.files import wording
from grader.files.papers import letter
from grader.language import Text, _, verbatim
from grader.render import html, svg
from grader.render.descriptions import description

DECLARATION = b'<?xml version="1.0" encoding="UTF-8"?>\n'
ROW = "display:flex;flex-wrap:wrap;align-items:center;gap:.75em 2em;margin:.75em 0"

_STYLES = {
    "formulas": ROW,
    "values-caption": "margin:.75em 0 0;font-weight:bold",
    "working": "list-style:none;padding:0;line-height:1.9",
    "given-table": "margin:.75em 0",
    "number": "text-align:right",
    "bold": "font-weight:bold",
    "cells": "display:inline-block;margin:.5em 1.5em .5em 0;vertical-align:top",
    "window": "border:2px solid;text-align:center",
    **{
        f"shade-{n}": f"border:1px solid #999;text-align:center;background:#{'fedcb'[n] * 3}"
        for n in range(5)
    },
}
_CLASSES = re.compile(f' class="({"|".join(_STYLES)})"')
# In an instructor's own words, these could start TeX for MathJax, or start or escape a cloze blank.
_MARKERS = {"$$": "$\u2060$", "\\(": "\\\u2060(", "\\[": "\\\u2060[", "\\": "&#92;", "{": "&#123;"}
# XML has no way to write these, nor U+FFFE and U+FFFF.
_CONTROLS = bytes(set(range(32)) - set(b"\t\n\r"))


class Picture(NamedTuple):
    name: str
    content: bytes
    description: str


class Page:
    """Writes content in one language, and keeps the pictures that it has referred to."""

    def __init__(self, language: str, folder: str, images: Mapping[str, bytes]) -> None:
        self.language = language
        self.pictures: dict[str, Picture] = {}
        self._folder, self._images = folder, images
        self._drawn: dict[str, Picture] = {}
        # Variants that share their steps share these very labels.
        self._label = lru_cache(maxsize=1024)(self._labelled)

    def inline(self, text: Text | str) -> str:
        return _portable(html.inline(text, self.language, self._image))

    def blocks(self, blocks: Sequence[Block]) -> str:
        return _portable(html.blocks(blocks, self.language, self._image))

    def solution(self, steps: Sequence[WorkedStep]) -> str:
        return _portable(html.solution(steps, self.language, self._image))

    def statement(self, variant: Variant, partial: bool) -> str:
        advice = [_("Here you need answer only what is asked below.")] if partial else []
        if rounding := variant.rounding_advice:
            advice.append(rounding)
        return self.blocks([*variant.question(), *advice])

    def label(self, part: Part) -> str:
        return self._label(part.label, part.kind)

    def _labelled(self, label: Text, kind: str) -> str:
        return self.inline(label) + " =" * wording.takes_equals(label, kind)

    def options(self, part: Part) -> tuple[str, Mapping[str, Text]]:
        """An LMS's own options hold one line. Longer ones are listed above it, and chosen by letter."""
        if all(
            not isinstance(text, Markdown) or text.is_line(self.language) for text in part.options.values()
        ):
            return "", part.options
        items = "".join(f"<li>{self.inline(text)}</li>" for text in part.options.values())
        letters = {id_: verbatim(letter(place).upper()) for place, id_ in enumerate(part.options)}
        return f'<ol style="list-style-type:upper-alpha">{items}</ol>', letters

    def _image(self, block: Network | Plot | Figure, language: str) -> str:
        key = repr(block)
        if isinstance(block, Figure):
            self._drawn[key] = Picture(block.name, figures.find(block.name, self._images), escape(block.alt))
        elif key not in self._drawn:
            drawn = svg.picture(block, language).encode()
            name = f"{hashlib.blake2b(drawn, digest_size=8).hexdigest()}.svg"
            self._drawn[key] = Picture(name, drawn, escape(" ".join(description(block, language))))
        picture = self._drawn[key]
        self.pictures[picture.name] = picture
        return f'<img src="{self._folder}/{picture.name}" alt="{picture.description}" style="max-width:100%">'


def encoded(xml: str) -> bytes:
    for unwritable in "\ufffe\uffff":
        if unwritable in xml:
            xml = xml.replace(unwritable, "")
    return xml.encode(errors="replace").translate(None, _CONTROLS)


def digits(value: float, decimals: int) -> str:
    """With no exponent, no zeros at the end and no sign on zero."""
    text = f"{value:z.{decimals}f}"
    return text.rstrip("0").rstrip(".")


def _portable(markup: str) -> str:
    styled = _CLASSES.sub(lambda found: f' style="{_STYLES[found[1]]}"', str(markup))
    for marker, inert in _MARKERS.items():
        if marker[0] in styled:
            styled = styled.replace(marker, inert)
    return styled.replace("<table>", '<table cellpadding="6">')
