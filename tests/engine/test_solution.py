import math

import numpy as np
import pytest

from grader import bank
from grader.engine import Values
from grader.engine.question_files import QuestionFile
from grader.render import text
from tests.engine.chapter import example

SIGNS = {
    "≤": "<=",
    "≥": ">=",
    " = ": " == ",
    "⌊": "floor(",
    "⌋": ")",
    "−": "-",
    "×": "*",
    "²": "**2",
    "^": "**",
    "log₂": "log2",
    "log₁₀": "log10",
    "√": "sqrt",
}


def evaluate(arithmetic):
    for sign, python in SIGNS.items():
        arithmetic = arithmetic.replace(sign, python)
    return eval(arithmetic, {**vars(math), "ln": math.log})


def some(template):
    return [
        bank.template(template).configure({"difficulty": level}).draw(n)
        for n, level in enumerate(["easy", "medium", "hard"] * 3)
    ]


def test_the_chapters_example_is_worked_with_its_own_numbers():
    z1, a1, z2, _y_hat = example().solution()

    assert z1.lines[0][1:] == ("0.3 × 1 + (−0.2) × 0.5 + 0.1", "0.3")
    assert a1.lines[1][1:] == ("1 / (1 + exp(−0.45))", "0.6106")
    assert z2.lines[0][1:] == ("0.8 × 0.5744 + (−0.6) × 0.6106 + 0.2", "0.2932")


def test_only_a_rounded_result_keeps_its_zeros():
    layers = [{"W": [[-3, 1], [0, 0], [0, 0.2]], "b": [-4.5, 0, 2.0972], "activation": "sigmoid"}]
    z, a = bank.template("forward-pass").pin({"x": [1, 0.5], "layers": layers}).solution()

    assert [line.result for line in z.lines] == ["−7", "0", "2.1972"]
    # The last is 0.899998.
    assert [line.result for line in a.lines] == ["0.0009", "0.5", "0.9000"]
    assert [*a.outcome.values.values()] == [["0.0009", "0.5", "0.9000"]]


@pytest.mark.parametrize(
    ("test", "met", "unmet"),
    [
        ("z > 0", "z > 0", r"z \le 0"),
        ("z + 1 == 2", "z + 1 = 2", r"z + 1 \ne 2"),
        ("z", r"z \ne 0", "z = 0"),
        ("(z > 0) and (z < 1)", r"[z > 0] \wedge [z < 1]", r"\neg ([z > 0] \wedge [z < 1])"),
    ],
)
def test_a_formula_with_cases_has_no_word_to_translate(test, met, unmet):
    fields = {"title": "Cases", "text": "Find $y$.", "givens": {"z": "tenths(-2, 2)"}}
    question = QuestionFile("cases", fields | {"steps": {"y": f"where({test}, z, 3)"}})

    (step,) = question.pin({"z": 0.5}).solution()

    assert step.formula == rf"y = \begin{{cases}} z & {met} \\ 3 & {unmet} \end{{cases}}"


@pytest.mark.parametrize("template", bank.templates())
def test_the_printed_arithmetic_adds_up_and_its_results_earn_full_marks(template):
    for variant in some(template):
        answers = variant.key
        for step in variant.solution():
            for line in step.lines:
                half_a_unit = 0.5 * 10 ** -len(line.result.partition(".")[2])
                assert evaluate(line.arithmetic) == pytest.approx(
                    evaluate(line.result), abs=half_a_unit + 1e-9
                )
            if isinstance(step.outcome, Values):
                (answers[step.name],) = step.outcome.values.values()

        assert {mark.verdict for mark in variant.grade(answers).parts.values()} == {"correct"}


@pytest.mark.parametrize("template", ["forward-pass", "batch-forward", "parameter-count"])
def test_the_numpy_snippet_reproduces_the_key(template):
    for variant in some(template):
        names = {}
        exec(variant.code(), names)

        assert all(np.allclose(names[part], value) for part, value in variant.key.items())


def test_hints_give_each_steps_method_and_no_result():
    hints = [text.blocks(hint, "en") for hint in example().hints()]

    assert len(hints) == 4
    assert "add any bias" in hints[0]
    assert not any("0." in hint for hint in hints)


def test_the_solution_stops_at_the_last_part_asked():
    assert [step.name for step in example(ask=["a1"]).solution()] == ["z1", "a1"]
