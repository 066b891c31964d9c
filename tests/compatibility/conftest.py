"""The app over HTTPS, since browsers keep a frame's cookies only there."""

import socket
import threading

import pytest
from werkzeug.serving import generate_adhoc_ssl_context, make_server

from tests.browser.conftest import lms  # noqa: F401


class Site:
    """While it is not `reachable`, every connection is cut before the app sees it."""

    def __init__(self, app):
        self.app, self.reachable = app, True
        self.server, tls = make_server("127.0.0.1", 0, self, threaded=True), generate_adhoc_ssl_context()
        # Each connection shakes hands in its own thread, since browsers open some that they never use.
        self.server.socket = tls.wrap_socket(self.server.socket, True, do_handshake_on_connect=False)
        self.server.ssl_context, self.url = tls, f"https://127.0.0.1:{self.server.port}"

    def __call__(self, environ, start_response):
        if not self.reachable:
            environ["werkzeug.socket"].shutdown(socket.SHUT_RDWR)
            raise ConnectionAbortedError
        return self.app(environ, start_response)


@pytest.fixture
def site(app):
    site = Site(app)
    app.config["SETTINGS"] = app.config["SETTINGS"].model_copy(update={"base_url": site.url})
    threading.Thread(target=site.server.serve_forever, kwargs={"poll_interval": 0.01}).start()
    yield site
    site.server.shutdown()
