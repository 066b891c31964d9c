"""Tracing, graphs that are built once, and how many digits a question gets."""

import json

import numpy as np
import pytest

from grader import bank, engine
from grader.engine import Array, Step, Template, softmax
from grader.engine.checking import check
from grader.errors import Refusal
from tests.engine.chapter import GIVEN


def template(givens, **options):
    made = Template("own", "Own", "A question.", **options)
    made.givens(givens)
    return made


def problems(made):
    return [found for found in check(made, {}, range(12), lambda v: v.solution()) if found.seed is not None]


def test_a_graph_is_built_once_for_each_structure():
    made, built = template(lambda draw: {"x": draw.tenths(-2, 2, 3), "k": draw.integer(0, 1)}), []

    @made.formulas
    def steps(x, k):
        built.append(int(k))
        yield Step("y", None, x[k] * 3)

    for variant in map(made.configure().draw, range(20)):
        assert variant.key["y"] == pytest.approx(3 * variant.given["x"][variant.given["k"]])
    assert sorted(built) == [0, 1]


def test_arrays_nested_in_a_given_are_inside_the_rounding_bound():
    made = template(lambda draw: {"layers": [{"W": draw.multiples(0.001, -1, 1, (3, 3))} for _n in range(2)]})

    @made.step("P")
    def P(layers):
        return layers[1]["W"] @ layers[0]["W"]

    for variant in map(made.configure().draw, range(5)):
        first, second = (np.array(layer["W"]) for layer in variant.given["layers"])
        cut = (
            np.trunc(second[:, :, None] * first * 10**4 + 1e-9 * np.sign(second[:, :, None] * first)) / 10**4
        )
        assert as_stored(made, variant).grade({"P": cut.sum(1).round(4).tolist()}).score == 1


def as_stored(made, variant):
    return made.pin(json.loads(json.dumps(variant.given)))


def test_a_step_that_branches_follows_the_students_own_value():
    made = template(lambda draw: {"w": draw.multiples(0.01, -2, 2), "x": draw.multiples(0.001, -2, 2)})

    @made.step("z")
    def z(w, x):
        return w * x + 0.5

    @made.step("a")
    def a(z):
        return z if z > 0 else 0.1 * z

    variant = made.pin({"w": 1.5, "x": 0.75})

    assert variant.grade({"z": "-0.625", "a": "-0.0625"}).parts["a"].verdict == "follow_through"
    assert made.pin({"w": -1.5, "x": 0.75}).solution()[1].lines[0].arithmetic == "0.1 × (−0.625)"
    assert problems(made) == []


def test_a_mask_of_minus_infinity_is_stored_and_marked():
    mask = np.triu(np.full((3, 3), -np.inf), 1)
    made = template(lambda draw: {"Q": draw.tenths(-1, 1, (2, 3, 2)), "M": mask})

    @made.formulas
    def steps(Q, M):
        yield (S := Step("S", None, Q @ Q.transpose(0, 2, 1) / np.sqrt(Q.shape[-1] + 0 * Q[0, 0, 0])))
        yield (masked := Step("masked", None, S + M, asked=False))
        yield Step("A", None, softmax(masked, -1))

    variant = made.configure().draw(1)

    assert json.loads(json.dumps(variant.given, allow_nan=False))["M"][0] == [0, "-inf", "-inf"]
    assert problems(made) == []


def small():
    made = template(lambda draw: {"s": draw.multiples(0.001, 0.011, 0.03, 4)}, given={"s": Array("4")})
    made.formulas(lambda s: [Step("g", None, s[0] * s[1] * s[2] * s[3])])
    return made


@pytest.mark.parametrize(
    ("typed", "verdict"),
    [
        ("1.14e-7", "correct"),
        ("0.000000114", "correct"),
        ("1.1e-7", "imprecise"),
        ("1.24e-7", "incorrect"),
        ("0", "incorrect"),
    ],
)
def test_significant_figures_mark_a_small_value_as_closely_as_a_large_one(typed, verdict):
    # 0.013 × 0.017 × 0.019 × 0.027 = 0.000000113373.
    variant = small().pin({"s": [0.013, 0.017, 0.019, 0.027]}, figures=3)

    assert variant.grade({"g": typed}).parts["g"].verdict == verdict
    assert (variant.record()["figures"], str(variant.rounding_advice)) == (
        3,
        "Significant figures to keep: 3.",
    )


