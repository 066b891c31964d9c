"""Slips, misconceptions that recur, and evidence of work. Every expected number was worked on paper."""

import numpy as np
import pytest

from grader import bank
from grader.engine import Choices, Mistake, Step, Template, sigmoid, softmax
from tests.engine.chapter import AS_PRINTED, GIVEN, example, network, verdicts


def own(formulas, **given):
    template = Template("own", "Own", "A question.")
    template.givens(lambda: given)
    template.formulas(formulas)
    return template.pin(given)


def three_inputs():
    """z1 = (0.74 - 0.39 + 0.27 + 0.1, 0.17 + 0.91 - 0.54 - 0.3) = (0.72, 0.24)."""
    return network([0.2, 1.3, -0.9], ([[3.7, -0.3, -0.3], [0.85, 0.7, 0.6]], [0.1, -0.3], "identity"))


@pytest.mark.parametrize(
    ("typed", "slip", "message"),
    [
        ("0.72, -1.58", "sign_slip", "Second entry: check the sign of 0.7 × 1.3."),
        ("0.45, 0.24", "term_dropped", "First entry: check that you have included (−0.3) × (−0.9)."),
        ("0.72, 1.77", "decimal_point", "Second entry: check the decimal point in 0.85 × 0.2."),
        ("0.27, 0.24", "digits_swapped", "First entry: check the order of the digits in your result."),
        ("0.72, 0.9371", None, "This is not right. Work the step again, one entry at a time."),
    ],
)
def test_a_slip_is_pointed_at_and_costs_its_entry(typed, slip, message):
    result = three_inputs().grade({"z1": typed, "y_hat": typed})

    assert (result.parts["z1"].mistake, str(result.parts["z1"].message)) == (slip, message)
    assert (verdicts(result), result.score) == (["incorrect", "follow_through"], 0.75)


def test_a_slip_is_pointed_at_in_bengali():
    mark = three_inputs().grade({"z1": "0.72, -1.58"}).parts["z1"]

    assert mark.to_json("bn")["message"] == "দ্বিতীয় ঘর: চিহ্ন দেখে নিন — 0.7 × 1.3।"


# With 1.3 read as -1.3, as 3.1, and as 1.8.
@pytest.mark.parametrize("typed", ["1.5, -1.58", "0.18, 1.5", "0.57, 0.59"])
def test_an_input_that_is_wrong_all_through_a_step_is_named(typed):
    mark = three_inputs().grade({"z1": typed}).parts["z1"]

    assert (mark.mistake, str(mark.message)) == ("miscopied", "Check that you have copied 1.3 correctly.")


def test_pointing_at_a_slip_does_not_show_a_step_that_was_left_blank():
    # 0.4595 + 0.3664 + 0.2, where the second product should be negative.
    mark = example().grade({"z2": "1.0259"}).parts["z2"]

    assert (mark.mistake, str(mark.message)) == ("sign_slip", "z^{[2]}: check the sign of each term.")


@pytest.mark.parametrize("typed", ["0", "0.5", "1"])
def test_a_sigmoid_that_needs_none_of_the_numbers_is_no_slip(typed):
    variant = network([1.0], ([[-1.3]], [-0.2], "sigmoid"))

    assert variant.grade({"y_hat": typed}).parts["y_hat"].mistake is None


def test_a_slip_is_found_in_an_array_of_three_axes():
    variant = own(lambda T: [Step("S", None, T * 2 + 0.5)], T=[[[0.1, 0.2]], [[0.3, 0.45]]])

    mark = variant.grade({"S": [[[0.7, 0.9]], [[1.1, -0.4]]]}).parts["S"]

    assert (mark.score, str(mark.message)) == (0.75, "Entry (2, 1, 2): check the sign of 0.45 × 2.")


def test_biases_left_out_of_every_layer_of_a_count_cost_a_part_and_a_half():
    variant = bank.variant({"template": "parameter-count", "given": {"sizes": [3, 5, 2]}})

    assert variant.grade({"layer1": 15, "layer2": 10, "total": 25}).score == 0.5
    assert variant.grade({"layer1": 5, "layer2": 2, "total": 7}).score == 0


def test_skipping_the_work_twice_costs_both_parts():
    result = example().grade({"z1": "0.3, 0.45", "a1": "0.3, 0.45", "z2": "0.17", "y_hat": "0.17"})

    assert [mark.score for mark in result.parts.values()] == [1, 0, 1, 0]


def test_a_sheet_learnt_by_heart_earns_only_what_it_hits():
    memory = bank.variant(
        {"template": "model-memory", "given": {"sizes": [784, 30, 10], "dtype": "float32", "batch": 8}}
    )
    sheet = {"parameters": 262144, "bytes_each": 4, "parameter_bytes": 1048576, "mib": 1}

    assert example().grade({"z1": "1, 2", "a1": "0.7311, 0.8808", "z2": "2", "y_hat": "0.8808"}).score == 0
    assert verdicts(memory.grade(sheet))[:4] == ["incorrect", "correct", "incorrect", "incorrect"]


