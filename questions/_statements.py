"""Statements to judge, in pairs: a misconception, and the truth that it gets wrong.

Ids are stored with variants, so they never change. They are in no order, and say nothing of truth.
"""

from typing import NamedTuple

from grader.engine import Text, _


class Idea(NamedTuple):
    mistake: str
    title: Text
    true: tuple[str, Text]
    false: tuple[str, Text]
    explanation: Text


THEMES = {
    "one-line": [
        Idea(
            "neuron_bends",
            _("A single neuron taken to bend its boundary"),
            (
                "s40",
                _(
                    "A single sigmoid neuron with two inputs, cut at 0.5, always has a straight decision "
                    "boundary."
                ),
            ),
            (
                "s17",
                _("A single sigmoid neuron has a curved decision boundary, because the sigmoid is a curve."),
            ),
            _(r"The sigmoid passes 0.5 exactly where $w \cdot x + b = 0$, and that is a straight line."),
        ),
        Idea(
            "xor_by_one_neuron",
            _("XOR expected of one perceptron"),
            ("s48", _("No choice of weights and bias lets a single perceptron compute XOR.")),
            ("s23", _("A single perceptron can learn XOR if it is trained for long enough.")),
            _(
                "One perceptron draws one line, and no line separates XOR's classes. Training cannot find "
                "weights that do not exist."
            ),
        ),
        Idea(
            "scaling_moves_boundary",
            _("Scaling taken to move the boundary"),
            (
                "s45",
                _("Doubling a perceptron's weights and its bias leaves its decision boundary where it was."),
            ),
            (
                "s42",
                _(
                    "Doubling a perceptron's weights and its bias moves its boundary twice as far from "
                    "the origin."
                ),
            ),
            _("Doubling them all doubles $z$, which changes neither its sign nor where it is 0."),
        ),
    ],
    "nonlinearity": [
        Idea(
            "collapse_missed",
            _("Collapse of linear layers missed"),
            ("s34", _("Ten layers with no activation can compute nothing that one linear layer cannot.")),
            ("s2", _("With enough layers, a network can draw a curved boundary even with no activation.")),
            _("A linear map of a linear map is linear, so all the layers fold into one $W$ and one $b$."),
        ),
        Idea(
            "relu_taken_for_linear",
            _("ReLU taken for linear"),
            ("s30", _("A hidden ReLU layer lets a network separate classes that no single line can.")),
            (
                "s16",
                _("ReLU is made of straight pieces, so a ReLU network is a linear function of its input."),
            ),
            _("ReLU bends at 0, which makes it nonlinear. Two ReLU neurons are enough for XOR."),
        ),
        Idea(
            "output_activation_suffices",
            _("Output activation taken to be enough"),
            (
                "s4",
                _(
                    "If only the one output neuron has a sigmoid, and the hidden layers are linear, the "
                    "boundary is still straight."
                ),
            ),
            (
                "s11",
                _(
                    "A sigmoid on the output neuron is enough for XOR, even if all the hidden layers are "
                    "linear."
                ),
            ),
            _(
                "The linear layers fold into one, which leaves a single sigmoid neuron and its straight "
                "boundary."
            ),
        ),
        Idea(
            "activation_has_parameters",
            _("Parameters counted for an activation"),
            ("s8", _("Replacing every sigmoid by ReLU leaves the number of trainable parameters unchanged.")),
            (
                "s24",
                _("Putting a sigmoid after a layer adds one trainable parameter for each of its neurons."),
            ),
            _("The sigmoid and ReLU are fixed functions. Only the weights and biases are trained."),
        ),
    ],
    "feedforward": [
        Idea(
            "sideways_connections",
            _("Connections within a layer assumed"),
            ("s31", _("The neurons of one layer of an MLP can be computed in any order, or all at once.")),
            (
                "s41",
                _("In a fully connected layer, each neuron also takes input from the others in that layer."),
            ),
            _(
                "A neuron reads only the layer before it. Fully connected means that it reads all of that "
                "layer."
            ),
        ),
        Idea(
            "memory_assumed",
            _("Memory of earlier inputs assumed"),
            (
                "s25",
                _("With its weights fixed, a plain MLP always gives the same output for the same input."),
            ),
            (
                "s7",
                _(
                    "A trained MLP's hidden neurons keep their values from one input, and use them for "
                    "the next."
                ),
            ),
            _(
                "A feedforward network has no loops and keeps no state. Each output depends on the "
                "present input alone."
            ),
        ),
        Idea(
            "forward_pass_learns",
            _("Forward pass taken for learning"),
            ("s35", _("Forward propagation reads the weights and never changes them.")),
            ("s1", _("Forward propagation adjusts each layer's weights as it goes.")),
            _(
                "The forward pass only computes a prediction. The weights change afterwards, in an update "
                "that uses gradients."
            ),
        ),
        Idea(
            "input_layer_counted",
            _("Input layer counted"),
            ("s37", _("The input layer only holds the features, and has no parameters of its own.")),
            ("s33", _("Each neuron of the input layer has a bias, like every other neuron.")),
            _("The input layer computes nothing: $a^{[0]} = x$. Weights and biases begin with layer 1."),
        ),
    ],
    "approximation": [
        Idea(
            "existence_taken_for_recipe",
            _("Existence taken for a recipe"),
            (
                "s14",
                _(
                    "Training may fail to find the weights that the universal approximation theorem says "
                    "exist."
                ),
            ),
            (
                "s9",
                _(
                    "The universal approximation theorem says that gradient descent will find suitable "
                    "weights."
                ),
            ),
            _("The theorem proves that suitable weights exist. It gives no way to find them."),
        ),
        Idea(
            "small_network_promised",
            _("A small network taken to be promised"),
            (
                "s6",
                _(
                    "The one hidden layer of the universal approximation theorem may have to be "
                    "impractically wide."
                ),
            ),
            (
                "s44",
                _(
                    "By the universal approximation theorem, one hidden layer as wide as the input "
                    "suffices for any continuous function."
                ),
            ),
            _(
                "The theorem promises some finite width and sets no limit on it. The width needed can be "
                "enormous."
            ),
        ),
        Idea(
            "fit_taken_for_generalisation",
            _("Fitting taken for generalising"),
            ("s13", _("A network can fit all of its training data and still do badly on new data.")),
            ("s26", _("Universal approximation means that a wide network does well on new data.")),
            _("Being able to represent a function says nothing of learning it from limited data."),
        ),
        Idea(
            "approximation_taken_for_exact",
            _("Approximation taken for equality"),
            (
                "s3",
                _(
                    "The universal approximation theorem promises a close fit on a bounded region, and "
                    "nothing outside it."
                ),
            ),
            (
                "s5",
                _(
                    "The universal approximation theorem promises that one hidden layer can match any "
                    "continuous function exactly."
                ),
            ),
            _(
                "The theorem is about continuous functions on a closed, bounded region. There the error "
                "can be "
                "made small, but need not reach 0."
            ),
        ),
    ],
    "width-depth": [
        Idea(
            "one_layer_taken_for_quadratic",
            _("Linear growth taken for quadratic"),
            (
                "s20",
                _(
                    "When one hidden layer alone is widened, each new neuron adds the same number of "
                    "parameters."
                ),
            ),
            (
                "s15",
                _(
                    "When one hidden layer alone is widened, the parameters grow with the square of its "
                    "width."
                ),
            ),
            _(
                "Each new neuron brings a fixed number of weights in, a fixed number out and one bias, so "
                "the growth is linear."
            ),
        ),
        Idea(
            "two_layers_taken_for_linear",
            _("Quadratic growth taken for linear"),
            ("s21", _("Doubling two neighbouring layers gives four times as many weights between them.")),
            ("s18", _("Doubling two neighbouring layers gives twice as many weights between them.")),
            _(r"There are $n_{\ell} \cdot n_{\ell-1}$ weights between them, and both factors double."),
        ),
        Idea(
            "neurons_counted",
            _("Neurons counted in place of parameters"),
            (
                "s36",
                _("Two MLPs with equally many neurons can differ greatly in their numbers of parameters."),
            ),
            (
                "s28",
                _(
                    "Of two MLPs with the same inputs and outputs, the one with more neurons has more "
                    "parameters."
                ),
            ),
            _(
                "Parameters follow the connections. A 2-30-1 network has 121 of them, and a 2-10-10-1 "
                "network has 151."
            ),
        ),
        Idea(
            "depth_misjudged",
            _("What depth brings misjudged"),
            (
                "s32",
                _(
                    "Some functions need far fewer neurons in a deep network than in one with a single "
                    "hidden layer."
                ),
            ),
            (
                "s50",
                _("Adding hidden layers to a network makes it more accurate on new data, whatever the task."),
            ),
            _(
                "Depth lets later layers reuse what earlier ones found, which can save neurons. It can "
                "also make training harder, or overfit."
            ),
        ),
    ],
    "bias": [
        Idea(
            "origin_missed",
            _("Boundary through the origin missed"),
            ("s46", _("Without a bias, a perceptron's decision boundary must pass through the origin.")),
            (
                "s22",
                _("Without a bias, a perceptron can still put its boundary anywhere by scaling its weights."),
            ),
            _(
                r"At $x = 0$, $w \cdot x$ is 0 whatever the weights are. Only a bias moves the boundary "
                r"off the origin."
            ),
        ),
        Idea(
            "bias_turns_boundary",
            _("Bias taken to turn the boundary"),
            (
                "s39",
                _("Changing only a neuron's bias slides its boundary, keeping it parallel to the old one."),
            ),
            ("s49", _("Changing only a neuron's bias turns its boundary, giving it a different slope.")),
            _("The weights set the boundary's direction, and the bias sets how far along them it lies."),
        ),
        Idea(
            "one_bias_per_layer",
            _("One bias for a whole layer"),
            (
                "s47",
                _("A layer with biases has as many of them as it has neurons, however many inputs it takes."),
            ),
            (
                "s43",
                _("A layer with biases has a single bias value, which is added to every one of its neurons."),
            ),
            _(r"Each neuron has its own bias, so $b^{[\ell]}$ has $n_{\ell}$ entries."),
        ),
    ],
    "batches": [
        Idea(
            "batch_adds_parameters",
            _("Parameters taken to grow with the batch"),
            ("s27", _("A larger batch needs more memory for activations, but no more parameters.")),
            ("s29", _("A larger batch needs larger weight matrices, with a column for each example.")),
            _("All the examples share the same weights. Only $X$, $Z$ and $A$ grow with the batch."),
        ),
        Idea(
            "batch_mixes_examples",
            _("Examples taken to mix in a batch"),
            ("s38", _("A plain MLP gives an example the same prediction in a batch as it does alone.")),
            ("s10", _("In a plain MLP, an example's prediction depends on the others in its batch.")),
            _("The matrix product treats each example separately. A batch is the same passes, side by side."),
        ),
        Idea(
            "batch_saves_arithmetic",
            _("Batches taken to save arithmetic"),
            (
                "s19",
                _(
                    "Batches are fast because hardware runs one large matrix product better than many "
                    "small ones."
                ),
            ),
            (
                "s12",
                _(
                    "Batches are fast because the forward pass then needs far fewer multiplications for "
                    "each example."
                ),
            ),
            _(
                "The multiplications are the same. They run in parallel, and each weight is fetched once "
                "for many examples."
            ),
        ),
    ],
}
