import numpy as np
import pytest

from grader import bank
from grader.engine.question_files import FileError, load

GIVENS = {
    "z": "tenths(-3, 3)",
    "y": "choice([0, 1])",
    "c": 2,
    "X": "tenths(-2, 2, (4, 3))",
    "W": "tenths(-1, 1, (3, 3))",
    "L": "tenths(-2, 2, (4, 3)) + 900",
    "v": "tenths(-2, 2, 3)",
    "labels": "integers(0, 2, 4, zero=True)",
}


def variant_of(value, using, shown=None, earlier=None, text="Write it.", **fields):
    givens = {name: {"value": formula, "show": False} for name, formula in GIVENS.items()} | (shown or {})
    steps = (earlier or {}) | {"f": {"value": value, "answer": "formula", "using": using, **fields}}
    return load({"text": text, "givens": givens, "steps": steps}).configure().draw(3)


def marked(variant, typed):
    return variant.grade({"f": typed}).parts["f"]


@pytest.mark.parametrize(
    ("value", "using", "right", "wrong"),
    [
        ("grad(tanh(z), z)", "z", ["1 - tanh²z", "4/(e^z + e^-z)^2"], ["1 - z^2", "0.5"]),
        ("grad(relu(z), z)", "z", ["z > 0", "z >= 0", "1 if z > 0 else 0"], ["1", "z > 0.5"]),
        (
            "-log(sigmoid(z) if y else 1 - sigmoid(z))",
            "z y",
            ["ln(1 + e^z) - yz", "-log(1e-9 + σ((2y-1)z))"],
            ["-ln σ(z)"],
        ),
        ("c * c", "c", ["c^2"], ["2c", "4"]),
        ("v * (1 - v)", "v", ["v·(1-v)", "v(1-v)", "(v - v**2)[:, None]"], ["v^T(1-v)"]),
        (
            "X.T @ X @ v",
            "X v",
            ["X^T * X * v", "f = X.T @ X @ v\nother = X @ v"],
            ["np.transpose(X) * X * v", "f = X.T @ X @ v\ng = f * f"],
        ),
        (
            "X - max(X, axis=1, keepdims=True)",
            "X",
            [
                "X - X.max(dim=1, keepdim=True).values",
                "X - X.max(1, keepdim=True)[0]",
                "top, _ = torch.max(X, 1)\nX - top[:, None]",
            ],
            ["X - X.max(axis=1, keepdims=True)[0]"],
        ),
        ("X / std(X)", "X", ["X * torch.rsqrt(X.var(unbiased=False))"], ["X / X.std(correction=1)"]),
        (
            "relu(X @ W.T + v)",
            "X W v",
            ["Z = F.linear(X, W, v)\nZ.masked_fill(Z < 0, 0)"],
            ["F.linear(X, W)"],
        ),
        ("X / sum(X * X, axis=0)", "X", ["X / sum(X * X)"], ["X / np.sum(X * X)"]),
        (
            "-mean(X[arange(len(X)), labels])",
            "X labels",
            ["-np.sum(X * np.eye(3)[labels]) / 4"],
            ["-X.mean()"],
        ),
    ],
)
def test_a_formula_is_marked_by_its_values(value, using, right, wrong):
    variant = variant_of(value, using)

    verdicts = [marked(variant, typed).verdict for typed in (variant.key["f"], *right, *wrong)]

    assert verdicts == ["correct"] * (1 + len(right)) + ["incorrect"] * len(wrong)


def test_a_number_that_the_student_sees_may_be_typed_and_a_step_may_be_used():
    variant = variant_of(
        "grad(a, z)", "a", {"k": "integer(3, 9)"}, {"a": {"value": "sigmoid(k * z)", "ask": False}}
    )

    assert marked(variant, f"{variant.given['k']}a(1-a)").verdict == "correct"
    assert marked(variant, "a(1-a)").mistake == "factor_omitted"


@pytest.mark.parametrize(
    ("value", "typed", "mistake"),
    [
        ("softmax(L, axis=1)", "E = np.exp(L)\nE / E.sum(1, keepdims=True)", "overflow"),
        ("softmax(X, axis=1)", "np.exp(X) / np.exp(X).sum(axis=1)", "no_keepdims"),
        ("softmax(X, axis=1)", "np.exp(X) / np.exp(X).sum(axis=0, keepdims=True)", "wrong_axis"),
        ("softmax(X, axis=1)", "E = np.exp(X - X.max(1))\nE / E.sum(1)", "no_keepdims"),
        ("softmax(X, axis=1)", "np.exp(X) / np.sum(np.exp(X))", "wrong_axis"),
        ("softmax(X, axis=1)", "np.exp(X) / np.exp(X).sum(0, keepdims=True)", "wrong_axis"),
        ("relu(X @ W) @ W", "relu(X * W) * W", "entrywise_product"),
        ("X @ W + v", "X * W + v", "entrywise_product"),
        ("X @ W.T + v", "np.dot(X, W) + v", "transposed"),
        ("X @ W + v", "X @ W", "term_omitted"),
        ("v - X", "X - v", "sign_reversed"),
        ("v - X", "v * X", "declared"),
        ("v - X", "v * v + X", None),
    ],
)
def test_a_usual_mistake_is_named(value, typed, mistake):
    mistakes = [{"id": "declared", "value": "v * X", "message": "No."}]
    variant = variant_of(value, "X W L v", text="Write NumPy.", mistakes=mistakes)

    assert (marked(variant, typed).verdict, marked(variant, typed).mistake) == ("incorrect", mistake)


