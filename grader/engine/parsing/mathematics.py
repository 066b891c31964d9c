"""A formula as it is written on paper or in TeX, read into the syntax tree of the same formula in NumPy."""

from __future__ import annotations

import ast
import re
import unicodedata
from collections.abc import Collection, Mapping
from functools import lru_cache

from grader.engine.expressions import syntax
from grader.engine.expressions.syntax import Beside, Dot, Star
from grader.engine.expressions.vocabulary import CALLS
from grader.errors import Unreadable
from grader.language import _

_SIGNS = {
    "-": "−‐‑‒–—",
    "'": "’′",
    "*": "∗",
    "⊙": "∘○◦⨀",
    "·": "×⋅∙•✕",
    "/": "÷⁄∕",
    "<=": "≤",
    ">=": "≥",
    "!=": "≠",
    "=": "←≔",
    "^T": "ᵀ",
    "T": "⊤",
    "||": "‖∥",
    "∑": "Σ",
    "1": "𝟙𝕀",
    "(1/2)": "½",
    "(1/4)": "¼",
    " ": "$~&",
}
_PLAIN_SIGNS = {ord(sign): plain for plain, signs in _SIGNS.items() for sign in signs}
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺⁽⁾ᶻˣ"
_REWRITTEN = (
    (
        f"[{_RAISED}]++",
        lambda raised: "^{" + unicodedata.normalize("NFKC", raised[0]).replace("−", "-") + "}",
    ),
    ("[₀-₉ᵢⱼₖ]++", lambda lowered: "_" + unicodedata.normalize("NFKC", lowered[0])),
    (r"\\(?:left|right|displaystyle|boxed|[bB]igg?[lr]?|q?quad|limits)(?![a-zA-Z])|\\[][() ,;:!]", " "),
    (r"\\(?:operatorname|text[a-z]{0,2}|math[a-z]{2,3}|boldsymbol|bm|vec) ?\{([^{}]{0,40})\}", r"\1"),
    (r"\\(?:wide)?(hat|bar|tilde) ?(?:\{\\?([^\W\d_]+)\}|\\?([^\W\d_]))", r"\2\3_\1"),
    ("ŷ", "y_hat"),
    ("\u0302", "_hat"),
    ("\u0304", "_bar"),
    (r"\\(?:cdot|times)(?![a-z])", "·"),
    (r"\\(?:odot|circ|ast)(?![a-z])|\.\*", "⊙"),
    (r"\\(?:top|intercal)(?![a-z])", "T"),
    (r"\\[lr]?Vert|\\\|", "||"),
    (r"\\[lr]?vert", "|"),
    (r"\\geq?(?![a-z])", ">="),
    (r"\\leq?(?![a-z])", "<="),
    (r"\\lfloor|⌊", " floor("),
    (r"\\lceil|⌈", " ceil("),
    (r"\\r(?:floor|ceil)|[⌋⌉]", ")"),
    # As in MATLAB. After a small letter, a prime is more likely a derivative.
    (r"(?<=[A-Z])'", "^T "),
    (r"\|\|(\^2|\^\{2\})?_(?:[F2]|\{[F2]\})", r"||\1"),
    (r"\\sum", "∑"),
    (r"\\sqrt", "√"),
    (r"\\[dt]?frac ?(\d)(\d)", r"\\frac{\1}{\2}"),
    (r"\\[dt]?frac", "\0"),
    # An unknown function must not be read as two known ones, as np.tensor and dot.
    (
        r"\b(?:np|numpy|math|torch)\.(?:linalg\.)?(\w+)",
        lambda found: found[1] if found[1] in (*CALLS, "e", "pi") else "?",
    ),
    (r"\\(?:leftarrow|gets)(?![a-z])|:=", "="),
    (r"\\", " "),
    # A full stop as a product, as in w.x or 2.(y - 1).
    (r"(?<=[^\W\d]|\))\.(?=\(|[^\W\dT](?![a-zA-Z]))", "·"),
    (r"\*\*|\.\^", "^"),
    (r"(?<![\w.])1_(?=[{(\[])", "1"),
    (r"log_\{?(2|10)\}?", r"log\1 "),
    (r"[^\S\n]++", " "),
)
_REWRITES = [(re.compile(pattern), replacement) for pattern, replacement in _REWRITTEN]
_OTHER_NAMES = {"ln": "log", "sigma": "sigmoid", "logistic": "sigmoid", "sig": "sigmoid", "sgn": "sign"}
_FUNCTIONS = {
    name: name for name in CALLS if len(name) > 2 and name.islower() and " " not in name
} | _OTHER_NAMES
_CLOSING = {"(": ")", "[": "]", "{": "}"}
_COMPARISONS = {">": ast.Gt, "<": ast.Lt, ">=": ast.GtE, "<=": ast.LtE, "==": ast.Eq, "!=": ast.NotEq}
_PRODUCTS = {"*": Star, "⊙": ast.Mult, "/": ast.Div, "//": ast.FloorDiv, "@": ast.MatMult, "·": Dot}
_NUMBER = r"(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:e-[0-9]{1,2}(?![0-9]))?"
_MARKS = r"\^ ?(?:T|\{ ?T ?\})|\.T|_(?:[ijk]|\{[ijk]\})|[<>=!]=|//|\|\||[-+*/@^⊙·√∑()\[\]{},|<>']"
_LIMITS = r"(?: ?[_^](?:\{[^{}]*+\}|\w)){0,2}"
_TOKEN = re.compile(
    rf"(?P<number>{_NUMBER})|(?P<function>(?ai:{'|'.join(sorted(_FUNCTIONS, key=len, reverse=True))}))"
    rf"|(?P<sum>∑){_LIMITS}|(?P<mark>{_MARKS}|\x00)"
)
_INDEXED = re.compile(r"(\D+?)_?(\d+|(?<=_)[a-z]+)")
_EACH_ENTRY = re.compile(r"_(?:ij|\{i,? ?j\})")
_DOUBLE_SUM = re.compile(rf"∑{_LIMITS} ?∑{_LIMITS}|∑{_EACH_ENTRY.pattern}")
_EQUALS = re.compile(r"(?<![<>=!])=(?![=])(?![^{}()]*+[})])")
# What comes between a formula and the names that it explains afterwards.
_WHERE = re.compile(r"[,;\s](?:where|with|যেখানে)\s|\A[^=\n;]*?(,)(?= ?\w++(?:\(\w++\))? ?=(?![^(]*\)))")


