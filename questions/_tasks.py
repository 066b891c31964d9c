"""Tasks for which a student designs an output layer. An id says nothing of a task's kind."""

from collections.abc import Callable
from typing import NamedTuple

from grader.engine import Text, _


class Task(NamedTuple):
    kind: str
    # Takes the number that the story mentions.
    story: Callable[[int], Text]
    # Whether that number is the number of outputs. If not, there is one output.
    counts_outputs: bool = True


# A quantity to predict may be negative and has no bound, so that no activation but the identity fits it.
TASKS = {
    "t1": Task(
        "multi-class",
        lambda n: _(
            "A leaf comes from exactly one of %(n)s kinds of tree. The network gives the probability of "
            "each kind.",
            n=n,
        ),
    ),
    "t2": Task(
        "binary",
        lambda n: _(
            "An email reaches one of %(n)s offices. The network gives the probability that it is spam.", n=n
        ),
        False,
    ),
    "t3": Task(
        "regression",
        lambda n: _(
            "The network predicts a shop's profit or loss, in taka, for each of the next %(n)s months.", n=n
        ),
    ),
    "t4": Task(
        "multi-label",
        lambda n: _(
            "A photo may show any number of %(n)s kinds of animal. The network gives the probability of "
            "each kind.",
            n=n,
        ),
    ),
    "t5": Task(
        "regression",
        lambda n: _(
            "The network predicts by how many centimetres a river will have risen or fallen %(n)s days from "
            "now.",
            n=n,
        ),
        False,
    ),
    "t6": Task(
        "multi-class",
        lambda n: _(
            "A recording is in exactly one of %(n)s languages. The network gives the probability of each "
            "language.",
            n=n,
        ),
    ),
    "t7": Task(
        "multi-label",
        lambda n: _(
            "A patient may have none, one or several of %(n)s illnesses. The network gives the probability "
            "of each.",
            n=n,
        ),
    ),
    "t8": Task(
        "binary",
        lambda n: _("The network gives the probability that a loan is repaid within %(n)s years.", n=n),
        False,
    ),
    "t9": Task(
        "multi-class",
        lambda n: _(
            "A letter is sent to exactly one of %(n)s districts. The network gives the probability of each "
            "district.",
            n=n,
        ),
    ),
    "t10": Task(
        "regression",
        lambda n: _(
            "The network predicts tomorrow's temperature, in °C, at each of %(n)s mountain stations, where "
            "it often freezes.",
            n=n,
        ),
    ),
    "t11": Task(
        "binary",
        lambda n: _(
            "A machine has %(n)s moving parts. The network gives the probability that the machine stops "
            "today.",
            n=n,
        ),
        False,
    ),
    "t12": Task(
        "multi-label",
        lambda n: _(
            "A film may belong to several of %(n)s genres at once. The network gives the probability of "
            "each genre.",
            n=n,
        ),
    ),
    "t13": Task(
        "regression",
        lambda n: _(
            "The network predicts how many minutes early or late a train ends its journey of %(n)s stops.",
            n=n,
        ),
        False,
    ),
    "t14": Task(
        "multi-class",
        lambda n: _(
            "A news story is filed under exactly one of %(n)s sections. The network gives the probability "
            "of each section.",
            n=n,
        ),
    ),
}
