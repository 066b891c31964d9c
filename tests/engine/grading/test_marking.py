"""Every expected number here was worked on paper."""

import math

import pytest

from grader import bank
from grader.errors import Refusal
from tests.engine.chapter import AS_PRINTED, GIVEN, example, network, verdicts

CORRECT, FOLLOWS, WRONG, BLANK = "correct", "follow_through", "incorrect", "blank"


def relu_network():
    """z1 = (1.2, -0.7), a1 = (1.2, 0), z2 = y_hat = 0.9."""
    hidden = ([[0.4, 0.3], [-0.6, 0.2]], [0.2, -0.5], "relu")
    return network([1, 2], hidden, ([[0.5, -0.8]], [0.3], "identity"))


def batch(layout, X):
    layers = [
        {"W": [[1, 2], [3, -1]], "b": [0.5, -1], "activation": "relu"},
        {"W": [[1, -2], [0.5, 1]], "b": [1, 2], "activation": "identity"},
    ]
    return bank.variant({"template": "batch-forward", "given": {"X": X, "layout": layout, "layers": layers}})


def counting(*sizes):
    return bank.variant({"template": "parameter-count", "given": {"sizes": list(sizes), "bias": True}})


@pytest.mark.parametrize("z2", ["0.2931", "0.2932"])
def test_the_book_and_the_calculator_both_get_full_marks(z2):
    assert example().grade(AS_PRINTED | {"z2": z2}).score == 1


def test_each_product_of_a_sum_may_be_cut_off():
    # Four times 0.1 × 0.8807, each cut to 0.0880. The key is 0.35232.
    variant = network([1], ([[2]] * 4, [0] * 4, "sigmoid"), ([[0.1] * 4], [0], "identity"))

    assert variant.grade({"z2": "0.3520"}).parts["z2"].verdict == CORRECT


def test_the_sigmoids_exponential_may_be_rounded_and_its_quotient_cut_off():
    # 1 / 1.0408 is cut to 0.9607. The key is 0.960834.
    variant = network([3.2], ([[1]], [0], "sigmoid"))

    assert variant.grade({"y_hat": "0.9607"}).parts["y_hat"].verdict == CORRECT


def test_an_exact_value_allows_no_error():
    assert example().grade({"z1": "0.3001, 0.45"}).parts["z1"].verdict == WRONG


def test_a_few_units_more_than_rounding_explains_is_wrong():
    assert example().grade({"a1": "0.5748, 0.6106"}).parts["a1"].verdict == WRONG


def test_a_missing_bias_is_named_and_costs_one_part():
    answers = {"z1": "0.2, 0.55", "a1": "0.5498, 0.6341", "z2": "0.2594", "y_hat": "0.5645"}

    result = example().grade(answers)

    assert verdicts(result) == [WRONG, FOLLOWS, FOLLOWS, FOLLOWS]
    assert (result.score, result.parts["z1"].mistake) == (0.75, "bias_omitted")


def test_the_instructor_may_lower_the_credit_for_follow_through():
    result = example().grade({"z1": "0.2, 0.55", "a1": "0.5498, 0.6341"}, follow_through=0.5)

    assert result.score == 0.125


def test_too_few_decimals_earn_no_more_than_the_lowered_follow_through():
    assert example().grade({"z1": "0.2, 0.55", "a1": "0.55, 0.63"}, follow_through=0).score == 0


def test_after_a_mistake_a_student_may_go_on_with_more_digits_than_they_wrote():
    # 20 × 0.731059 = 14.6212, where 20 × 0.7311 = 14.6220.
    variant = network([1], ([[1]], [1], "sigmoid"), ([[20]], [0], "identity"))

    result = variant.grade({"z1": "1", "a1": "0.7311", "z2": "14.6212"})

    assert verdicts(result)[:3] == [WRONG, FOLLOWS, FOLLOWS]


def test_of_two_mistakes_that_fit_the_nearer_is_named():
    # The key is 0.52513. Without the bias it is 0.52498, and with it subtracted 0.52483.
    variant = network([1], ([[0.1]], [0.0006], "sigmoid"))

    assert variant.grade({"y_hat": "0.5248"}).parts["y_hat"].mistake == "bias_subtracted"