def read(text: str, symbols: Mapping[str, str]) -> ast.Module:
    """`symbols` gives the TeX of each name that may be used. Lines before the last may define more."""
    known = dict(symbols)
    text = _plain(re.sub("#.*", "", text))
    if where := _WHERE.search(text):
        explained = re.sub(r"(?:,| and| এবং)(?= \w++ ?=)", ";", text[where.end() :])
        text = f"{explained};{text[: where.start(1) if where[1] else where.start()]}"
    lines = [line for line in re.split(r"[\n;]", text) if line.strip()]
    body: list[ast.stmt] = []
    for line in lines:
        # What stands before an equals sign, such as dL/dz, only names the result.
        *named, formula = _EQUALS.split(line.strip().rstrip(".,"))
        value = _Reader(formula, known).whole()
        if named and (name := named[0].strip()).isidentifier():
            body.append(ast.Assign([ast.Name(name, ast.Store())], value, lineno=0))
            known.setdefault(name, name)
        else:
            body.append(ast.Expr(value))
    module = ast.Module(body, [])
    syntax.check_program(module, symbols)
    return module


def _plain(text: str) -> str:
    text = text.translate(_PLAIN_SIGNS)
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return re.sub("[\u0391-\u03f5]", _greek_name, unicodedata.normalize("NFKC", text))


def _greek_name(letter: re.Match[str]) -> str:
    name = unicodedata.name(letter[0], "?").split()[-1].lower().replace("lamda", "lambda")
    return name.capitalize() if letter[0].isupper() else name


