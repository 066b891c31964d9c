import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.engine.parsing.formulas import read_formula, typeset_formula
from grader.engine.parsing.programs import Interpreter
from grader.engine.parsing.recording import CodeFails
from grader.errors import Unreadable
from grader.render import mathml

rng = np.random.default_rng(0)
X, W, G = rng.normal(size=(4, 3)), rng.normal(size=(2, 3)), rng.normal(size=(4, 3))
b, x, w, labels = rng.normal(size=2), rng.normal(size=3), rng.normal(size=3), np.array([2, 0, 1, 2])
INPUTS = {
    "z": 0.7,
    "y": 0.2,
    "y_hat": 0.9,
    "theta0": 1.5,
    "eta": 0.1,
    "X": X,
    "W": W,
    "W1": W,
    "G": G,
    "b": b,
    "x": x,
    "w": w,
    "labels": labels,
}
SYMBOLS = dict.fromkeys(INPUTS, "")
S = 1 / (1 + math.exp(-0.7))
SOFTMAX = np.exp(X) / np.exp(X).sum(1, keepdims=True)

SPELLINGS = [
    (
        S * (1 - S),
        [
            "σ(z)(1 − σ(z))",
            "σ(z)·(1-σ(z))",
            "sigmoid(z)[1 - sigmoid(z)]",
            "e^(-z) / (1 + e^(-z))^2",
            "e^-z/(1+e^-z)²",
            "e⁻ᶻ/(1+e⁻ᶻ)²",
            r"\frac{e^{-z}}{\left(1+e^{-z}\right)^{2}}",
            "σ(z) σ(-z)",
            r"$\sigma'(z) = \sigma(z)\,(1-\sigma(z))$",
            r"\frac{d\sigma}{dz} = \sigma(z) \cdot (1 - \sigma(z))",
            "s = 1/(1+np.exp(-z)); s*(1-s)",
            "s = σ(z)\ns(1-s)",
            "a(1-a), where a = σ(z)",
            "dσ/dz = a·c with a = σ(z) and c = 1 - a",
            "a(1-a) যেখানে a = σ(z)",
            "σ(z)(1-σ(z)), σ(z) = 1/(1+e^-z)",
            "σ(z) = 1/(1+e^-z), σ'(z) = σ(z)(1-σ(z))",
            "s ← σ(z).(1-σ(z))",
            "σ(z) - σ²(z)",
            "Sigmoid(Z)(১ - sigmoid(z))",
            "math.exp(-z) / (1 + math.e ** -z) ** 2",
            "1/4 sech^2(z/2)",
            "¼(1 - tanh²(0.5z))",
            "𝜎(𝑧)(1−𝜎(𝑧))",
            "from scipy.special import expit\nexpit(z) * (1 - expit(z))",
            "f = lambda t: 1 / (1 + exp(-t))\nf(z) * f(-z)",
        ],
    ),
    (
        1.4,
        [
            "2z",
            "2 z",
            "z⌊3z⌋",
            r"z \lceil 2z \rceil",
            "z floor(3z)",
            "z·2",
            "|−2z|",
            "√(4z²)",
            r"\sqrt{4z^2}",
            "2z 1[z > 0]",
            "max(0, 2z)",
            "2ReLU(z)",
        ],
    ),
    (
        0.7 * 1.5 * 0.1,
        ["ηθ₀(ŷ − y)", r"\eta \theta_0 (\hat{y} - y)", "eta*theta0*(yhat-y)", r"\eta\theta_{0}(\hat y-y)"],
    ),
    (
        -(0.2 * math.log(0.9) + 0.8 * math.log(0.1)),
        ["-y ln ŷ - (1-y) log(1-ŷ)", "-[y log(y_hat) + (1-y)ln(1-y_hat)]"],
    ),
    (
        W @ x + b,
        [
            "Wx + b",
            "W·x+b",
            "W^[1] x + b",
            "W_1x + b",
            r"\mathbf{W}\mathbf{x} + \mathbf{b}",
            "W.dot(x) + b",
            "x W^T + b",
        ],
    ),
    (
        w @ x,
        [
            "w^T x",
            "wᵀx",
            "w·x",
            r"\sum_{i=1}^{n} w_i x_i",
            "Σ wᵢxᵢ",
            "sum(a * c for a, c in zip(w, x))",
            "np.inner(w, x)",
        ],
    ),
    (
        np.outer(b, x),
        [
            "b x^T",
            r"b\,x^\top",
            "b[:, None] * x",
            "b[:, np.newaxis] @ x.reshape(1, -1)",
            "np.einsum('i,j->ij', b, x)",
        ],
    ),
    (
        np.maximum(0, X @ W.T + b),
        [
            "ReLU(XW^T + b)",
            "ReLU(XW' + b)",
            "np.clip(X.dot(W.T) + np.tile(b, (len(X), 1)), 0, None)",
            "```python\nZ = np.matmul(X, W.transpose()) + b\nZ[Z < 0] = 0\n```",
            "import numpy as xp\n\ndef layer(X: xp.ndarray, W, b) -> xp.ndarray:\n"
            '    """One layer."""\n    out = None  # to do\n    N, D = X.shape\n'
            "    out = X.reshape(N, np.prod(X.shape[1:])) @ W.T + b\n    assert out.shape == (N, 2)\n"
            "    return xp.where(out > 0, out, 0), (X, W)",
            "def act(t):\n\treturn t * (t > 0).astype(float)\nA = act(X @ W.T + b)\nprint('A:', A)",
            "A = np.zeros((X.shape[0], W.shape[0]))\nfor i in range(4):\n  for j in range(2):\n"
            "    A[i, j] = max(0, np.dot(X[i], W[j]) + b[j])\nreturn A",
            "rows = []\nfor row in X:\n    rows.append(F.relu(W @ row + b))\nnp.array(rows)",
        ],
    ),
    (
        G * (X > 0),
        [
            "d = np.array(G, copy=True)\nd[X <= 0] = 0\nreturn d",
            "G ⊙ (X > 0)",
            "G * np.int64(X > 0)",
            "G * np.heaviside(X, 0)",
        ],
    ),
    (
        SOFTMAX,
        [
            "def softmax(X, T=1.0):\n"
            "    e = np.exp((X - X.max(axis=-1, keepdims=True)) / T)\n    if e.ndim == 1:\n"
            "        return e / e.sum()\n    return e / np.array([np.sum(e, axis=1)]).T",
            "E = torch.exp(X)\nE /= E.sum(dim=1, keepdim=True)",
            "(np.exp(X).T / np.exp(X).sum(1)).T",
        ],
    ),
    (
        SOFTMAX - np.eye(3)[labels],
        [
            "p = softmax(X, axis=1).copy()\np[np.arange(len(X)), labels] -= 1",
            "softmax(X) - np.eye(3)[labels]",
        ],
    ),
    (np.where(abs(X) > 9, 0, X), ["X[abs(X) > 9] = 0.1 * X[abs(X) > 9]"]),
]
REFUSED = [
    "__import__('os').getpid()",
    "z.__class__",
    "import os\nz",
    "open('x')",
    "eval('1')",
    "np.load('x')",
    "np.random.rand(3)",
    "z.real",
    "while z:\n  z",
    "9**9**9",
    "1e999",
    "pad(outer(x, x), 99999)",
    "(" * 3000,
    "-" * 3000 + "z",
    "z+" * 1500 + "z",
    "z" * 5000,
    "np.zeros((10**6, 10**6))",
    "np.eye(1000) @ np.eye(1000)",
    "for i in range(10**9):\n  z += 1",
    "for i in range(999):\n  for j in range(999):\n    z += 1",
    "def f(t):\n  return f(t)\nf(z)",
    "a = [z, z]\nfor i in range(60):\n  a = [a, a]\na",
    "import numpy\na = [z]\nfor i in range(22):\n  a = a + a\nz",
    "a = (z,)\nfor i in range(22):\n  a += a\nz",
    "a = [np.eye(400) for i in range(9)]\nz",
    pytest.param("0x" + "f" * 3900, id="hexadecimal"),
    "grad(z * z, z)",
    "σ'(z)",
    "q + 1",
    "z3",
    "2 3",
    "(z",
    "z +",
    "'z'",
    "# nothing",
    "np.exp()",
    "1j",
    "f'{z}'",
    "\0",
    "\ud800",
    "np.tile(X, (5000, 5000))",
    "'a' * 10**9",
    "X[np.zeros((999, 1)), np.zeros(999)]",
    {},
    True,
    [["z"]],
]


