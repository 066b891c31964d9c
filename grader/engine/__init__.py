"""Templates, drawing, reading typed answers and marking."""

from importlib import import_module
from typing import Any

from grader.engine import topics
from grader.engine.content import (
    Block,
    Boundary,
    Code,
    Formulas,
    Grid,
    Network,
    Plot,
    Point,
    Table,
    Values,
    WorkedStep,
)
from grader.engine.expressions import grad
from grader.engine.expressions.functions import conv2d, max_pool, relu, sigmoid, softmax, tanh
from grader.engine.fields import Array, Field, Flag, Integer, ListOf, Names, OneOf, Sizes, Words
from grader.engine.generation.configured import Configured
from grader.engine.generation.draw import Draw, derived_seed, fresh_seed, seeds
from grader.engine.kinds import AnyThatWorks, Choice, Choices, Count, Numbers, Shape
from grader.engine.mistakes import SLIPS, Mistake
from grader.engine.numerals import fixed, plain, typeset
from grader.engine.results import Mark, Preview, Result
from grader.engine.steps import Step
from grader.engine.template import DIFFICULTIES, Template
from grader.engine.variant import Part, Variant
from grader.errors import Refusal
from grader.language import Text, _, tex, verbatim

__all__ = [
    "DIFFICULTIES",
    "SLIPS",
    "AnyThatWorks",
    "Array",
    "Block",
    "Boundary",
    "Choice",
    "Choices",
    "Code",
    "Configured",
    "Count",
    "Draw",
    "Field",
    "Flag",
    "Formulas",
    "Grid",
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
    "conv2d",
    "derived_seed",
    "fixed",
    "fresh_seed",
    "grad",
    "max_pool",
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

# Templates may import these from here too. Nothing in the engine uses them, so they load on first need.
_ON_DEMAND = {
    "ACTIVATIONS": "grader.networks.activations",
    "activate": "grader.networks.activations",
    "NETWORK_SETTINGS": "grader.networks.settings",
    "draw_layers": "grader.networks.settings",
    "forward": "grader.networks.layers",
    "Markdown": "grader.engine.markdown",
}


def __getattr__(name: str) -> Any:
    if name not in _ON_DEMAND:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_ON_DEMAND[name]), name)