@lru_cache(maxsize=1024)
def _spellings(name: str, symbol: str, stem_is_name: bool) -> list[str]:
    """Each way to write a name: W1 may be W_1, W^[1] or its author's symbol."""
    ways = [name.replace("_", ""), name.rstrip("_"), _plain(symbol).strip()]
    if parts := _INDEXED.fullmatch(name):
        stem, index = parts.groups()
        ways += [f"{stem}_{index}", f"{stem}_{{{index}}}", f"{stem}^[{index}]", f"{stem}^{{[{index}]}}"]
        if not stem_is_name:
            ways += [f"{stem}^({index})", f"{stem}^{{({index})}}", f"{stem}[{index}]"]
    if name in ("lam", "lambd", "lmbda", "eps"):
        ways.append("epsilon" if name == "eps" else "lambda")
    return list(filter(None, ways))


def _names(symbols: Mapping[str, str]) -> dict[str, str]:
    """The name that each spelling stands for."""
    names = {"e": "e", "pi": "pi"}
    for name, symbol in symbols.items():
        parts = _INDEXED.fullmatch(name)
        names |= dict.fromkeys(_spellings(name, symbol, bool(parts and parts[1] in symbols)), name)
    names |= {name: name for name in symbols}
    # Z may stand for z, unless both are names.
    return {way.swapcase(): name for way, name in names.items() if len(way) == 1} | names


class _Reader:
    """Recursive descent. Each method reads one level of precedence, the loosest first."""

    def __init__(self, text: str, symbols: Mapping[str, str]) -> None:
        # Where every sum runs over both i and j, Y_ij stands for all of Y, entry by entry.
        by_entries = _EACH_ENTRY.search(text) and "∑" not in _DOUBLE_SUM.sub("", text)
        if by_entries:
            text = _EACH_ENTRY.sub(" ", _DOUBLE_SUM.sub("∑ ", text))
        self._beside = ast.Mult if by_entries else Beside
        self._tokens = _tokens(text, symbols)[::-1]
        self._depth = 0
        self._bars: list[str] = []

    def whole(self) -> ast.expr:
        value = self._comparison()
        if self._tokens:
            raise self._stuck()
        return value

    def _next(self) -> str | ast.expr | None:
        return self._tokens[-1] if self._tokens else None

    def _take(self, marks: Collection[str]) -> str | None:
        if isinstance(mark := self._next(), str) and mark in marks:
            self._tokens.pop()
            return mark
        return None

    def _stuck(self) -> Unreadable:
        if self._next() == "'":
            return Unreadable(_("Write the derivative out in full. For a transpose, type `^T`."))
        if self._next() in _CLOSING.values():
            return syntax.unmatched()
        return syntax.incomplete()

    def _comparison(self) -> ast.expr:
        left = self._sum()
        if mark := self._take(_COMPARISONS):
            return ast.Compare(left, [_COMPARISONS[mark]()], [self._sum()])
        return left

    def _sum(self) -> ast.expr:
        left = self._product()
        while mark := self._take(("+", "-")):
            left = ast.BinOp(left, ast.Add() if mark == "+" else ast.Sub(), self._product())
        return left

    def _product(self) -> ast.expr:
        left = self._signed()
        while True:
            if mark := self._take(_PRODUCTS):
                left = ast.BinOp(left, _PRODUCTS[mark](), self._signed())
            elif self._factor_follows():
                left = ast.BinOp(left, self._beside(), self._signed())
            else:
                return left

    def _factor_follows(self) -> bool:
        token = self._next()
        if isinstance(token, str):
            opens_bars = token in ("|", "||") and token not in self._bars
            return opens_bars or token.isalnum() or token in ("(", "[", "{", "√", "∑", "\0")
        return token is not None

    def _signed(self) -> ast.expr:
        self._depth += 1
        if self._depth > syntax.MAX_DEPTH:
            raise syntax.too_deep()
        if mark := self._take(("+", "-")):
            value = self._signed() if mark == "+" else ast.UnaryOp(ast.USub(), self._signed())
        else:
            value = self._atom()
            while self._take((".T",)):
                value = ast.Attribute(value, "T", ast.Load())
            if self._take(("^",)):
                is_e = isinstance(value, ast.Name) and value.id == "e"
                value = _call("exp", self._signed()) if is_e else ast.BinOp(value, ast.Pow(), self._signed())
        self._depth -= 1
        return value

    def _atom(self) -> ast.expr:
        if not self._factor_follows():
            raise self._stuck() if self._next() == "'" else syntax.incomplete()
        token = self._tokens.pop()
        if not isinstance(token, str):
            return token
        if token in _CLOSING:
            return self._closed(self._comparison(), _CLOSING[token])
        if token in ("|", "||"):
            self._bars.append(token)
            inner = self._closed(self._sum(), token)
            return _call("abs" if self._bars.pop() == "|" else "norm", inner)
        if token == "\0":
            return ast.BinOp(self._group(), ast.Div(), self._group())
        if token == "∑":
            return _call("sum", self._product())
        return _call("sqrt", self._group()) if token == "√" else self._function(token)

    def _group(self) -> ast.expr:
        if self._take(("{",)):
            return self._closed(self._comparison(), "}")
        return self._signed()

    def _function(self, name: str) -> ast.expr:
        # tanh²(z) is the square of tanh(z).
        power = self._group() if self._take(("^",)) else None
        if isinstance(power, ast.UnaryOp):
            raise syntax.not_allowed(f"{name}^-1")
        if opening := self._take(_CLOSING):
            arguments = [self._comparison()]
            while self._take((",",)):
                arguments.append(self._comparison())
            value = self._closed(_call(name, *arguments), _CLOSING[opening])
        else:
            argument = self._signed()
            # tanh 2z is tanh(2z).
            if isinstance(argument, ast.Constant) and isinstance(self._next(), ast.Name):
                argument = ast.BinOp(argument, Beside(), self._signed())
            value = _call(name, argument)
        return ast.BinOp(value, ast.Pow(), power) if power else value

    def _closed(self, value: ast.expr, mark: str) -> ast.expr:
        if not self._take((mark,)):
            raise self._stuck() if self._tokens else syntax.unmatched()
        return value


