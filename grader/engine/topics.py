"""The syllabus's topics, in the order in which they are taught."""

from grader.language import _

NEURON = _("One neuron")
ARCHITECTURE = _("Layers, shapes and size")
FORWARD = _("Forward propagation")
NONLINEARITY = _("Why networks work")
LEARNING = _("Loss and learning")

TOPICS = (NEURON, ARCHITECTURE, FORWARD, NONLINEARITY, LEARNING)