def value_of(typed):
    with np.errstate(all="ignore"):
        return Interpreter(INPUTS, "A").result(read_formula(typed, SYMBOLS))


@pytest.mark.parametrize(("typed", "meant"), [(t, meant) for meant, typings in SPELLINGS for t in typings])
def test_a_formula_is_read_as_meant_and_can_be_typeset(typed, meant):
    np.testing.assert_allclose(np.squeeze(value_of(typed)), meant, rtol=1e-12, strict=True)
    for line in typeset_formula(read_formula(typed, SYMBOLS), SYMBOLS) or ():
        assert "merror" not in {node.tag for node in mathml.tree(line).walk()}


@pytest.mark.parametrize("typed", [typed for _meant, typings in SPELLINGS for typed in typings][::2])
def test_a_run_that_is_repeated_on_other_inputs_gives_what_a_new_run_does(typed):
    program, run = read_formula(typed, SYMBOLS), Interpreter(INPUTS, "A")
    other = {name: np.float64(v) * 0.9 for name, v in INPUTS.items()} | {
        "X": -X,
        "labels": labels[::-1] + 0.0,
    }
    run.result(program)

    if (repeated := run.again(other)) is not None:
        np.testing.assert_array_equal(repeated, Interpreter(other, "A").result(program))
    else:
        assert "for " in typed or "[" in typed