def test_a_second_mistake_is_found_on_the_students_own_values():
    result = example().grade({"z1": "0.2, 0.55", "a1": "0.4502, 0.3659"})

    assert [result.parts[part].mistake for part in ("z1", "a1")] == ["bias_omitted", "sigmoid_sign"]


def test_follow_through_reaches_across_blank_parts():
    result = example().grade({"z1": "0.2, 0.55", "y_hat": "0.5645"})

    assert verdicts(result) == [WRONG, BLANK, BLANK, FOLLOWS]


@pytest.mark.parametrize("variant", [example(), example(ask=["y_hat"])])
def test_a_mistake_in_a_blank_or_unasked_step_is_named_where_it_shows(variant):
    mark = variant.grade({"y_hat": "0.5645"}).parts["y_hat"]

    assert (mark.verdict, mark.mistake) == (WRONG, "bias_omitted")
    assert "z^{[1]}" in str(mark.message)


def test_a_habit_of_leaving_out_every_bias_is_named_from_the_last_part_alone():
    assert example().grade({"y_hat": "0.5148"}).parts["y_hat"].mistake == "bias_omitted"


@pytest.mark.parametrize(
    ("typed", "verdict", "score"),
    [
        ("0.57, 0.61", "imprecise", 0.5),
        ("0.574, 0.611", "imprecise", 0.5),
        ("0.5744, 0.61", "imprecise", 0.5),
        ("0.6, 0.6", WRONG, 0),
        ("0.5700, 0.6100", WRONG, 0),
        ("0.53, 0.61", WRONG, 0),
    ],
)
def test_too_few_decimals_earn_half_down_to_two(typed, verdict, score):
    mark = example().grade({"a1": typed}).parts["a1"]

    assert (mark.verdict, mark.score) == (verdict, score)


@pytest.mark.parametrize("typed", ["0.31, 0.45", "0.29, 0.45"])
def test_an_exact_two_place_value_that_is_off_is_wrong_rather_than_imprecise(typed):
    assert example().grade({"z1": typed}).parts["z1"].verdict == WRONG


def test_a_right_step_from_own_values_at_fewer_decimals_is_imprecise():
    assert verdicts(example().grade({"z1": "0.2, 0.55", "a1": "0.55, 0.63"}))[:2] == [WRONG, "imprecise"]


def test_a_dropped_zero_is_a_second_decimal_for_one_who_works_at_two():
    # a1 = tanh(1) = 0.7616. z2 is 0.3989, or 0.3980 from 0.76.
    variant = network([1], ([[1]], [0], "tanh"), ([[0.55]], [-0.02], "tanh"))

    assert variant.grade({"a1": 0.76, "z2": 0.4}).parts["z2"].verdict == "imprecise"
    assert variant.grade({"z2": 0.4}).parts["z2"].verdict == WRONG


def test_zeros_are_not_a_small_value_at_fewer_decimals():
    assert network([0.1], ([[0.04]], [0], "identity")).grade({"z1": "0.00"}).score == 0


def test_working_at_fewer_decimals_through_blank_parts_is_imprecise():
    # tanh(1) = 0.7616 gives 3.8080, but (2.71 - 0.37) / (2.71 + 0.37) cut to 0.75 gives 3.75.
    variant = network([1], ([[1]], [0], "tanh"), ([[5]], [0], "identity"))

    assert variant.grade({"z2": "3.75"}).parts["z2"].verdict == "imprecise"


def test_a_mistake_at_fewer_decimals_is_still_named():
    assert example().grade({"a1": "0.43, 0.39"}).parts["a1"].mistake == "sigmoid_sign"


def test_made_up_zeros_earn_nothing():
    result = example().grade({"z1": "0, 0", "a1": "0.5, 0.5", "z2": "0.3", "y_hat": "0.5744"})

    assert result.score == 0


def test_zeros_after_a_right_part_earn_nothing_either():
    result = example().grade({"z1": "0.3, 0.45", "a1": "0, 0", "z2": "0.2", "y_hat": "0.5498"})

    assert verdicts(result) == [CORRECT, WRONG, WRONG, WRONG]


def test_copying_made_up_numbers_earns_nothing():
    result = relu_network().grade({"z1": "3, -4", "a1": "3, 0", "z2": "7", "y_hat": "7"})

    assert result.score == 0


