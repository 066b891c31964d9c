"""TeX as a small tree of MathML Core elements, from which every format writes its mathematics.

The tree asks nothing of a maths font, which phones lack: accents are combining characters, and
tall brackets are marked with a class so that CSS can draw them.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from html import escape, unescape
from typing import TYPE_CHECKING, NamedTuple

from grader.engine.macros import GROUP

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

_ACCENTS = {"^": "\u0302", "~": "\u0303", "¯": "\u0304", "―": "\u0304", "˙": "\u0307", "→": "\u20d7"}
_BRACKETS = {
    "[]": "square",
    "()": "round",
    "{}": "curly",
    "||": "bars",
    "‖‖": "norm",
    "⌊⌋": "floor",
    "⌈⌉": "ceiling",
}
_OPENING, _CLOSING = "([{⌊⌈⟨", ")]}⌋⌉⟩"
_FUNCTIONS = {"max", "min", "exp", "log", "ln", "tanh", "sin", "cos"}
# The converter takes these for letters.
_SIGNS = {":": ":", "~": "∼", ";": ";", "⟨": "⟨", "⟩": "⟩", "*": "∗"}
_NO_SPACE = (("lspace", "0"), ("rspace", "0"))
_THIN_SPACE = (("width", "0.17em"),)
_KEPT = {"accent", "accentunder", "columnalign", "linethickness"}
SCRIPTS = ("msub", "msup", "msubsup", "munder", "mover", "munderover")
_OPERANDS = dict.fromkeys((*SCRIPTS, "mfrac", "mroot"), 2) | {"msubsup": 3, "munderover": 3}

# Usual TeX that the converter lacks or misreads, and what it reads in its place.
_REWRITTEN = [
    (re.compile(pattern), replacement)
    for pattern, replacement in {
        r"(?<!\\)%[^\n]*\n": " ",
        rf"\\(?:label|vspace|color)\*?{GROUP}|\\(?:nonumber|notag|(?:begin|end)\{{equation\*?\}})": "",
        rf"\\textcolor{GROUP}|\\(?:ensuremath|small|large|Large|[Bb]igg?[lrm]?)(?![A-Za-z])": "",
        r"\\tag\*?\{([^{}]*)\}": r"\\qquad\\text{(\1)}",
        r"\\\\\s*\[[0-9.]+\s*[a-z]{2}\]": r"\\\\",
        r"\\(begin|end)\{(?:align|aligned|eqnarray|split)\*?\}": r"\\\1{align*}",
        r"\\(begin|end)\{align(?:ed)?at\*?\}(?:\{[0-9]\})?": r"\\\1{align*}",
        r"\\(begin|end)\{(?:gather|gathered|multline)\*?\}": r"\\\1{matrix}",
        r"\\(begin|end)\{dcases\}": r"\\\1{cases}",
        r"\\arg\s*(?:\\[,!]\s*)?\\(max|min)(?![A-Za-z])": r"\\arg\1 ",
        r"\\(?:operatorname\*?|mathop)\s*\{arg\s*(?:\\,)?\s*(max|min)\}": r"\\arg\1 ",
        r"\\operatorname\*": r"\\operatorname",
        r"\\mathrm\s*(?:\{\s*([A-Za-z])\s*\}|([A-Za-z]))": r"{\\rm \1\2}",
        r"\\([RNZE])(?![A-Za-z])": r"\\mathbb{\1}",
        r"\\(?:mathbbm|mathds)(?![A-Za-z])": r"\\mathbb",
        rf"\\norm\s*({GROUP})": r"\\left\\|\1\\right\\|",
        rf"\\abs\s*({GROUP})": r"\\left|\1\\right|",
        r"\\intercal(?![A-Za-z])": r"\\top",
        r"\\not\s*=": r"\\neq ",
        r"\\not\s*\\in(?![A-Za-z])": r"\\notin",
        r":=": r"\\coloneqq ",
        # The converter would expand these without limit. `Macros` has dealt with any that can be.
        r"\\(def|(?:re)?newcommand|(?:re)?newenvironment|DeclareMathOperator)(?![A-Za-z])": r"\\\1Unread",
    }.items()
]
_TEXT_WITH_MATHS = re.compile(rf"\\(?:text|mbox)(?=\{{[^{{}}]*\$)({GROUP})")


class Node(NamedTuple):
    """An element. A token (mi, mn, mo, mtext) has `text`; the others have `children`."""

    tag: str
    text: str = ""
    children: tuple[Node, ...] = ()
    attributes: tuple[tuple[str, str], ...] = ()

    @property
    def is_italic(self) -> bool:
        return self.tag == "mi" and ("mathvariant", "normal") not in self.attributes

    @property
    def is_function(self) -> bool:
        """Whether it is a name such as "log" or a sum, which a space must part from its argument."""
        if self.tag in SCRIPTS:
            return self.children[0].is_function
        return (self.tag == "mi" and not self.is_italic and len(self.text) > 1) or self.text in ("∑", "∏")

    def walk(self) -> Iterator[Node]:
        yield self
        for child in self.children:
            yield from child.walk()


# What \right. gives.
_NO_BRACKET = Node("mo", "", (), (("stretchy", "false"),))


@lru_cache(maxsize=4096)
def tree(source: str) -> Node:
    """TeX that cannot be read stands as typed, in an `merror`, so that the rest is still shown."""
    # Imported here so that a run with no formula never pays for it.
    from latex2mathml.converter import convert_to_element

    tex = _TEXT_WITH_MATHS.sub(lambda m: r"\text" + re.sub(r"\$(.*?)\$", r"}\1\\text{", m[1]), source)
    for pattern, replacement in _REWRITTEN:
        tex = pattern.sub(replacement, tex)
    try:
        element = convert_to_element(tex)
        if element.find(".//mspace[@linebreak]") is not None:
            lines = "align*" if "&" in tex else "matrix"
            element = convert_to_element(rf"\begin{{{lines}}}{tex}\end{{{lines}}}")
        return _row([_node(child) for child in element])
    except Exception:  # The converter's many errors share no base class.
        return Node("merror", children=(Node("mtext", source),))


def markup(node: Node) -> str:
    if node.tag == "mroot":
        base, index = node.children
        return f"<mrow><msup><mrow></mrow>{markup(index)}</msup>{markup(Node('msqrt', '', (base,)))}</mrow>"
    if node.tag == "msqrt":
        # Chromium draws no radical at all without a maths font.
        inner = _row(list(node.children))
        left, right = (f'<mo stretchy="false">{bracket}</mo>' * bool(inner.children) for bracket in "()")
        tall = any(each.tag in ("mfrac", "mtable") for each in inner.walk())
        under = f'<mrow class="{"fenced round" if tall else "radicand"}">{left}{markup(inner)}{right}</mrow>'
        return f'<mrow><mi mathvariant="normal">√</mi>{under}</mrow>'
    attributes = "".join(f' {name}="{escape(value)}"' for name, value in node.attributes)
    content = escape(node.text, quote=False) + "".join(map(markup, node.children))
    return f"<{node.tag}{attributes}>{content}</{node.tag}>"


def _node(element: Element) -> Node:
    if element.tag in ("mi", "mn", "mo", "mtext"):
        return _token(element)
    if element.tag == "mspace":
        width = element.get("width", "0em")
        if not re.fullmatch(r"[0-9]?(\.[0-9]+)?em", width):
            width = "1em" if width[:1].isdigit() else "0em"
        return Node("mspace", attributes=(("width", width),))
    children = [_node(child) for child in element]
    if element.tag in ("mrow", "mstyle", "mpadded", "menclose"):
        return _row(children)
    if len(children) != _OPERANDS.get(element.tag, len(children)):
        raise ValueError(f"{element.tag} lacks an operand.")
    attributes = tuple(item for item in element.attrib.items() if item[0] in _KEPT)
    if element.tag == "mtd":
        children = [_row(children)]
    if element.tag == "mtable" and "columnspacing" in element.attrib and element.get("displaystyle"):
        attributes = (("class", "aligned"), ("displaystyle", "true"))
    if element.tag == "mover" and children[1].text in _ACCENTS and children[0].tag == "mi":
        accented = children[0].text + _ACCENTS[children[1].text]
        return children[0]._replace(text=unicodedata.normalize("NFC", accented))
    # A prime is raised already, and a text font has no smaller one.
    if element.tag == "msup" and children[1].text in ("′", "″"):
        return Node("mrow", children=(children[0], _upright("\u200a" + children[1].text)))
    if element.tag in ("msup", "msubsup") and children[-1].text == "⊤":
        children[-1] = _upright("T")
    if element.tag in SCRIPTS:
        children[1:] = map(_tight, children[1:])
    return Node(element.tag, "", tuple(children), attributes)


def _tight(node: Node) -> Node:
    """In a script, as in TeX, signs take no space. Brackets take none anywhere."""
    if node.tag == "mo" and node.text not in "()[]":
        return node._replace(attributes=tuple((dict(node.attributes) | dict(_NO_SPACE)).items()))
    return node._replace(children=tuple(map(_tight, node.children)))


def _token(element: Element) -> Node:
    text, variant, tag = unescape(element.text or ""), element.get("mathvariant", ""), element.tag
    if text.startswith("\\") and len(text) > 1:
        return Node("merror", children=(Node("mtext", text),))
    # Only a maths font has the bold and sans-serif alphabets.
    name = unicodedata.name(text, "") if len(text) == 1 else ""
    if name.startswith(
        ("MATHEMATICAL BOLD", "MATHEMATICAL SANS", "MATHEMATICAL MONO", "MATHEMATICAL ITALIC")
    ):
        text, variant = unicodedata.normalize("NFKC", text), name.lower()
    if (text, variant) == ("1", "double-struck"):
        return Node("mn", "𝟙")
    if tag != "mtext" and text in _SIGNS and element.get("stretchy") is None:
        text, tag = _SIGNS[text], "mo"
    slanted = len(text) == 1 and text.isalpha() and (not variant or "italic" in variant)
    # TeX sets Greek capitals upright.
    slanted = (
        slanted and not ("Α" <= text <= "Ω" and not variant) and not re.search("DOUBLE|SCRIPT CAP", name)
    )
    if tag == "mo" and not text.replace(" ", "").replace("\u2009", "").isalpha():
        # WebKit draws nothing for a sign that may stretch, unless the first font has it.
        stretches = text in _OPENING + _CLOSING + "|‖" or "ARROW" in name
        return Node("mo", text, (), (("stretchy", "false"),) if stretches else ())
    node = Node(tag, text) if tag in ("mn", "mtext") or (slanted and tag == "mi") else _upright(text)
    return node._replace(attributes=(*node.attributes, ("class", "bold"))) if "bold" in variant else node


def _upright(text: str) -> Node:
    return Node("mi", text, (), (("mathvariant", "normal"),))


def _row(nodes: list[Node]) -> Node:
    # \mathrm{ReLU} arrives letter by letter.
    if len(nodes) > 1 and all(node == _upright(node.text) and len(node.text) == 1 for node in nodes):
        return _upright("".join(node.text for node in nodes))
    if _is_fenced(nodes):
        return _fenced(nodes)
    row: list[Node] = []
    for node in nodes:
        previous = row[-1] if row else None
        if previous and _needs_space(previous, node):
            row.append(Node("mspace", attributes=_THIN_SPACE))
        # MathML spaces a minus as a subtraction wherever it is not first in its row.
        if node.text == "−" and (
            not previous or (previous.tag == "mo" and previous.text not in _CLOSING + "|‖!")
        ):
            node = node._replace(attributes=(("form", "prefix"), *_NO_SPACE))
        row.append(node)
        # A matrix and its brackets arrive as three neighbours.
        if len(row) > 2 and row[-2].tag in ("mtable", "mfrac") and _is_fenced(row[-3:]):
            row[-3:] = [_fenced(row[-3:])]
    return row[0] if len(row) == 1 else Node("mrow", children=tuple(row))


def _needs_space(before: Node, after: Node) -> bool:
    if before.is_function:
        return after.tag in ("mi", "mn", "mfrac", *SCRIPTS)
    name = after.children[0] if after.tag in SCRIPTS else after
    return name.text in _FUNCTIONS and (before.tag in ("mi", "mn", *SCRIPTS) or before.text == ")")


def _is_fenced(nodes: list[Node]) -> bool:
    """Whether one pair of brackets, or the brace of `cases`, encloses something tall."""
    if (
        len(nodes) > 1
        and nodes[0].text == "{"
        and nodes[1].tag == "mtable"
        and nodes[2:] in ([], [_NO_BRACKET])
    ):
        return True
    return (
        len(nodes) > 2
        and nodes[0].text + nodes[-1].text in _BRACKETS
        and not any(node.text == nodes[-1].text for node in nodes[1:-1])
        and any(inner.tag in ("mfrac", "mtable") for node in nodes for inner in node.walk())
    )


def _fenced(nodes: list[Node]) -> Node:
    # Where our CSS is absent, as in an LMS, a maths font may stretch the brackets themselves.
    opening = Node("mo", nodes[0].text)
    if opening.text == "{" and nodes[-1].text != "}":
        return Node("mrow", "", (opening, nodes[1]), (("class", "fenced cases"),))
    kind = _BRACKETS[opening.text + nodes[-1].text]
    return Node(
        "mrow", "", (opening, _row(nodes[1:-1]), Node("mo", nodes[-1].text)), (("class", f"fenced {kind}"),)
    )
