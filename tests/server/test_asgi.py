import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

from werkzeug import Request, Response

from grader.server.asgi import Site


def test_a_framed_class_that_waits_to_start_keeps_nobody_from_the_sets_cover():
    may_finish, finished = threading.Event(), []

    @Request.application
    def app(request):
        if request.method == "POST":
            may_finish.wait(10)
        finished.append(request.method)
        return Response()

    async def call(site, method, path):
        scope = {"type": "http", "http_version": "1.1", "method": method, "path": path, "query_string": b""}
        await site(scope, lambda: asyncio.sleep(0, {"type": "http.request"}), lambda _sent: asyncio.sleep(0))

    async def rush():
        site = Site(app, threads=3, head_start=0)
        starts = [asyncio.create_task(call(site, "POST", f"/framed/token{n}/sets/1")) for n in range(6)]
        await asyncio.create_task(call(site, "GET", "/sets/1"))
        may_finish.set()
        await asyncio.gather(*starts)

    # In a thread, since a browser test may have left its own event loop running in this one.
    with ThreadPoolExecutor(1) as apart:
        apart.submit(asyncio.run, rush()).result()

    assert finished == ["GET", *["POST"] * 6]