@pytest.mark.parametrize("typed", REFUSED, ids=lambda typed: ascii(typed)[:30])
def test_what_is_outside_the_language_or_past_a_limit_is_refused_briefly(typed):
    with pytest.raises(Unreadable) as caught:
        value_of(typed)

    assert 15 < len(str(caught.value.message).encode()) < 250


def test_shapes_that_do_not_fit_are_told_with_the_students_own_words():
    with pytest.raises(CodeFails, match=r"In X @ W, the shapes \(4, 3\) and \(2, 3\) do not fit"):
        value_of("np.maximum(0, X @ W + b)")


@pytest.mark.parametrize(
    ("typed", "tex"),
    [("1/2z", r"\frac{1}{2} \, z"), ("e^2z", r"e^{2} \, z"), ("-z^2", "-z^{2}"), ("(-z)**2", "(-z)^{2}")],
)
def test_the_typeset_formula_shows_how_a_doubtful_one_was_read(typed, tex):
    assert typeset_formula(read_formula(typed, SYMBOLS), SYMBOLS) == [tex]


def test_a_function_that_is_the_task_must_be_written_out():
    for typed in ("softmax(X)", "X.softmax(1)", "scipy.special.softmax(X)", "softmax = 1\nF.softmax(X)"):
        with pytest.raises(Unreadable, match="without softmax"):
            read_formula(typed, SYMBOLS, ["softmax"])


PIECES = [
    *"zxXWb012.,:()[]{}+-*/^@|=<> \n'σ²√·",
    "np.",
    "exp",
    "sum",
    "max",
    ".T",
    ".shape",
    "axis=",
    "None",
    "\\frac",
    "len",
    "range",
    "lambda ",
    " if ",
    " else ",
    " for z in ",
    "return ",
    "def f(z):",
    "eye",
    "stack",
    "reshape",
]


@settings(derandomize=True, database=None, deadline=None, max_examples=400)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=9).map("".join))
def test_any_text_gives_numbers_or_a_message(typed):
    try:
        typeset_formula(read_formula(typed, SYMBOLS), SYMBOLS)
        assert np.asarray(value_of(typed)).dtype == float
    except (Unreadable, CodeFails) as refusal:
        assert str(refusal.message).isprintable()
