"""The chapter's worked example, and ways to vary it."""

from grader import bank

GIVEN = {
    "x": [1.0, 0.5],
    "layers": [
        {"W": [[0.3, -0.2], [0.5, 0.1]], "b": [0.1, -0.1], "activation": "sigmoid"},
        {"W": [[0.8, -0.6]], "b": [0.2], "activation": "sigmoid"},
    ],
}
AS_PRINTED = {"z1": "0.30, 0.45", "a1": "0.5744, 0.6106", "z2": "0.2931", "y_hat": "0.5728"}


def example(**changes):
    return bank.variant({"template": "forward-pass", "given": GIVEN | changes})


def network(x, *layers, decimals=4):
    given = {"x": x, "layers": [{"W": W, "b": b, "activation": name} for W, b, name in layers]}
    return bank.variant({"template": "forward-pass", "given": given, "decimals": decimals})


def verdicts(result):
    return [mark.verdict for mark in result.parts.values()]