def _call(name: str, *arguments: ast.expr) -> ast.expr:
    return ast.Call(ast.Name(name, ast.Load()), list(arguments), [])


def _tokens(text: str, symbols: Mapping[str, str]) -> list[str | ast.expr]:
    """Marks and functions as text, numbers and names as trees. In `Wx`, the longest name is taken."""
    names = _names(symbols)
    text = text if "t" in names else re.sub(r"\^(?:t(?![a-z])|\{t\})", "^T", text)
    lengths = sorted({*map(len, names)}, reverse=True)
    tokens: list[str | ast.expr] = []
    position = 0
    while position < len(text):
        if text[position] == " ":
            position += 1
            continue
        found = _TOKEN.match(text, position)
        kind, token = (found.lastgroup, found[0]) if found else ("", "")
        name = next((way for n in lengths if (way := text[position : position + n]) in names), "")
        if name and kind != "number" and (kind != "function" or len(name) >= len(token)):
            tokens.append(ast.Name(names[token := name], ast.Load()))
        # x2 is a name that we do not know, and no product.
        elif not found or (kind == "number" and re.match(r"[^\W\d]", text[position - 1 : position])):
            raise _unknown(text, position, symbols)
        elif kind == "number":
            if tokens and isinstance(tokens[-1], ast.Constant):
                raise syntax.incomplete()
            tokens.append(ast.Constant(int(token) if token.isdigit() and len(token) < 16 else float(token)))
        elif kind == "function":
            tokens.append(_FUNCTIONS[token.lower()])
        # In a sum over i, z_i stands for all of z.
        elif not token.startswith("_"):
            tokens.append("∑" if kind == "sum" else ".T" if "T" in token else token)
        position += len(token)
    return tokens


def _unknown(text: str, position: int, symbols: Mapping[str, str]) -> Unreadable:
    for word in re.finditer(r"[^\W\d]\w*", text):
        if word.start() <= position < word.end():
            return syntax.unknown_name(word[0], symbols)
    return syntax.not_allowed(text[position])
