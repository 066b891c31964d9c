import json
import math
import re
import tomllib
from pathlib import Path

import pytest
import tomli_w

from grader import bank
from grader.engine import DIFFICULTIES
from grader.engine.checking import check
from grader.engine.question_files import FileError, corrected, keeping_order, load
from grader.errors import Refusal
from grader.render import html

GUIDE = re.findall(
    r"```toml\n(.*?)```", (Path(__file__).parents[3] / "docs/templates.md").read_text("utf-8"), re.S
)
NEURON = tomllib.loads(GUIDE[0])
NUMBERS = {"x": [1, 2], "w": [0.5, -1], "b": 2}


def question(steps, givens=None, text="Work it out.", **fields):
    return load({"title": "Test", "text": text, "givens": givens or {}, "steps": steps, **fields})


def shown(variant, language="en"):
    return str(html.blocks(variant.question(), language))


def again(variant):
    return bank.variant(json.loads(json.dumps(variant.record(), sort_keys=True)))


def test_the_guides_first_file_has_the_key_from_paper_and_follows_a_mistake_through():
    variant = load(NEURON).pin(NUMBERS)

    marks = variant.grade({"z": "-1.5", "a": "0.1824", "dw": "0.1491, 0.2982"}).parts

    assert variant.key == {
        "z": 0.5,
        "a": pytest.approx(0.622459),
        "dw": pytest.approx([0.235004, 0.470007], abs=1e-6),
    }
    assert [mark.verdict for mark in marks.values()] == ["incorrect", "follow_through", "follow_through"]
    assert marks["z"].mistake == "term_omitted"


def test_the_guides_files_pass_the_check():
    cases = next(block for block in GUIDE if block.startswith("[cases"))
    for text in (GUIDE[0] + cases, next(block for block in GUIDE if "using" in block)):
        for difficulty in DIFFICULTIES:
            assert check(load(tomllib.loads(text)), {"difficulty": difficulty}, range(3), shown) == []


def test_a_case_replaces_adds_and_removes_in_the_order_of_need():
    cases = {
        "easy": {"steps": {"dw": False}},
        "hard": {"steps": {"a": "relu(s)", "s": "2 * z"}, "require": ["z > 0"]},
    }
    template = load(NEURON | {"cases": cases})

    easy, hard = (again(template.configure({"difficulty": level}).draw(1)) for level in ("easy", "hard"))

    assert (list(easy.key), list(hard.key)) == (["z", "a"], ["z", "s", "a", "dw"])
    assert hard.key["a"] == pytest.approx(2 * hard.key["z"])


def test_the_formula_decides_the_kind_of_answer_whatever_is_drawn():
    givens = {"n": "integer(2, 4)", "X": "integers(-9, -1, (n, 3))", "c": "choice([1, 0.5])"}
    template = question(
        {"total": "sum(X)", "shape": "X.T.shape", "size": "prod(shape)", "part": "c * n"}, givens
    )

    for seed in range(6):
        variant = again(template.configure().draw(seed))
        n, total = variant.given["n"], sum(map(sum, variant.given["X"]))

        assert [part.kind for part in variant.parts] == ["count", "shape", "count", "numbers"]
        assert variant.grade({"total": str(total), "shape": f"3x{n}", "size": 3 * n}).score == 0.75
        assert variant.grade({"shape": "(7,)", "size": "8"}).score == 0


def test_what_the_text_shows_is_not_listed_again_and_a_hidden_given_is_nowhere():
    givens = {"n": 37, "v": [41, 43], "lambda": 0.59, "h": {"value": 0.6173, "show": False}}
    template = question(
        {"y": "n * lambda * v + h"},
        givens,
        "{{ n }}, {{ v[0] }}, {{ v[1] }}",
        text_bn="ক {{ n }} {{ v[0] }} {{ v[1] }}",
    )
    variant = template.configure().draw(0)

    assert [shown(variant).count(number) for number in ("37", "41", "0.59")] == [1, 1, 1]
    assert "ক 37" in shown(variant, "bn")
    assert (
        "0.6173"
        not in f"{shown(variant)}{variant.given}{variant.code()}{html.solution(variant.solution(), 'en')}"
    )


