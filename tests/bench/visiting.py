"""What needs no sign-in, asked for by 32 visitors at once."""

import json
from functools import partial

from tests.bench.figures import Goal, side_by_side, typical
from tests.bench.site import JSON, running_site, rush, send
from tests.bench.submitting import AT_ONCE

VISITS = 100
PAGES = {
    "Home page": "/",
    "Topic map": "/practice",
    "Practice question": "/practice/forward-pass/medium/{n}",
    "Embedded question": "/embed/corner/fresh/{n}/1",
    "Playground": "/playground",
}
TYPED = json.dumps({"kind": "numbers", "shape": [3], "boxes": ["0.25", "-3/8", "1e-2"]})


def measure(folder, scale):
    visits = round(VISITS * scale)
    with running_site(folder / "visits") as site:
        return side_by_side(*[dict(_visit(site, count)) for count in (visits, 10 * visits)])


def _visit(site, visits):
    def fetch(path, n):
        assert send(site.port, "GET", path.format(n=n)).status == 200

    def take(act):
        seconds = typical(lambda: rush(act, range(visits), AT_ONCE).seconds)
        return site.figure(seconds, Goal(f"{visits / seconds:,.0f} a second"))

    for work, path in PAGES.items():
        yield work, take(partial(fetch, path))
    yield "Reading what is typed", take(lambda _n: send(site.port, "POST", "/read", TYPED, JSON))
