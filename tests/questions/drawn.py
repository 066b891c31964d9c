"""Variants to test on, and a forward pass in plain Python that shares nothing with the engine."""

import math
from functools import cache

from grader import bank
from grader.engine import DIFFICULTIES


@cache
def drawn(template, count=20, **settings):
    """`count` variants of each difficulty."""
    configured = [bank.template(template).configure({"difficulty": d, **settings}) for d in DIFFICULTIES]
    return [each.draw(seed) for each in configured for seed in range(count)]


def marks(template, given, **answers):
    return bank.template(template).pin(given).grade(answers).parts


def dot(one, other):
    return sum(a * b for a, b in zip(one, other, strict=True))


def activated(name, z):
    if name == "softmax":
        return [math.exp(entry) / sum(map(math.exp, z)) for entry in z]
    functions = {
        "identity": lambda v: v,
        "relu": lambda v: max(v, 0),
        "sigmoid": lambda v: 1 / (1 + math.exp(-v)),
        "tanh": math.tanh,
    }
    return [functions[name](entry) for entry in z]


def output(x, layers):
    for layer in layers:
        z = [dot(row, x) + b for row, b in zip(layer["W"], layer["b"], strict=True)]
        x = activated(layer["activation"], z)
    return x
