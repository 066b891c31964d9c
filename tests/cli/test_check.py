import json
import re
from pathlib import Path

import pytest
from click.testing import CliRunner

from grader.cli import main

GUIDE = (Path(__file__).parents[2] / "docs" / "python-templates.md").read_text("utf-8")
EXAMPLE = re.search(r"```python\n(.*?)```", GUIDE, re.DOTALL)[1]


@pytest.fixture
def grader(tmp_path):
    def run(source, *arguments, stdin=None):
        (tmp_path / "sigmoid_neuron.py").write_text(source)
        return CliRunner().invoke(main, arguments, input=stdin, env={"GRADER_QUESTIONS_DIR": str(tmp_path)})

    return run


def test_every_template_that_ships_is_clean():
    result = CliRunner().invoke(main, ["check", "--seeds", "1"])

    assert (result.exit_code, "FAIL" in result.output) == (0, False), result.output


def test_the_guides_example_is_short_and_clean(grader):
    result = grader(EXAMPLE, "check", "sigmoid-neuron", "--seeds", "30")

    assert len(EXAMPLE.splitlines()) < 40
    assert result.exit_code == 0, result.output


def test_the_guides_example_names_its_mistake_and_follows_through(grader):
    given = {"x": [1, 2], "w": [0.5, -1], "b": 2}
    line = {"template": "sigmoid-neuron", "given": given, "answers": {"z": "-1.5", "a": "0.1824"}}

    parts = json.loads(grader(EXAMPLE, "grade", "-", stdin=json.dumps(line)).stdout)["parts"]

    assert (parts["z"]["mistake"], parts["a"]["verdict"]) == ("bias_omitted", "follow_through")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (
            "import Mistake, Template, Values, _, sigmoid",
            "import Mistake, Template, Values, sigmoid; _ = str",
        ),
        ('"x": x.tolist(), "w": w.tolist()', '"x": x, "w": w'),
        ("draw.integers(-3, 3, inputs)", "[draw.tenths(-3, 3) for n in range(inputs)]"),
        ("draw.tenths(-2, 2)", "draw.choice([-2, -0.5, 1, 1.5, 2])"),
        ("return sigmoid(z)", "return np.mean(np.stack([sigmoid(z), sigmoid(z / 3), sigmoid(2 * z)]))"),
        ("return sigmoid(z)", "return np.clip(sigmoid(z), 0.05, 0.95)"),
    ],
    ids=["plain strings", "arrays shown", "plain list", "sometimes whole", "mean", "clip"],
)
def test_other_styles_of_writing_a_template_work(grader, old, new):
    source = "import numpy as np\n" + EXAMPLE.replace(old, new)

    result = grader(source, "check", "sigmoid-neuron", "--seeds", "10", "--set", "difficulty=medium")

    assert old in EXAMPLE
    assert result.exit_code == 0, result.output
    assert "sigmoid-neuron" in grader(source, "questions").stdout


@pytest.mark.parametrize(
    ("old", "new", "report"),
    [
        ("return sigmoid(z)", "return 1 / (1 + math.exp(-z))", "Use NumPy's functions"),
        ("return sigmoid(z)", "sigmoid(z)", "The step a returns nothing"),
        ("def a(z)", "def a(y)", "takes 'y', which is none of x, w, b"),
        (", lambda w, x: w @ x", "", "A mistake needs a function"),
        ("@template.step", "# ", "has no step to ask"),
        ("mistakes=[NO_BIAS]", "kind=Count()", "z is a Count, but gives"),
    ],
)
def test_a_slip_of_the_authors_is_told_in_words(grader, old, new, report):
    source = "import math; from grader.engine import Count\n" + EXAMPLE.replace(old, new)

    assert report in grader(source, "check", "sigmoid-neuron", "--seeds", "5").output


@pytest.mark.parametrize("command", ["check", "generate", "questions"])
def test_a_faulty_file_is_named_when_its_template_has_another_name(grader, command):
    source = EXAMPLE.replace('"sigmoid-neuron"', '"week-two"').replace("Values, ", "")

    result = grader(source, command, "week-two")

    assert result.exit_code == 1
    assert "Skipped sigmoid_neuron.py: NameError: name 'Values'" in result.stderr


def test_a_step_that_raises_stops_neither_other_lines_nor_the_marking_of_a_wrong_value(grader):
    source = EXAMPLE.replace("return sigmoid(z)", "return sigmoid(z) if z < 50 else 1 // 0")
    lines = [
        {"template": "sigmoid-neuron", "given": {"x": [1], "w": [1], "b": b}, "answers": {"z": 99, "a": 0.3}}
        for b in (99, 1)
    ]

    result = grader(source, "grade", "-", stdin="\n".join(map(json.dumps, lines)))

    failed, marked = map(json.loads, result.stdout.splitlines())
    assert failed["error"].startswith("sigmoid_neuron.py failed: ZeroDivisionError")
    assert (result.exit_code, marked["parts"]["a"]["verdict"]) == (1, "incorrect")


def test_a_crash_while_drawing_is_one_sentence(grader):
    source = EXAMPLE.replace("    inputs = {", '    1 / (difficulty != "hard")\n    inputs = {')

    result = grader(source, "generate", "sigmoid-neuron", "--set", "difficulty=hard")

    assert result.stderr == "Error: sigmoid_neuron.py failed: ZeroDivisionError: division by zero (line 11)\n"


def test_a_given_that_does_not_fit_an_own_template_is_refused(grader):
    line = {"template": "sigmoid-neuron", "given": {"x": [1], "w": [1, 2], "b": 2}, "answers": {}}

    assert "do not fit z" in grader(EXAMPLE, "grade", "-", stdin=json.dumps(line)).stderr


@pytest.mark.parametrize(
    ("old", "new", "report"),
    [
        (
            "    inputs = {",
            "    1 / draw.integer(0, 15)\n    inputs = {",
            r"crash in sigmoid_neuron.py, line 11",
        ),
        ("lambda w, x: w @ x", "lambda w, x, b: b + w @ x", r"seed 0: bias_omitted goes unseen at z"),
        (
            "    inputs = {",
            "    draw = type(draw)(draw.integer(1, 300))\n    inputs = {",
            "too few distinct variants",
        ),
        ("draw.tenths(-2, 2)", "next(TICKS) / 1000", "the same seed gives another variant"),
        (
            "return sigmoid(z)",
            "return sigmoid(z) + next(TICKS) % 7 / 100 if z < 50 else z",
            "the key of a fails its own marking",
        ),
        ("return sigmoid(z)", "return sigmoid(z) + 0.1 * (z / 3 * 3 >= z - 1e-9)", "honest rounding loses"),
    ],
    ids=["crash", "unseen", "few", "unseeded", "key", "rounding"],
)
def test_a_fault_in_a_template_is_reported(grader, old, new, report):
    source = "TICKS = iter(range(10**9)); import numpy as np; " + EXAMPLE.replace(old, new)
    # Only repeats take many draws to show.
    seeds = "200" if report == "too few distinct variants" else "30"

    result = grader(source, "check", "sigmoid-neuron", "--set", "difficulty=medium", "--seeds", seeds)

    assert result.exit_code == 1
    assert re.search(report, result.output), result.output


@pytest.mark.parametrize(
    "source", ["def (", "raise SystemExit", "x = 1", EXAMPLE.replace("sigmoid-neuron", "shapes")]
)
def test_a_broken_file_is_named_and_the_rest_still_load(grader, source):
    result = grader(source, "questions")

    assert result.exit_code == 0
    assert "Skipped sigmoid_neuron.py" in result.stderr
    assert "forward-pass" in result.stdout
