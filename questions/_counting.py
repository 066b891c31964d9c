"""Counting a network's parameters, and the usual ways of miscounting them."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from grader.engine import Count, Mistake, Step, Text, _

LAYER_HINT = _(
    "Each neuron has one weight for every neuron in the layer before it, and one bias if the network uses "
    "biases."
)

NO_BIASES = Mistake("biases_omitted", _("Biases not counted")).saying(
    _("This counts only the weights. Each neuron after the input layer also has a bias.")
)
INPUT_BIASES = Mistake("input_biases_counted", _("Biases counted for the inputs")).saying(
    _("This gives the inputs biases too. The input layer computes nothing, so it has no parameters.")
)
SENDING_SIDE = Mistake("biases_on_sending_side", _("Biases counted on the sending side")).saying(
    _("This counts a bias for each neuron that sends. A bias belongs to the neuron that receives.")
)
ONE_BIAS = Mistake("one_bias_per_layer", _("One bias for a whole layer")).saying(
    _("This counts one bias for a whole layer. Every neuron has its own.")
)
ABSENT_BIASES = Mistake("absent_biases_counted", _("Biases counted where there are none")).saying(
    _("This includes biases, but this network has none.")
)
NEURONS_COUNTED = Mistake("neurons_counted", _("Neurons counted in place of parameters")).saying(
    _("This counts neurons. The parameters are the weights on the connections, and any biases.")
)
INPUT_COUNTED = Mistake("input_layer_counted", _("Input layer counted")).saying(
    _("This counts the inputs too. They compute nothing, so they are left out here.")
)


def weights(sizes: Sequence[int]) -> int:
    return sum(before * after for before, after in pairwise(sizes))


def count_parameters(sizes: Sequence[int]) -> int:
    return weights(sizes) + sum(sizes[1:])


# Each takes the sizes that a part covers: two for one layer, or all of them for the total.
BY_NEURONS = [
    NEURONS_COUNTED.giving(lambda sizes: sum(sizes)),
    NEURONS_COUNTED.giving(lambda sizes: sum(sizes[1:])),
]
WITH_BIASES = [
    NO_BIASES.giving(weights),
    INPUT_BIASES.giving(lambda sizes, first: weights(sizes) + sum(sizes) if first else None),
    SENDING_SIDE.giving(lambda sizes: weights(sizes) + sum(sizes[:-1])),
    ONE_BIAS.giving(lambda sizes: weights(sizes) + len(sizes) - 1),
    *BY_NEURONS,
]
WITHOUT_BIASES = [ABSENT_BIASES.giving(count_parameters), *BY_NEURONS]


def parameter_step(name: str, label: Text, sizes: Sequence[int]) -> Step:
    """The total for a network with biases, in one step."""
    return Step(
        name,
        label,
        lambda n: sum(n[1:] * n[:-1] + n[1:]),
        {"n": np.array(sizes, object), "sizes": sizes, "first": True},
        kind=Count(),
        formula=r"\sum_{\ell} (n_{\ell} \cdot n_{\ell-1} + n_{\ell})",
        mistakes=WITH_BIASES,
        hint=LAYER_HINT,
    )
