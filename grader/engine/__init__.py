"""Templates, drawing, reading typed answers and marking. A template imports all that it needs from here."""

from grader.engine import topics
from grader.engine.activations import ACTIVATIONS, activate, relu, sigmoid, softmax, tanh
from grader.engine.content import (
    Block,
    Boundary,
    Code,
    Formulas,
    Line,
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
from grader.engine.network import LAYOUTS, NETWORK_SETTINGS, Layer, Layers, draw_layers, forward, sizes_of
from grader.engine.numerals import fixed, plain, typeset
from grader.engine.steps import Mistake, Step
from grader.engine.template import DIFFICULTIES, Configured, Template
from grader.engine.tracing import (
    ACTIVATION_MISTAKES,
    SUM_MISTAKES,
    diagram,
    forward_code,
    forward_steps,
    show_layers,
)
from grader.engine.variant import Part, Variant
from grader.errors import Refusal
from grader.language import Text, _, tex, verbatim

__all__ = [
    "ACTIVATIONS",
    "ACTIVATION_MISTAKES",
    "DIFFICULTIES",
    "LAYOUTS",
    "NETWORK_SETTINGS",
    "SUM_MISTAKES",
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
    "Layer",
    "Layers",
    "Line",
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
    "diagram",
    "draw_layers",
    "fixed",
    "forward",
    "forward_code",
    "forward_steps",
    "fresh_seed",
    "plain",
    "relu",
    "seeds",
    "show_layers",
    "sigmoid",
    "sizes_of",
    "softmax",
    "tanh",
    "tex",
    "topics",
    "typeset",
    "verbatim",
]  # fmt: skip