def test_small_keys_get_more_decimals_unless_too_few_are_set():
    assert small().configure().draw(0).grade({"g": 0}).score == 0
    with pytest.raises(Refusal, match=r"rounding would hide g; ask for \d"):
        small().configure({"decimals": 4})


def test_a_new_written_key_gets_enough_decimals_and_a_stored_one_keeps_its_own():
    written, given = bank.template("written-number"), {"text": "How much?", "answer": 0.00003}

    assert written.pin_fairly(given).grade({"answer": 0}).score == 0
    assert written.pin(given, 4).grade({"answer": "0.0000"}).score == 1
    with pytest.raises(Refusal, match="Ask for 5 decimals"):
        written.pin_fairly(given, 4)


def test_decimals_that_would_hide_an_update_are_refused():
    with pytest.raises(Refusal, match=r"W1_new would earn its marks with no working. Ask for \d decimals"):
        bank.template("backprop-step").pin_fairly(GIVEN | {"y": [1], "rate": 0.001}, 4)


def test_digits_that_leave_a_wide_tolerance_are_refused_unless_they_are_stored():
    # a1 = 0.5, delta2 = 4.5 - 3.9 = 0.6, and dW1 = 0.6 × 9 × 0.25 × 2 = 2.7.
    hidden, output = {"W": [[1.5]], "b": [-3]}, {"W": [[9]], "b": [0]}
    layers = [hidden | {"activation": "sigmoid"}, output | {"activation": "identity"}]
    given = {"x": [2], "layers": layers, "y": [3.9], "rate": 0.1, "ask": ["dW1"]}
    backprop = bank.template("backprop-step")

    with pytest.raises(Refusal, match=r"At 3 decimals, rounding can move dW1 by .* Ask for 4 decimals"):
        backprop.pin_fairly(given, 3)
    assert backprop.pin(given, 3).grade({"dW1": 2.7}).score == 1
    assert [backprop.pin_fairly(given).grade({"dW1": typed}).score for typed in (2.7, 2.7151)] == [1, 0]


def test_templates_still_find_the_networks_in_the_engine():
    layer = {"W": np.array([[1.0, -2.0]]), "b": np.array([0.5]), "activation": "relu"}

    assert engine.forward(np.array([3.0, 1.0]), [layer])[0][1].tolist() == [1.5]


def test_figures_tell_a_tiny_product_from_a_sum_that_is_zero_on_paper():
    made = template(lambda: {"x": np.array([0.1, 0.2, -0.3])})
    made.formulas(lambda x: [Step("total", None, x.sum()), Step("tiny", None, x[0] ** 18)])
    variant = made.pin({"x": [0.1, 0.2, -0.3]}, figures=3)

    assert [mark.score for mark in variant.grade({"total": 0, "tiny": 0}).parts.values()] == [1, 0]
    assert variant.solution()[0].lines[0].result == "0"


def one_hot(z):
    hot = np.zeros_like(z)
    hot[np.argmax(z)] = 1
    return hot * z


@pytest.mark.parametrize(
    "function",
    [
        lambda z: (z > 0).astype(float) * z,
        lambda z: float(z[0] > 0) * z,
        lambda z: np.array([1 if v > 0 else 0.1 for v in z]) * z,
        lambda z: [max(v, 0.0) for v in z],
        lambda z: z[z > z.min()].sum(),
        lambda z: z[np.argmax(z)] - sum(z) / len(z),
        lambda z: np.where((z > -1) & ~(z > 1), z, 0.5),
        lambda z, k: np.eye(3)[k] @ np.deg2rad(z),
        lambda z, k: [0.5, 2, 3][k] * z[k],
        lambda z: np.column_stack([z, np.cumsum(z)]).mean(axis=1, keepdims=True).clip(-1, 1),
        one_hot,
    ],
)
def test_a_python_step_gives_what_numpy_gives_and_is_marked_fairly(function):
    made = template(lambda draw: {"x": draw.multiples(0.013, -2, 2, 3), "k": draw.integer(0, 2)})
    made.formulas(lambda x: [Step("z", None, x * 0.77)])
    made.step("y")(function)

    for variant in map(made.configure().draw, range(4)):
        inputs = {"z": np.array(variant.key["z"]), "k": variant.given["k"]}
        names = function.__code__.co_varnames[: function.__code__.co_argcount]
        assert np.allclose(variant.key[function.__name__], function(*map(inputs.get, names)))
    assert problems(made) == []