@pytest.mark.parametrize(
    "answers",
    [
        {"z1": "100, -100", "a1": "1, 0", "z2": "1", "y_hat": "0.7311"},
        {"z1": "0, 0.00001", "a1": "0.5, 0.5", "z2": "0.3", "y_hat": "0.5744"},
        {"z2": "100", "y_hat": "1"},
    ],
)
def test_a_made_up_z_that_makes_the_sigmoid_trivial_earns_nothing(answers):
    assert example().grade(answers).score == 0


def test_made_up_numbers_that_kill_a_layer_do_not_make_its_bias_an_answer():
    assert relu_network().grade({"z1": "-3, -4", "a1": "0, 0", "z2": "0.3", "y_hat": "0.3"}).score == 0


def test_a_single_made_up_zero_after_right_parts_earns_nothing():
    assert verdicts(example().grade(AS_PRINTED | {"z2": "0", "y_hat": "0.5"}))[2:] == [WRONG, WRONG]


def test_one_number_in_every_box_earns_nothing_when_it_hits_an_entry_by_luck():
    answers = {"z1": "1.2, 1.2", "a1": "1.2, 1.2", "z2": "1.2", "y_hat": "1.2"}

    assert relu_network().grade(answers).score == 0


def test_a_right_zero_is_no_sign_of_working():
    variant = network([1], ([[1], [1]], [0.2, -1], "relu"))

    assert variant.grade({"z1": "7, 0", "y_hat": "7, 0"}).score == 0


def test_a_lucky_choice_does_not_make_copies_count():
    layers = [
        {"W": [[1, 1], [1, -2]], "b": [0.2, 0.1], "activation": "relu"},
        {"W": [[1, 1]], "b": [-0.5], "activation": "sigmoid"},
    ]
    variant = bank.variant({"template": "triage", "given": {"x": [0.5, 0.5], "layers": layers}})

    result = variant.grade({"z1": "3, 4", "a1": "3, 4", "decision": "urgent"})

    assert verdicts(result) == [WRONG, WRONG, BLANK, BLANK, CORRECT]


def test_a_slip_after_a_named_mistake_costs_only_one_more_part():
    result = relu_network().grade({"z1": "1, -0.2", "a1": "1, 0", "z2": "0.7", "y_hat": "0.7"})

    assert verdicts(result) == [WRONG, FOLLOWS, WRONG, FOLLOWS]


def test_an_activation_of_unexplained_sums_counts_only_beside_work_on_the_variants_numbers():
    answers = {"z1": "0.13, 0.71", "a1": "0.5325, 0.6704"}

    assert example().grade(answers).score == 0
    assert verdicts(example().grade(answers | {"z2": "0.2238"})) == [WRONG, FOLLOWS, FOLLOWS, BLANK]


def test_copies_that_follow_a_slip_in_one_entry_earn_follow_through():
    result = relu_network().grade({"z1": "1.4, -0.7", "a1": "1.4, 0", "z2": "1.0", "y_hat": "1.0"})

    assert verdicts(result) == [WRONG, FOLLOWS, FOLLOWS, FOLLOWS]


def test_zeros_that_follow_a_real_slip_earn_follow_through():
    result = relu_network().grade({"z1": "-1.2, -0.7", "a1": "0, 0", "z2": "0.3", "y_hat": "0.3"})

    assert verdicts(result) == [WRONG, FOLLOWS, FOLLOWS, FOLLOWS]


def test_a_copy_of_a_slip_that_comes_after_right_parts_earns_follow_through():
    result = relu_network().grade({"z1": "1.2, -0.7", "a1": "1.2, 0", "z2": "0.8", "y_hat": "0.8"})

    assert verdicts(result) == [CORRECT, CORRECT, WRONG, FOLLOWS]


def test_enormous_own_values_excuse_nothing():
    variant = network([1], ([[1], [2]], [0, 0], "softmax"))

    for logits in ("1e99, 2", "-900, -901"):
        assert variant.grade({"z1": logits, "y_hat": "0.4, 0.6"}).parts["y_hat"].score == 0


def test_each_entry_is_marked():
    assert example().grade({"z1": "0.3, 0.9"}).parts["z1"].entries == [True, False]