def test_a_given_that_is_worked_out_is_used_as_it_is_shown():
    variant = question({"y": "1000 * a"}, {"a": "sigmoid(0.5)", "b": "0.1 + 0.2"}).configure().draw(0)

    assert (variant.given, variant.key) == ({"a": 0.6225, "b": 0.3}, {"y": pytest.approx(622.5)})


def test_shuffled_choices_keep_their_order_when_stored_and_follow_the_students_own_sum():
    choice = {"value": "[z < 0, z > 0, z == 0]", "choices": ["Below", "Above", "On"], "shuffle": True}
    template = load(
        NEURON | {"steps": {"z": "w @ x + b", "side": choice}, "require": ["z > 0.2", "w @ x < -0.2"]}
    )
    variants = [again(template.configure().draw(seed)) for seed in range(12)]

    assert {variant.key["side"] for variant in variants} == {"a", "b", "c"}
    for variant in variants:
        z = variant.key["z"] - variant.given["b"]
        assert variant.grade({"side": "above"}).parts["side"].verdict == "correct"
        assert variant.grade({"z": f"{z:.4f}", "side": "below"}).parts["side"].verdict == "follow_through"


def test_a_correction_changes_the_key_and_not_what_the_student_saw():
    record = load(NEURON | {"steps": {"z": "w @ x - b"}}).pin(NUMBERS).record()

    variant = bank.variant(corrected(record, NEURON | {"text": "Other words.", "steps": {"z": "w @ x + b"}}))

    assert variant.key == {"z": 0.5}
    assert "sigmoid" in shown(variant)
    for steps in ({"y": "w @ x"}, {"z": "w * x"}, {"z": "w @ x + c"}):
        with pytest.raises(Refusal):
            corrected(record, NEURON | {"givens": NEURON["givens"] | {"c": 1}, "steps": steps})


def test_a_step_may_be_written_as_mathematics():
    variant = question({"z": "w·x + 2b", "a": "σ(z)(1 − σ(z))", "n": "⌊z/2⌋"}, NUMBERS).pin(NUMBERS)

    assert variant.key == {"z": 2.5, "a": pytest.approx(0.0701037), "n": 1}


def test_an_array_of_three_axes_is_shown_and_asked():
    variant = question({"Y": "2 * X"}, {"X": [[[11, 12]], [[13, 14]]]}).configure().draw(0)

    assert all(str(number) in shown(variant) for number in range(11, 15))
    assert "28" in html.solution(variant.solution(), "en")
    assert variant.grade({"Y": "22 24; 26 28"}).score == 1


def test_steps_keep_their_order_through_toml():
    fields = NEURON | {"steps": {"z": "b", "a": {"value": "b", "hint": "h" * 120}, "c": "b"}}

    assert list(tomllib.loads(tomli_w.dumps(keeping_order(fields)))["steps"]) == ["z", "a", "c"]


