"""Counting a network's parameters, and the usual ways of miscounting them."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from grader.engine import Count, Mistake, Step, Text, _

LAYER_HINT = _(
    "Each neuron has one weight for every neuron in the layer before it, and one bias if the "
    "network uses biases."
)


def weights(sizes: Sequence[int]) -> int:
    return sum(before * after for before, after in pairwise(sizes))


def count_parameters(sizes: Sequence[int]) -> int:
    return weights(sizes) + sum(sizes[1:])


# Each takes the sizes that a part covers: two for one layer, or all of them for the total.
WITH_BIASES = [
    Mistake(
        "biases_omitted",
        _("Biases not counted"),
        _("This counts only the weights. Each neuron after the input layer also has a bias."),
        weights,
    ),
    Mistake(
        "input_biases_counted",
        _("Biases counted for the inputs"),
        _("This gives the inputs biases too. The input layer computes nothing, so it has no parameters."),
        lambda sizes, first: weights(sizes) + sum(sizes) if first else None,
    ),
    Mistake(
        "biases_on_sending_side",
        _("Biases counted on the sending side"),
        _("This counts a bias for each neuron that sends. A bias belongs to the neuron that receives."),
        lambda sizes: weights(sizes) + sum(sizes[:-1]),
    ),
    Mistake(
        "one_bias_per_layer",
        _("One bias for a whole layer"),
        _("This counts one bias for a whole layer. Every neuron has its own."),
        lambda sizes: weights(sizes) + len(sizes) - 1,
    ),
]
WITHOUT_BIASES = [
    Mistake(
        "absent_biases_counted",
        _("Biases counted where there are none"),
        _("This includes biases, but this network has none."),
        lambda sizes: weights(sizes) + sum(sizes[1:]),
    ),
]
NEURONS = _("This counts neurons. The parameters are the weights on the connections, and any biases.")
NEURONS_COUNTED = [
    Mistake("neurons_counted", _("Neurons counted in place of parameters"), NEURONS, count)
    for count in (lambda sizes: sum(sizes), lambda sizes: sum(sizes[1:]))
]


def parameter_step(name: str, label: Text, sizes: Sequence[int]) -> Step:
    """The total for a network with biases, in one step."""
    return Step(
        name,
        label,
        lambda n: sum(n[1:] * n[:-1] + n[1:]),
        {"n": np.array(sizes, object), "sizes": sizes, "first": True},
        kind=Count(),
        formula=r"\sum_{\ell} (n_{\ell} \cdot n_{\ell-1} + n_{\ell})",
        mistakes=WITH_BIASES + NEURONS_COUNTED,
        hint=LAYER_HINT,
    )
