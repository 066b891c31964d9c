"""Drawing, rendering and grading a variant of each template: CPU ms for easy / medium / hard."""

import time
from statistics import median_low

from grader import bank
from grader.engine import DIFFICULTIES
from grader.render import html
from tests.bench.coursework import worked
from tests.bench.figures import ROUNDS, at_most

MOST_TIMES_FORWARD_PASS = 5
# A tenth of what PrairieLearn's engine takes.
RENDER_MILLISECONDS = 1


def measure(_folder, scale):
    count = max(10, round(100 * scale))
    costs = {
        id_: [_costs(template.configure({"difficulty": level}), count) for level in DIFFICULTIES]
        for id_, template in bank.templates().items()
    }
    yield "Template", "Draw", "Render", "Grade", "All three, at worst", "Slowest render"
    for id_, levels in costs.items():
        stages = [" / ".join(f"{ms:.2f}" for ms in stage) for stage in zip(*levels, strict=True)]
        worst = max(sum(own) / sum(usual) for own, usual in zip(levels, costs["forward-pass"], strict=True))
        yield (
            f"`{id_}`",
            *stages,
            at_most(MOST_TIMES_FORWARD_PASS, worst, "× `forward-pass`"),
            at_most(RENDER_MILLISECONDS, max(render for _draw, render, _grade in levels), " ms", digits=2),
        )


def _costs(configured, count):
    """Each round has seeds of its own, so that none is helped by what an earlier one left in a cache."""
    rounds = [_round(configured, range(n * count, (n + 1) * count)) for n in range(ROUNDS)]
    return [median_low(stage) for stage in zip(*rounds, strict=True)]


def _round(configured, seeds):
    def each(work, items):
        start = time.process_time()
        results = [work(item) for item in items]
        return 1000 * (time.process_time() - start) / len(results), results

    draw, variants = each(configured.draw, seeds)
    render, _pages = each(lambda variant: html.blocks(variant.question(), "en"), variants)
    sent = [(variant.record(), worked(variant, n)) for n, variant in enumerate(variants)]
    grade, _results = each(lambda pair: bank.variant(pair[0]).grade(pair[1]), sent)
    return draw, render, grade
