"""Templates, drawing, reading typed answers and marking. A template imports nothing but the engine."""

from grader.engine import topics
from grader.engine.activations import ACTIVATIONS, activate, relu, sigmoid, softmax, tanh
from grader.engine.configured import Configured
from grader.engine.content import (
    Block,
    Boundary,
    Code,
    Formulas,
    Network,
    Plot,
    Point,
    Table,
    Values,
    WorkedStep,
)
from grader.engine.draw import Draw, derived_seed, fresh_seed, seeds
from grader.engine.fields import Array, Field, Flag, Integer, ListOf, Names, OneOf, Sizes, Words
from grader.engine.kinds import AnyThatWorks, Choice, Count, Numbers, Shape
from grader.engine.marks import Mark, Preview, Result
from grader.engine.network import NETWORK_SETTINGS, draw_layers, forward
from grader.engine.numerals import fixed, plain, typeset
from grader.engine.steps import Mistake, Step
from grader.engine.template import DIFFICULTIES, Template
from grader.engine.variant import Part, Variant
from grader.errors import Refusal
from grader.language import Text, _, tex, verbatim

__all__ = [
    "ACTIVATIONS",
    "DIFFICULTIES",
    "NETWORK_SETTINGS",
    "AnyThatWorks",
    "Array",
    "Block",
    "Boundary",
    "Choice",
    "Code",
    "Configured",
    "Count",
    "Draw",
    "Field",
    "Flag",
    "Formulas",
    "Integer",
    "ListOf",
    "Mark",
    "Mistake",
    "Names",
    "Network",
    "Numbers",
    "OneOf",
    "Part",
    "Plot",
    "Point",
    "Preview",
    "Refusal",
    "Result",
    "Shape",
    "Sizes",
    "Step",
    "Table",
    "Template",
    "Text",
    "Values",
    "Variant",
    "Words",
    "WorkedStep",
    "_",
    "activate",
    "derived_seed",
    "draw_layers",
    "fixed",
    "forward",
    "fresh_seed",
    "plain",
    "relu",
    "seeds",
    "sigmoid",
    "softmax",
    "tanh",
    "tex",
    "topics",
    "typeset",
    "verbatim",
]