@pytest.mark.parametrize(
    ("change", "place", "words"),
    [
        ({"steps": {"z": "outer(x, [1, 2, 3]) @ x"}}, "steps.z", "is 2 × 3 and x has 2 entries"),
        ({"steps": {"z": "w x"}}, "steps.z", "write @ for a dot product"),
        ({"steps": {"z": "W @ x"}}, "steps.z", "There is no W here"),
        ({"steps": {"z": "w @ y"}}, "steps.z", "There is no y here"),
        ({"steps": {"z": "a", "a": "z"}}, "steps.a", "from itself"),
        ({"steps": {"z": "9**9**9"}}, "steps.z", "too large"),
        ({"steps": {"z": "b / (b - b)"}}, "steps.z", "not a number"),
        ({"steps": {"z": "tenths(0, 1)"}}, "steps.z", "no tenths"),
        ({"steps": {"z": "ones((300, 300)) * b * b"}}, "steps.z", "too much work"),
        ({"steps": {"x": "b"}}, "steps.x", "already"),
        ({"steps": {"z": {"value": "b", "lable": "z"}}}, "steps.z.lable", "did you mean label"),
        (
            {"steps": {"z": {"value": "b", "mistakes": [{"id": "m", "value": "q"}]}}},
            "steps.z.mistakes.1",
            "no q",
        ),
        ({"steps": {"z": {"value": "7", "choices": ["a", "b"]}}}, "steps.z", "right choice"),
        ({"givens": NUMBERS | {"x": "tenths(0, 1, (9999, 9999))"}}, "givens.x", "2,500"),
        ({"givens": NUMBERS | {"x": "multiples(0.000001, 0, 99, 2)"}}, "givens.x", "100,000"),
        ({"givens": NUMBERS | {"x": [[1, 2], [3]]}}, "givens.x", "equally long"),
        ({"givens": NUMBERS | {"b": "integer(3)"}}, "givens.b", "integer(low, high)"),
        ({"givens": NUMBERS | {"b": math.nan}}, "givens.b", "nan"),
        ({"require": ["b < 5", "b > 5"]}, "require.2", "hardly ever"),
        ({"text": "Find {{ z }}."}, "text", "no z"),
        ({"text": "{{ b }}", "text_bn": "কিছু"}, "text_bn", "must show"),
        ({"decimals": 40}, "decimals", "from 2 to 8"),
        ({"cases": {"hard": {"givens": {"b": "c"}}}}, "cases.hard.givens.b", "no c"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_fault_is_told_at_its_place(change, place, words):
    with pytest.raises(FileError) as caught:
        load(NEURON | change)

    assert (caught.value.field, words in str(caught.value.message)) == (place, True), str(
        caught.value.message
    )


def test_a_mistake_that_only_some_draws_give_room_for_leaves_the_other_draws_in():
    mistakes = [{"id": "kept", "value": "z / 3 if z < 0 else None", "message": "No."}]
    template = question({"a": {"value": "relu(z) / 3", "mistakes": mistakes}}, {"z": "tenths(-2, 2)"})

    assert {template.configure().draw(seed).given["z"] > 0 for seed in range(12)} == {True, False}
    assert template.pin({"z": -1.0}).grade({"a": "-0.3333"}).parts["a"].mistake == "kept"
    assert template.pin({"z": 1.0}).grade({"a": "-0.3333"}).parts["a"].mistake != "kept"


def test_a_gradient_through_a_convolution_can_be_drawn_and_marked():
    steps = {"L": "sum(conv2d(X, K) ** 2)", "dK": "grad(L, K)"}
    template = question(steps, {"X": "tenths(-2, 2, (2, 3))", "K": "tenths(-1, 1, (2, 2))"})
    template.configure().draw(0)

    # The convolution gives 1 and 2, so the gradient is 2 times the first window and 4 times the second.
    variant = template.pin({"X": [[1, 2, 0], [0, 1, 3]], "K": [[1, 0], [0, 0]]})

    assert variant.grade({"L": 5, "dK": [[10, 4], [4, 14]]}).score == 1


def test_a_derived_mistake_that_leaves_no_matrix_is_dropped():
    variant = question({"a": "tril(c - K)"}, {"c": 5, "K": [[1, 2], [3, 4]]}).configure().draw(0)

    assert variant.grade({"a": [[6, 0], [8, 9]]}).parts["a"].mistake == "sign_reversed"


def test_a_drawn_word_can_choose_the_formula():
    template = question({"a": "relu(z) if f == 'ReLU' else z"}, {"z": -2.5, "f": "choice(['ReLU', 'none'])"})

    assert [template.pin({"f": word}).key["a"] for word in ("ReLU", "none")] == [0, -2.5]


@pytest.mark.parametrize(
    ("step", "is_tied"),
    [
        ({"value": "argmax(x)", "choices": ["A", "B", "C", "D"]}, lambda x: x.count(max(x)) > 1),
        ("grad(max_pool(x.reshape(2, 2), 2), x)", lambda x: x.count(max(x)) > 1),
        ("grad(maximum(1 - x, 0) * x, x)", lambda x: 1 in x),
        ("grad(relu(x - 2) + x, x)", lambda x: 2 in x),
    ],
)
def test_a_tie_that_leaves_two_right_answers_is_drawn_again(step, is_tied):
    configured = load(
        {"text": "Find it.", "givens": {"x": "integers(-3, 3, 4)"}, "steps": {"g": step}}
    ).configure()

    assert not any(is_tied(configured.draw(seed).given["x"]) for seed in range(30))