def in_code_it(case, part, typed):
    return bank.template("code-it").configure({"case": case}).draw(1).grade({part: typed}).parts[part]


@pytest.mark.parametrize(
    ("typed", "verdict"),
    [
        ("-np.sum(Y * np.log(P + 1e-5)) / m", "correct"),
        ("tiny = 10 ** -4\n-np.sum(Y * np.log(tiny + np.clip(P, tiny, 1 - tiny))) / m", "correct"),
        ("-np.sum(Y * np.log(P + np.finfo(float).eps)) / (m + 1e-3)", "correct"),
        ("-np.sum(Y * np.log(P + 0.01)) / m", "incorrect"),
        ("-np.sum(Y * np.log(P)) / m + 1e-3", "incorrect"),
        ("-np.sum(Y * np.log(P) + 1e-3) / m", "incorrect"),
    ],
)
def test_a_guard_against_zero_costs_nothing_but_another_small_number_does(typed, verdict):
    assert in_code_it("cross_entropy", "L", typed).verdict == verdict


@pytest.mark.parametrize("eps", [1e-8, "choice([1e-8])"])
def test_an_epsilon_that_is_named_must_be_in_its_place(eps):
    variant = variant_of("z - lr * z / (sqrt(z * z) + eps)", "z lr eps", {"eps": eps, "lr": 0.001})
    right = ["z - lr z / (|z| + ε)", "z - 0.001 z / (|z| + 10^-8)", "eps = 1e-8\nz - lr * z / (abs(z) + eps)"]
    wrong = ["z - lr z / |z|", "z - lr z / √(z² + ε)", "z - lr z / |z| + ε", "z - lr z / (|z| + 1e-3)"]

    assert [marked(variant, typed).score for typed in right + wrong] == [1] * 3 + [0] * 4


@pytest.mark.parametrize(
    "typed",
    [
        "-np.log(P[np.where(Y == 1)]).mean()",
        "L = 0\nfor p, y in zip(P.ravel(), Y.ravel()):\n if y == 0:\n  continue\n L -= log(p) / m",
        "L = 0\nfor p, y in zip(P, Y):\n for j in range(k):\n  if y[j]:\n   break\n L -= log(p[j]) / m",
    ],
)
def test_code_may_pick_entries_by_their_places_or_in_a_loop(typed):
    assert in_code_it("cross_entropy", "L", typed).verdict == "correct"


def test_a_small_number_that_the_key_has_must_be_typed():
    variant = variant_of("v / sqrt(v * v + 0.001)", "v")

    verdicts = [marked(variant, f"v / sqrt(v^2 + {small})").verdict for small in ("1e-3", "1e-8")]

    assert verdicts == ["correct", "incorrect"]


@pytest.mark.parametrize("size", range(2, 7))
def test_no_number_passes_for_a_size_that_is_drawn_and_not_shown(size):
    assert in_code_it("squared_error", "L", f"np.sum((P - Y) ** 2) / {size}").verdict == "incorrect"
    assert in_code_it("squared_error", "L", f"np.mean((P - Y) ** 2) * {size}").verdict == "incorrect"


@pytest.mark.parametrize(
    ("value", "shown", "mistake"),
    [("mean(u)", "", "fixed_size"), ("mean(u)", "n", None), ("mean(u)", "u", None)],
)
def test_a_size_may_be_typed_where_the_student_sees_it(value, shown, mistake):
    givens = {"n": "integer(2, 3)", "u": "tenths(-2, 2, n)"}
    variant = variant_of(value, "u", {n: {"value": v, "show": n == shown} for n, v in givens.items()})

    mark = marked(variant, f"sum(u) / {variant.values['n']}")

    assert (mark.verdict == "correct", mark.mistake) == (not mistake, mistake)