def test_a_key_of_zero_has_an_absolute_tolerance_and_no_sign():
    variant = network([0], ([[-1]], [-0.0], "tanh"))

    assert variant.grade({"z1": "-0.0", "y_hat": "0.0001"}).score == 1
    assert "-0" not in str(variant.key)


def test_the_edge_of_the_tolerance_is_inside():
    assert example().grade({"z1": "0.30005, 0.44995"}).parts["z1"].verdict == CORRECT


@pytest.mark.parametrize("typed", ["nan", float("nan"), "inf", "0.1 + 0.2"])
def test_what_is_not_a_number_is_unreadable(typed):
    assert example().grade({"z2": typed}).parts["z2"].verdict == "unreadable"


def test_six_right_parts_are_exactly_full_marks():
    variant = network([1], *[([[0.5]], [0.1], "tanh")] * 3)

    assert repr(variant.grade(variant.key).score) == "1.0"


def test_a_preview_is_the_same_for_right_and_wrong_answers():
    assert [example().read({"z2": z2})["z2"] for z2 in ("0.2932", "9")] == [([0.2932], None), ([9], None)]


def test_an_answer_to_no_part_is_refused_rather_than_lost():
    with pytest.raises(Refusal, match="did you mean y_hat"):
        example().grade({"yhat": "0.5728"})


def test_a_bias_along_the_wrong_axis_is_named():
    result = batch("columns", [[1, 0], [2, 1]]).grade({"Z1": [[5.5, 1], [1.5, -2]]})

    assert result.parts["Z1"].mistake == "bias_wrong_axis"


def test_the_right_numbers_in_rows_of_the_wrong_length_are_wrong():
    variant = batch("columns", [[1, 0, 2], [2, 1, 0]])

    assert variant.grade({"Z1": [[5.5, 2.5, 2.5], [0, -2, 5]]}).parts["Z1"].verdict == CORRECT
    assert variant.grade({"Z1": [[5.5, 2.5], [2.5, 0], [-2, 5]]}).parts["Z1"].verdict == WRONG


def test_a_transposed_batch_costs_one_part():
    variant = batch("columns", [[1, 0, 2], [2, 1, 0]])
    by_rows = {
        "Z1": [[5.5, 0], [2.5, -2], [2.5, 5]],
        "A1": [[5.5, 0], [2.5, 0], [2.5, 5]],
        "Z2": [[6.5, 4.75], [3.5, 3.25], [-6.5, 8.25]],
        "Y_hat": [[6.5, 4.75], [3.5, 3.25], [-6.5, 8.25]],
    }

    result = variant.grade(by_rows)

    assert verdicts(result) == [WRONG, FOLLOWS, FOLLOWS, FOLLOWS]
    assert result.parts["Z1"].mistake == "batch_wrong_axis"
    assert batch("rows", [[1, 2], [0, 1], [2, 0]]).grade(by_rows).score == 1


@pytest.mark.parametrize(
    ("total", "mistake"),
    [
        (25, "biases_omitted"),
        (35, "input_biases_counted"),
        (33, "biases_on_sending_side"),
        (27, "one_bias_per_layer"),
        (10, "neurons_counted"),
        (31, None),
    ],
)
def test_a_miscount_is_wrong_and_named(total, mistake):
    mark = counting(3, 5, 2).grade({"layer1": 20, "layer2": 12, "total": total}).parts["total"]

    assert (mark.verdict, mark.mistake) == (WRONG, mistake)


def test_a_total_follows_from_a_miscounted_layer_but_not_from_made_up_ones():
    assert verdicts(counting(3, 5, 2).grade({"layer1": 21, "layer2": 12, "total": 33}))[2] == FOLLOWS
    assert counting(3, 5, 2).grade({"layer1": 1, "layer2": 2, "total": 3}).score == 0


@pytest.mark.parametrize("typed", [(12, 12, 12), (41, 12, 12)])
def test_made_up_counts_are_not_taken_for_a_mistake(typed):
    result = counting(3, 4, 2).grade(dict(zip(("layer1", "layer2", "total"), typed, strict=True)))

    assert (result.score, result.parts["total"].mistake) == (0, None)


