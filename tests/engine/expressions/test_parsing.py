"""Formulas written at random mean what they mean to NumPy itself."""

import ast
import random

import numpy as np
import pytest

from grader.engine.expressions import Given, as_code, evaluate, syntax
from grader.engine.expressions.parsing import Builder
from grader.engine.parsing.programs import Interpreter, Program
from grader.errors import Refusal

numbers = np.random.default_rng(0)
SHAPES = {"s": (), "u": (2,), "v": (3,), "A": (2, 3), "B": (3, 3), "C": (2, 1, 3)}
VALUES = {name: numbers.uniform(-2, 2, shape) for name, shape in SHAPES.items()}
NAMES = {name: Given(name, value) for name, value in VALUES.items()}
FORMS = [
    "({} + {})", "({} - {} * {})", "({} / {})", "({} @ {})", "(-{} ** 2)", "(2.0 ** -{})", "{}.T", "{}[0]",
    "{}[..., 1:]", "{}[:, None]", "{}[::-1]", "np.exp({})", "np.tanh({})", "np.sqrt(abs({}))", "{}.sum()",
    "np.sum({}, axis=0)", "{}.mean(-1, keepdims=True)", "np.max({}, axis=(0, 1))", "{}.var(0)", "np.std({})",
    "np.maximum({}, {})", "np.where({} > 0.1, {}, {})", "np.clip({}, -1, 0.5)", "np.linalg.norm({})",
    "np.outer({}, {})", "{}.reshape(-1, 1)", "np.concatenate([{}, {}])", "np.stack(({}, {}), axis=-1)",
    "np.pad({}, 1)", "np.tile({}, (2, 1))", "np.logaddexp({}, {})", "np.einsum('ij,kj->ik', {}, {})",
    "({} / len({}))", "np.ones({}.shape)", "({} * (0.1 < {}))",
]  # fmt: skip


def parse(text, names):
    return Builder(names).expression(syntax.formula(text, names))


def written(rng, depth):
    if not depth or rng.random() < 0.2:
        return rng.choice(list(SHAPES))
    form = rng.choice(FORMS)
    return form.format(*(written(rng, depth - 1) for _ in range(form.count("{}"))))


def outcome(work, errors):
    try:
        with np.errstate(all="ignore"):
            return np.asarray(work(), float)
    except errors:
        return None


@pytest.mark.parametrize("seed", range(4))
def test_a_formula_has_numpys_value_or_is_refused_where_numpy_fails(seed):
    rng, agreed = random.Random(seed), 0
    for text in (written(rng, 3) for _ in range(120)):
        expected = outcome(lambda t=text: eval(t, {"np": np} | VALUES), (ValueError, IndexError, TypeError))
        built = outcome(lambda t=text: evaluate(parse(t, NAMES)), Refusal)
        typed = outcome(
            lambda t=text: Interpreter(VALUES, "").result(Program(t, syntax.program(t, NAMES), "numpy")),
            Refusal,
        )
        # We refuse empty arrays and the axes of a lone number, and let einsum add axes.
        if expected is None and "einsum" not in text:
            assert built is None, text
        elif built is not None and expected is not None:
            agreed += 1
            printed = evaluate(parse(as_code(parse(text, NAMES)), NAMES))
            for found in (built, typed, printed):
                np.testing.assert_allclose(found, expected, rtol=1e-9, atol=1e-12, strict=True, err_msg=text)

    assert agreed > 50


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("A @ u", "A is 2 × 3 and u has 2 entries"),
        ("A @ w", "There is no w here. You can use s, u"),
        ("2s", "between factors"),
        ("s(1 - s)", "after s"),
        ("z = s", "Type one formula"),
        ("9**9**9", "too large"),
        ("pad(B, 99999)", "the most is 2,000,000"),
        ("sum(ones((999, 999)) * s * s * s * s * s)", "too much work"),
        ("s.__class__", "cannot be used"),
        ("[s for s in v]", "cannot be used"),
        ("exp(s, s)", "Check what is given to exp(s, s)"),
        ("exp(" * 60 + "s" + ")" * 60, "too deeply nested"),
    ],
    ids=lambda text: text[:20],
)
def test_a_refusal_names_its_cause(text, words):
    with pytest.raises(Refusal) as caught:
        parse(text, NAMES)

    assert words in str(caught.value.message)


def test_a_caret_is_a_power_and_binds_as_one():
    assert ast.unparse(syntax.formula("2 * s^2 + 1", NAMES)) == "2 * s ** 2 + 1"