def test_a_key_that_holds_a_size_is_right_for_its_own_variant():
    givens = {"n": "integer(2, 9)", "u": "tenths(-2, 2, n)"}
    variant = variant_of(
        "grad(mean(u * u), u)", "u", {n: {"value": v, "show": False} for n, v in givens.items()}
    )

    assert [marked(variant, typed).verdict for typed in (variant.key["f"], "2u / len(u)")] == ["correct"] * 2


@pytest.mark.parametrize(
    ("case", "part", "typed", "verdict"),
    [
        ("layer", "A", "max(0, X @ W.T + b)", "incorrect"),
        ("layer", "A", "max(0, XW^T + b)", "correct"),
        ("layer", "A", "Z = X.dot(W.T) + b\nZ if Z > 0 else 0", "incorrect"),
        ("layer", "A", "b += X @ W.T\nnp.maximum(b, 0)", "incorrect"),
        ("layer", "A", "Z = X @ W.T + b\nfor row in Z:\n  row[row < 0] = 0\nZ", "correct"),
        ("layer", "A", "Z = X @ W.T + b\nA = Z\nA *= A > 0\nZ", "correct"),
        ("layer", "A", "Z = X @ W.T + b\nA = Z.copy()\nA *= A > 0\nZ", "incorrect"),
        ("layer", "A", "np.relu(X @ W.T + b)", "unreadable"),
        ("layer", "A", "Z = X @ W.T + b[None].repeat(m, 0)\nnp.maximum(Z, 0, out=Z)\nZ", "correct"),
        ("layer", "A", "Z = X.mm(W.transpose(0, 1)) + b.repeat(m, 1)\ntorch.max(Z, 0 * Z)", "correct"),
        ("dropout", "H", "A * int(U > p) / (1 - p)", "incorrect"),
        ("cross_entropy", "L", "-np.sum(Y * math.log(P)) / m", "incorrect"),
        ("cross_entropy", "L", r"-\frac{1}{m} \sum_i \sum_j Y_{ij} \log P_{ij}", "correct"),
        ("squared_error", "L", r"\|P - Y\|_F^2 / m", "correct"),
        ("logistic", "L", "-(np.log(p[y == 1]).sum() + np.log(1 - p[y == 0]).sum()) / m", "correct"),
        (
            "logistic",
            "L",
            "s = [0] * m\nfor i in range(m):\n  s[i] = p[i] if y[i] else 1 - p[i]\n-mean(log(s))",
            "correct",
        ),
        ("logits", "L", "-F.log_softmax(Z, dim=1).gather(1, y.unsqueeze(1)).sum() / Z.size(0)", "correct"),
    ],
)
def test_code_means_what_it_does_in_python(case, part, typed, verdict):
    assert in_code_it(case, part, typed).verdict == verdict


@pytest.mark.parametrize(
    "typed",
    [
        "A * ((U > p) + (U > 2 * p)) / (1 - p)",
        "A * ((U > p) + (U > p)) / (2 - 2 * p)",
        "A * ((U > p) - (U > 2)) / (1 - p)",
        "A * -(U > p) / (p - 1)",
        "A * (1 - (U <= p)) / (1 - p)",
        "A * ~(U <= p) / (1 - p)",
        "A * ~(U <= p).astype(int) / (1 - p)",
        "A * np.array(U + 1 - p, dtype=int) / (1 - p)",
        "A * np.c_[U[:, 0] > p, U[:, 1:] > p] / (1 - p)",
        "np.r_[A[:1], A[1:]] * np.tensordot(U > p, np.eye(len(A.T)), 1) / (1 - p)",
        "H = A / (1 - p)\nrow = H[0]\nH *= U > p\nH[0] = row\nH",
        "H = A * (U > p) / (1 - p)\nrow = H[0]\nH[0] = 0\nH[0] = row\nH",
        "H = np.array([])\nfor a in A:\n H = np.append(H, a)\nH.reshape(A.shape) * (U > p) / (1 - p)",
        "A * (U > p) / (1 - p) * sum(np.ones(A.shape)) / A.size",
        "A * (U > p) / np.c_[np.full(len(A), 1 - p)]",
        "np.apply_along_axis(lambda u: u > p, 0, U) * A / (1 - p)",
        *(
            f"mask = {mask}\n{scaling}\nA * mask"
            for mask in ("U > p", "np.where(U > p, 1, 0)", "(U > p).astype(float)", "np.heaviside(U - p, 0)")
            for scaling in ("mask /= 1 - p", "mask[U > p] = 1 / (1 - p)")
        ),
        *(
            f"mask = np.{zeros}\nmask[U > p] = 1 / (1 - p)\nA * mask"
            for zeros in (
                "zeros(shape=A.shape)",
                "full(A.shape, 0)",
                "zeros(A.shape, int)",
                "zeros_like(A)",
                "zeros_like(U > p)",
            )
        ),
    ],
)
def test_code_is_right_just_where_numpy_itself_gives_the_key(typed):
    A, U = np.random.default_rng(0).random((2, 5, 3))
    *lines, last = typed.split("\n")
    try:
        exec("\n".join(lines), names := {"np": np, "A": A, "U": U, "p": 0.3})
        is_right = np.allclose(eval(last, names), A * (U > 0.3) / 0.7)
    except TypeError:
        is_right = False

    assert in_code_it("dropout", "H", typed).verdict == ("correct" if is_right else "incorrect")


