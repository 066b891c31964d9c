"""Compares our marking with fixed tolerances: `python -m tests.bench.tolerances [NETWORKS]`."""

import sys
from collections import Counter

import numpy as np

from grader import bank
from grader.engine import DIFFICULTIES
from grader.engine.simulation import HABITS, possible_slips, work_through

FIXED_RULES = {
    "Exact match at 4 places": lambda typed, key: abs(typed - key) <= 0.00005 + 1e-12,
    "Within 0.0001": lambda typed, key: abs(typed - key) <= 0.0001 + 1e-12,
    "Within 0.01": lambda typed, key: abs(typed - key) <= 0.01,
    "Within 1%": lambda typed, key: abs(typed - key) <= 0.01 * abs(key) + 1e-12,
}
OURS = "mlp-grader"


def passes(variant, answers):
    """The rules under which these answers get full marks."""
    key = variant.key
    pairs = [(np.array(answers[part], float), np.array(key[part])) for part in key]
    passed = {name for name, rule in FIXED_RULES.items() if all(rule(*pair).all() for pair in pairs)}
    return passed | ({OURS} if variant.grade(answers).score == 1 else set())


def main(networks):
    template = bank.template("forward-pass")
    honest, mistaken = Counter(), Counter()
    for seed in range(networks):
        settings = {"difficulty": DIFFICULTIES[seed % 3]}
        whole = template.configure(settings).draw(seed)
        for habit in HABITS:
            honest.update(["all", *passes(whole, work_through(whole, habit))])
        last_only = template.configure(settings | {"ask": "y_hat"}).draw(seed)
        whole = template.pin(last_only.given | {"ask": None})
        for slip in possible_slips(whole):
            mistaken.update(["all", *passes(last_only, work_through(whole, slip=slip))])
    print(f"{honest['all']:,} honest traces and {mistaken['all']:,} mistakes on {networks:,} networks\n")
    print("| Rule | Honest traces marked down | Mistakes passed on `ŷ` |\n|---|--:|--:|")
    for rule in [*FIXED_RULES, OURS]:
        print(f"| {rule} | {1 - honest[rule] / honest['all']:.1%} | {mistaken[rule] / mistaken['all']:.1%} |")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 3000)
