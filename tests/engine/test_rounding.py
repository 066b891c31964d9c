"""The bound holds when values really are moved by their error and every operation really is rounded."""

from decimal import ROUND_DOWN, ROUND_HALF_UP, Decimal

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.engine import fixed, relu, sigmoid, softmax, tanh
from grader.engine.rounding import Rounded
from grader.errors import TemplateError

UNIT = 0.001
W = np.array([[0.37, -1.9, 0.5], [2.25, 0.1, -0.83]])

# Each pair is a step as an author writes it, and as a student works it with `r` at every operation.
STEPS = {
    "matmul": (lambda v: W @ v, lambda v, r: r(W * v).sum(1)),
    "square": (lambda v: (v - 0.5) ** 2 / 2, lambda v, r: r(r((v - 0.5) ** 2) / 2)),
    "slope": (lambda v: v * (1 - v), lambda v, r: r(v * (1 - v))),
    "outer": (lambda v: np.outer(v, v), lambda v, r: r(np.outer(v, v))),
    "mean log": (lambda v: -np.mean(np.log(v + 3)), lambda v, r: -r(r(np.log(v + 3)).sum() / 3)),
    "quotient": (lambda v: v / (v + 3), lambda v, r: r(v / (v + 3))),
    "leaky": (lambda v: np.maximum(v, 0.1 * v), lambda v, r: np.maximum(v, r(0.1 * v))),
    "relu": (relu, lambda v, r: np.maximum(v, 0)),
    "sigmoid": (sigmoid, lambda v, r: 1 / (1 + r(np.exp(-v)))),
    "tanh": (tanh, lambda v, r: (r(np.exp(2 * v)) - 1) / (r(np.exp(2 * v)) + 1)),
    "softmax": (softmax, lambda v, r: r(np.exp(v)) / r(np.exp(v)).sum()),
}


def triples(elements):
    return st.lists(elements, min_size=3, max_size=3).map(np.array)


@pytest.mark.parametrize("name", STEPS)
@settings(derandomize=True, max_examples=40, deadline=None)
@given(
    values=triples(st.integers(-2000, 2000)),
    pushes=triples(st.sampled_from([-1, 0, 1])),
    error=st.sampled_from([0, 1, 20]),
    rounding=st.sampled_from([ROUND_DOWN, ROUND_HALF_UP]),
)
def test_honest_work_stays_within_the_bound(name, values, pushes, error, rounding):
    step, on_paper = STEPS[name]
    shorten = np.vectorize(lambda v: float(Decimal(f"{v:.12f}").quantize(Decimal("0.001"), rounding)))
    bound = step(Rounded(values * UNIT, np.full(3, error * UNIT) if error else None, UNIT)).written()

    worked = shorten(on_paper((values + pushes * error) * UNIT, shorten))

    assert np.all(abs(worked - bound.value) <= bound.bound + 1e-12)


def test_products_that_are_exact_add_no_error():
    assert (np.array([[0.3, -0.2]]) @ Rounded(np.array([1.0, 0.5]), None, UNIT)).written().error is None


def test_an_operation_that_cannot_be_followed_is_named_for_the_author():
    with pytest.raises(TemplateError, match=r"numpy\.median"):
        np.median(Rounded(np.ones(3), None, UNIT))


@pytest.mark.parametrize(
    ("value", "shown"), [(0.125, "0.13"), (-0.125, "-0.13"), (-0.001, "0.00"), (0.5, "0.50")]
)
def test_numbers_are_shown_as_on_paper_at_the_decimals_asked(value, shown):
    assert fixed(value, 2) == shown