@pytest.mark.parametrize(
    ("value", "typed", "as_mathematics", "as_code"),
    [
        ("X.T @ X", "transpose(X) * X", "correct", "incorrect"),
        ("X.T @ X", "X.T * X", "incorrect", "incorrect"),
        ("W @ W", "W ⊙ W", "incorrect", "incorrect"),
        ("W @ W @ W", "W @ W * W", "incorrect", "incorrect"),
        ("X.T @ X", "X^T * X", "correct", "incorrect"),
        ("X.T @ X", "X^T ⊙ X", "incorrect", "incorrect"),
        ("X.T @ X", "X * transpose(X)", "incorrect", "incorrect"),
        ("W * W", "W * W", "correct", "correct"),
        ("relu(X @ v)", "max(0, X @ v)", "correct", "incorrect"),
        ("sign(v)", "(v > 0) - (v < 0)", "correct", "incorrect"),
        ("X.T @ X @ v + 2 * v", "(XᵀX + 2I)v", "correct", "unreadable"),
        ("X @ X.T @ X + X", "(X @ X.T + I) @ X", "correct", "unreadable"),
        ("X.T @ X @ v + 2 * v", "(XᵀX + I)v", "incorrect", "unreadable"),
        ("W * (W > 0)", "W ⊙ I(W > 0)", "correct", "unreadable"),
        ("sum(W * W)", "np.tensordots(W, W)", "unreadable", "unreadable"),
    ],
)
def test_the_question_says_whether_pythons_rules_hold(value, typed, as_mathematics, as_code):
    variants = [variant_of(value, "X W v", text=text) for text in ("Give a formula.", "Write it in NumPy.")]

    assert [marked(variant, typed).verdict for variant in variants] == [as_mathematics, as_code]


@pytest.mark.parametrize(
    ("text", "eps", "is_needed"),
    [
        ("Add 1e-8 to the root.", "1e-8", True),
        ("Add $10^{-8}$.", "10 ** -8", True),
        ("Add 0.00000001.", "1e-8", True),
        ("Add {{ eps }}.", "eps", True),
        ("Divide by the size.", "1e-8", False),
    ],
)
def test_an_epsilon_in_the_key_is_needed_if_students_are_told_of_it(text, eps, is_needed):
    variant = variant_of(f"v / (sqrt(v * v) + {eps})", "v", {"eps": 1e-8} if eps == "eps" else {}, text=text)
    right = [variant.key["f"], "v / (|v| + 10^-8)", "e = 1 / 10**8\nv / (e + np.abs(v))"]
    others = ["v / |v|", "v / sqrt(v^2 + 1e-8)"]

    assert [marked(variant, typed).score for typed in right + others] == [1] * 3 + [not is_needed] * 2


def test_pytorchs_variance_divides_by_one_less():
    typed = "gamma * (X - X.mean(1, keepdim=True)) / (X.var(1, keepdim=True%s) + eps).sqrt() + beta"

    assert in_code_it("layer_norm", "Y", typed % "").mistake == "divided_by_one_less"
    assert in_code_it("layer_norm", "Y", typed % ", unbiased=False").verdict == "correct"


def test_a_result_of_another_shape_is_told_both_shapes():
    assert "(3, 4), where (4, 3)" in str(marked(variant_of("X @ W", "X W"), "W @ X.T").message)


def test_the_function_that_is_asked_for_cannot_be_called_and_the_key_writes_it_out():
    variant = variant_of("softmax(X, axis=1)", "X")

    assert marked(variant, "softmax(X, axis=1)").verdict == "unreadable"
    assert "np.exp" in variant.key["f"]


def test_an_author_is_told_of_a_name_that_students_would_need():
    with pytest.raises(FileError, match="needs W"):
        variant_of("X @ W", "X")


@pytest.mark.parametrize(
    ("typed", "quoted"),
    [
        ("2*X + transpose(X)", "2 * X + transpose(X)"),
        ("2(X + 1) + X^T", "2 · (X + 1) + X"),
        ("(X + 1)*(transpose(X) % 2)", "(X + 1) * (transpose(X) % 2)"),
    ],
)
def test_a_misfit_is_quoted_whichever_way_its_products_are_written(typed, quoted):
    assert quoted in str(marked(variant_of("X.T @ X", "X"), typed).message)
