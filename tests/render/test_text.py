import pytest

from grader import bank
from grader.engine.content import Code, Table, Values
from grader.language import tex
from grader.render import text


@pytest.mark.parametrize(
    ("source", "spelt"),
    [
        (r"z^{[\ell]} = W^{[\ell]} a^{[\ell-1]} + b^{[\ell]}", "z^[ℓ] = W^[ℓ] a^[ℓ−1] + b^[ℓ]"),
        (r"\sigma(z) = \frac{1}{1 + e^{-z}}", "σ(z) = 1 / (1 + e^(−z))"),
        (r"\frac{1}{2}(\hat{y} - y)^2", "(1 / 2) (ŷ − y)²"),
        (r"\frac{a + b}{2 c}", "(a + b) / (2c)"),
        (r"\left(\frac{a}{b}\right)^2", "(a / b)²"),
        (r"\mathrm{ReLU}(z) = \max(0, z)", "ReLU(z) = max(0, z)"),
        (r"L = -y \ln p", "L = −y ln p"),
        (r"W^\top x_{12} \cdot \sigma'(z)", "Wᵀ x₁₂ · σ′(z)"),
        (r"A \begin{bmatrix} 1 & -2 \\ 3 & 4 \end{bmatrix}", "A[1, −2; 3, 4]"),
    ],
)
def test_tex_is_spelt_out_without_changing_its_meaning(source, spelt):
    assert text.inline(tex(source), "en") == spelt


def test_matrices_are_aligned_side_by_side():
    assert text.blocks([Values({"W": [[0.3, -2], [-10.5, 1]], "b": [1, 2], "c": 3})], "en").splitlines() == [
        "    W = ⎡   0.3  -2 ⎤    b = ⎡ 1 ⎤    c = 3",
        "        ⎣ -10.5   1 ⎦        ⎣ 2 ⎦",
    ]


def test_tables_are_aligned_and_code_is_numbered():
    blocks = [Table(["Point", tex("x_1")], [["A", -1.5], ["B", 2]]), Code("a = 1\nb = 2\n", numbered=True)]

    assert text.blocks(blocks, "en").splitlines() == [
        "    Point    x₁",
        "    -----  ----",
        "    A      -1.5",
        "    B         2",
        "",
        "     1  a = 1",
        "     2  b = 2",
    ]


def test_a_question_says_what_to_answer_and_its_solution_adds_up():
    layer = {"W": [[0.3, -0.2], [0.5, 0.1]], "b": [0.1, -0.1], "activation": "sigmoid"}
    variant = bank.template("forward-pass").pin({"x": [1, 0.5], "layers": [layer]})

    question = text.question(variant, "en")

    assert "z1: z^[1] (2 numbers)" in question
    assert question.endswith("Decimal places to keep: 4.")
    assert "0.5744" not in question
    assert "0.3 × 1 + (−0.2) × 0.5 + 0.1 = 0.3\n" in text.solution(variant.solution(), "en")


def test_a_choice_lists_its_options_and_asks_for_no_decimals():
    variant = bank.template("written-choice").pin({"text": "Which?", "options": ["One", "Two"], "answer": 2})

    assert text.question(variant, "en").endswith("(choose one)\n        a) One\n        b) Two")
