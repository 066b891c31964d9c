"""What is measured, the goals that hold for all of it, and the table in which it is printed."""

import time
from statistics import median_low
from typing import NamedTuple

MOST_GROWTH = 12
WORKER_MEGABYTES = 150
# What takes less than this is run again, and the median counts.
BRIEF_SECONDS = 1.5
ROUNDS = 3


class Goal(NamedTuple):
    found: str
    met: bool = True

    def __str__(self):
        return self.found if self.met else f"**MISSED** {self.found}"


class Figure(NamedTuple):
    seconds: float
    megabytes: float
    goals: tuple[Goal, ...] = ()
    most_megabytes: float = WORKER_MEGABYTES


def at_most(limit, found, unit, digits=1):
    return Goal(f"{found:,.{digits}f}{unit} (≤ {limit:,g})", found <= limit)


def timed(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def typical(measure):
    """`measure` gives seconds, and can be repeated."""
    first = measure()
    return (
        first if first > BRIEF_SECONDS else median_low([first, *(measure() for _round in range(ROUNDS - 1))])
    )


def race(*contenders, rounds=ROUNDS):
    """The middle result of each. They take turns, so that a slow spell of the machine falls on all."""
    results = [[contender(turn) for contender in contenders] for turn in range(rounds)]
    return [median_low(own) for own in zip(*results, strict=True)]


def side_by_side(usual, tenfold):
    """The rows for two mappings of work to its figure. Work that has no size is in the first alone."""
    yield "Work", "Time", "Memory", "Time at 10×", "Memory at 10×", "Growth", "Goal", "At 10×"
    for work, small in usual.items():
        large = tenfold.get(work)
        if large is None:
            yield work, *_cells(small), "", "", "", small.goals, ""
            continue
        growth = large.seconds / small.seconds
        grown = Goal(f"{growth:.1f}×", growth <= MOST_GROWTH)
        yield work, *_cells(small), *_cells(large), grown, small.goals, large.goals


def _cells(figure):
    seconds, megabytes = figure.seconds, figure.megabytes
    duration = f"{seconds:.3g} s" if seconds >= 0.1 else f"{1000 * seconds:.0f} ms"
    return duration, Goal(f"{megabytes:.0f} MB", megabytes < figure.most_megabytes)


def show(rows):
    """Print a Markdown table, less its empty columns. Returns how many goals it shows as missed."""
    header, *body = [[cell if type(cell) is tuple else (cell,) for cell in row] for row in rows]
    texts = [["; ".join(map(str, cell)) for cell in row] for row in (header, *body)]
    columns = [column for column in zip(*texts, strict=True) if any(column[1:])]
    lines = [f"| {' | '.join(row)} |" for row in zip(*columns, strict=True)]
    print(lines[0], "|---" * len(columns) + "|", *lines[1:], sep="\n", flush=True)
    return sum(isinstance(each, Goal) and not each.met for row in body for cell in row for each in cell)