def test_evidence_in_a_later_part_counts_for_an_earlier_one():
    answers = {"z1": "0.13, 0.71", "a1": "0.5325, 0.6704", "z2": "0.2238"}

    assert example().grade(dict(reversed(answers.items()))).parts["a1"].verdict == "follow_through"


def test_only_the_rounding_that_written_steps_leave_open_is_allowed_for():
    # a1 = 0.7311, so z2 = 14.622 from it and 14.6212 exactly, and y_hat is three times that.
    layers = ([[1]], [0], "sigmoid"), ([[20]], [0], "identity"), ([[3]], [0], "identity")
    variant = network([1], *layers)

    assert variant.grade({"y_hat": "43.8690"}).parts["y_hat"].verdict == "correct"
    assert variant.grade({"z3": "43.8660", "y_hat": "43.8690"}).parts["y_hat"].verdict == "incorrect"


def test_weights_updated_before_the_earlier_delta_are_named():
    # delta2 = -0.1045, so W2 becomes (0.8 + 0.0300, -0.6 + 0.0319), and the slopes are 0.2445 and 0.2378.
    variant = bank.variant({"template": "backprop-step", "given": GIVEN | {"y": [1], "rate": 0.5}})

    mark = variant.grade(AS_PRINTED | {"delta2": "-0.1045", "delta1": "-0.0212, 0.0141"}).parts["delta1"]

    assert (mark.verdict, mark.mistake) == ("incorrect", "updated_too_early")


def layer(W, x, b, mistakes=()):
    yield (z := Step("z", None, W @ x + b, mistakes=mistakes))
    yield Step("a", None, sigmoid(z))


@pytest.mark.parametrize(
    ("answers", "part", "mistake"),
    [
        ({"z": "0.2, 0.55"}, "z", "term_omitted"),
        ({"z": "0.1, 0.65"}, "z", "sign_reversed"),
        ({"z": "0.65, -0.25"}, "z", "transposed"),
        ({"z": "0.3, 0.45", "a": "0.3, 0.45"}, "a", "function_skipped"),
        ({"a": "0.5498, 0.6341"}, "a", "term_omitted"),
    ],
)
def test_misconceptions_are_derived_from_the_formula(answers, part, mistake):
    variant = own(lambda W, x, b: layer(W, x, b), W=[[0.3, -0.2], [0.5, 0.1]], x=[1, 0.5], b=[0.1, -0.1])

    mark = variant.grade(answers).parts[part]

    assert (mark.mistake, mark.score) == (mistake, 0)


def test_a_declared_misconception_comes_before_a_derived_one():
    def formulas(W, x, b):
        return layer(W, x, b, [Mistake("no_bias", "No bias", None, W @ x)])

    variant = own(formulas, W=[[0.3, -0.2], [0.5, 0.1]], x=[1, 0.5], b=[0.1, -0.1])

    named = [variant.grade({"z": z}).parts["z"].mistake for z in ("0.2, 0.55", "0.1, 0.65")]
    assert named == ["no_bias", "sign_reversed"]


@pytest.mark.parametrize(
    ("ticked", "score"), [("a, c", 1), ("ca", 1), (["a"], 0.5), ("a b c", 0.5), ("abcd", 0)]
)
def test_ticking_everything_earns_nothing(ticked, score):
    kind = Choices({"a": "One", "b": "Two", "c": "Three", "d": "Four"})
    variant = own(lambda: [Step("odd", "Odd", lambda: ["a", "c"], kind=kind)], n=1)

    assert variant.grade({"odd": ticked}).score == score


def test_a_probability_written_as_zero_does_not_spoil_the_loss_that_follows():
    def formulas(z, y):
        yield (p := Step("p", None, softmax(z / 8)))
        yield Step("loss", None, -(y * np.log(p)).sum())

    # The division is left out, and -ln 0.7311 = 0.3132.
    result = own(formulas, z=[6.0, 5.0, -7.0], y=[1.0, 0.0, 0.0]).grade(
        {"p": "0.7311 0.2689 0", "loss": "0.3132"}
    )

    assert verdicts(result) == ["incorrect", "follow_through"]


def test_a_tiny_divisor_of_ones_own_does_not_make_every_quotient_right():
    def formulas(x):
        yield (d := Step("d", None, x * 3))
        yield Step("q", None, 2 / d)

    result = own(formulas, x=[0.37, 0.81, 0.13]).grade({"d": "1.11 2.43 0.0001", "q": "1.8018 0.8230 7"})

    assert result.parts["q"].entries == [True, True, False]


def test_a_miscopied_input_that_is_used_again_costs_nothing_more():
    # With x = (1, -0.5): z1 = 0.5, and delta1 = -0.3775 × 0.2350.
    given = {"x": [1, 0.5], "layers": [{"W": [[0.3, -0.2]], "b": [0.1], "activation": "sigmoid"}]}
    variant = bank.variant({"template": "backprop-step", "given": given | {"y": [1], "rate": 0.5}})

    result = variant.grade({"z1": "0.5", "y_hat": "0.6225", "delta1": "-0.0887", "dW1": "-0.0887 0.0444"})

    assert verdicts(result)[:4] == ["incorrect", *["follow_through"] * 3]
