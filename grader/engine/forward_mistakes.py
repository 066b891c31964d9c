"""The mistakes that students make in a forward pass. They take the inputs of the steps in `tracing`."""

from __future__ import annotations

import numpy as np

from grader.engine.activations import activate, sigmoid, softmax
from grader.engine.network import weighted_sum
from grader.engine.steps import Mistake
from grader.language import _

MIXED_UP = {"sigmoid": "tanh", "tanh": "sigmoid", "relu": "sigmoid"}

BIAS_OMITTED = Mistake(
    "bias_omitted",
    _("Bias left out"),
    _("The bias seems to be missing. Add each neuron's bias after multiplying by the weights."),
    lambda W, a, layout: a @ W.T if layout == "rows" else W @ a,
)
BIAS_SUBTRACTED = Mistake(
    "bias_subtracted",
    _("Bias subtracted"),
    _("The bias seems to have been subtracted. It is added, with its own sign."),
    lambda W, a, b, layout: weighted_sum(W, a, -b, layout),
)
WEIGHTS_TRANSPOSED = Mistake(
    "weights_transposed",
    _("Weights transposed"),
    _("The weight matrix seems to have been read the wrong way round. Each row holds one neuron's weights."),
    lambda W, a, b, layout: weighted_sum(W.T, a, b, layout),
)
USED_PRE_ACTIVATION = Mistake(
    "used_pre_activation",
    _("z passed on in place of a"),
    _("This seems to use the previous layer's z. A layer takes the previous layer's activation, a."),
    lambda W, z, b, layout: weighted_sum(W, z, b, layout),
)
BIAS_WRONG_AXIS = Mistake(
    "bias_wrong_axis",
    _("Bias added along the wrong axis"),
    _("The biases seem to run across the examples. Each neuron has one bias, the same for every example."),
    lambda W, a, b, layout: a @ W.T + b[:, None] if layout == "rows" else W @ a + b,
)
BATCH_WRONG_AXIS = Mistake(
    "batch_wrong_axis",
    _("Batch on the wrong axis"),
    _("The result is transposed. Keep the examples on the same axis as they are in the input."),
    lambda W, a, b, layout: weighted_sum(W, a, b, layout).T,
    undo=np.transpose,
)
ACTIVATION_SKIPPED = Mistake(
    "activation_skipped",
    _("Activation skipped"),
    _("This is z itself. The layer's activation still has to be applied to it."),
    lambda z: z,
)
WRONG_ACTIVATION = Mistake(
    "wrong_activation",
    _("Wrong activation"),
    _("This seems to come from another activation function. Check which one this layer uses."),
    lambda z, name: activate(MIXED_UP[name], z),
)
SIGMOID_SIGN = Mistake(
    "sigmoid_sign",
    _("Sign in the sigmoid"),
    _("The minus sign in the sigmoid's exponent seems to be lost. A positive z gives more than 0.5."),
    lambda z: sigmoid(-z),
)
SOFTMAX_UNNORMALISED = Mistake(
    "softmax_unnormalised",
    _("Softmax not normalised"),
    _("These are the exponentials alone. Divide each by their sum, so that the outputs add up to 1."),
    lambda z: np.exp(z),
)
SOFTMAX_WRONG_AXIS = Mistake(
    "softmax_wrong_axis",
    _("Softmax along the wrong axis"),
    _("The softmax seems to run across the examples. Each example's own outputs must add up to 1."),
    lambda z, axis: softmax(z, 1 - axis),
)
RESULT_TRANSPOSED = BATCH_WRONG_AXIS.giving(lambda name, z, axis: activate(name, z, axis).T, np.transpose)

ACTIVATION_MISTAKES: dict[str, tuple[Mistake, ...]] = {
    "identity": (),
    "relu": (ACTIVATION_SKIPPED, WRONG_ACTIVATION),
    "sigmoid": (ACTIVATION_SKIPPED, WRONG_ACTIVATION, SIGMOID_SIGN),
    "tanh": (ACTIVATION_SKIPPED, WRONG_ACTIVATION),
    "softmax": (ACTIVATION_SKIPPED, SOFTMAX_UNNORMALISED),
}