def test_a_misconception_may_give_one_number_in_every_box():
    result = counting(4, 4, 4, 4).grade({"layer1": 16, "layer2": 16, "layer3": 16})

    assert [mark.mistake for mark in result.parts.values()][:3] == ["biases_omitted"] * 3
    assert [mark.score for mark in result.parts.values()] == [0, 0.5, 0.5, 0]


def test_what_follows_from_a_misconception_may_be_the_same_number_again():
    variant = bank.template("loss").configure({"difficulty": "medium"}).draw(58)
    assert variant.key["losses"] == pytest.approx([-math.log(0.4)] * 3)

    # The logarithm of 0.4 to base ten is -0.3979.
    marks = variant.grade({"losses": "0.3979, 0.3979, 0.3979", "mean": "0.3979"}).parts

    assert (marks["losses"].mistake, marks["mean"].verdict) == ("log_base", "follow_through")


def test_a_slip_that_would_make_a_later_step_impossible_is_still_marked():
    given = {"wide": [4, 19, 3], "deep": [4, 9, 9, 3], "widen": "wide", "budget": 750}
    variant = bank.variant({"template": "width-vs-depth", "given": given})

    assert variant.grade({"wide_parameters": 3, "widest": 1}).parts["widest"].score == 0


def test_a_mistake_that_the_sizes_hide_is_left_out():
    assert counting(4, 3, 4).grade({"total": 31}).parts["total"].verdict == CORRECT


@pytest.mark.parametrize(
    ("part", "typed", "verdict", "mistake"),
    [
        ("W1", "(3, 5)", CORRECT, None),
        ("W1", "(5, 3)", WRONG, "weights_transposed"),
        ("W1", "(15,)", WRONG, None),
        ("b1", "(3,)", CORRECT, None),
        ("b1", "(1, 3)", WRONG, "bias_as_matrix"),
        ("Z1", "(8, 3)", CORRECT, None),
        ("Z1", "(3, 8)", WRONG, "batch_wrong_axis"),
    ],
)
def test_shapes_are_exact(part, typed, verdict, mistake):
    variant = bank.variant(
        {"template": "shapes", "given": {"sizes": [5, 3, 2], "batch": 8, "layout": "rows"}}
    )

    mark = variant.grade({part: typed}).parts[part]

    assert (mark.verdict, mark.mistake) == (verdict, mistake)


def test_a_value_may_be_typed_with_the_unit_that_was_asked_for_and_no_other():
    given = {"sizes": [511, 512], "dtype": "float32", "batch": 1}
    variant = bank.variant({"template": "model-memory", "given": given})

    result = variant.grade({"bytes_each": "4B", "parameter_bytes": "1 MB", "mib": ["1.0000 MiB"]})

    assert verdicts(result)[1:4] == [CORRECT, "unreadable", CORRECT]


def test_copying_the_old_weights_is_not_an_update_at_fewer_decimals():
    variant = bank.variant({"template": "backprop-step", "given": GIVEN | {"y": [1], "rate": 0.2}})

    mark = variant.grade({"W1_new": "0.30 -0.20; 0.50 0.10"}).parts["W1_new"]

    assert (mark.verdict, mark.mistake) == (WRONG, "update_omitted")


@pytest.mark.parametrize(
    ("y_hat", "mean"),
    # The losses 0.01, 0.01, 0.04 cut to 0.0033 + 0.0033 + 0.0133; and 3.15 × 0.3333 is cut to 1.0498.
    [([0.1, 0.1, 0.2], "0.0199"), ([0.9, 1.5, 0.3], "1.0498")],
)
def test_a_mean_may_be_worked_term_by_term_or_with_a_rounded_third(y_hat, mean):
    given = {"loss": "squared-error", "y_hat": [[v] for v in y_hat], "y": [[0]] * 3}

    assert bank.variant({"template": "loss", "given": given}).grade({"mean": mean}).score == 0.5


def test_a_written_question_keeps_its_answer_out_of_the_given():
    given = {"text": "Pick $2", "options": ["one", "two"], "answer": 2, "explanation": "Because."}
    variant = bank.variant({"template": "written-choice", "given": given})

    assert variant.given == {"text": "Pick $2", "options": ["one", "two"]}
    assert [bank.variant(variant.record()).grade({"answer": id_}).score for id_ in "ab"] == [0, 1]
