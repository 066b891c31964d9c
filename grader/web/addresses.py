"""Where a request really came from, and the address under which this server is known."""

from __future__ import annotations

import re
from collections.abc import Iterable
from ipaddress import ip_address, ip_network
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from flask import current_app, request

from grader.settings import Networks, Settings

API = "/api/v1"
FRAMED = "/framed/"

_FRAMED_PATH = re.compile(rf"{FRAMED}([\w-]+)(?=/)", re.ASCII)
_LOOPBACK_HOST = re.compile(r"(localhost|127\.0\.0\.1|\[::1\])(:\d+)?")


class Corrected:
    """Corrects the WSGI environment before Flask reads it."""

    def __init__(self, app: WSGIApplication, settings: Settings) -> None:
        self.app = app
        self.proxies = settings.trusted_proxies
        self.scheme = settings.base_url.partition(":")[0] if settings.base_url else None

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        try:
            environ.get("HTTP_HOST", "").encode("idna")
        except UnicodeError:
            # With such a name Flask can build no address, not even for the page that would refuse it.
            del environ["HTTP_HOST"]
        if self.scheme:
            environ["wsgi.url_scheme"] = self.scheme
        if self.proxies:
            environ["REMOTE_ADDR"] = _client(environ, self.proxies)
        # As the script's name, the token becomes part of every address that url_for builds.
        if framed := _FRAMED_PATH.match(environ.get("PATH_INFO", "")):
            environ["grader.framed"] = framed[1]
            environ["SCRIPT_NAME"], environ["PATH_INFO"] = framed[0], environ["PATH_INFO"][framed.end() :]
        return self.app(environ, start_response)


def _client(environ: WSGIEnvironment, proxies: Networks) -> str:
    """The nearest sender that is not a proxy of ours. What stands before it is the sender's own claim."""
    client: str = environ.get("REMOTE_ADDR", "")
    for hop in reversed(environ.get("HTTP_X_FORWARDED_FOR", "").split(",")):
        try:
            if not any(ip_address(client) in network for network in proxies):
                break
            client = str(ip_address(hop.strip()))
        except ValueError:
            break
    return client


def is_api() -> bool:
    return request.path.startswith("/api/")


def sender() -> str:
    """The address by which limits count. One IPv6 subscriber holds a whole /64."""
    address = (request.remote_addr or "").removeprefix("::ffff:")
    return str(ip_network(f"{address.partition('%')[0]}/64", strict=False)) if ":" in address else address


def framed_token() -> str | None:
    return request.environ.get("grader.framed")


def unframed(path: str) -> str:
    """The path without the sign-in that it begins with in a frame."""
    return path[framed.end() :] if (framed := _FRAMED_PATH.match(path)) else path


def base_url() -> str:
    """The start of every link that leaves the browser. It never rests on a Host that a stranger chose."""
    settings: Settings = current_app.config["SETTINGS"]
    if settings.base_url:
        return settings.base_url
    if _LOOPBACK_HOST.fullmatch(request.host):
        return f"{request.scheme}://{request.host}"
    # The address of our own end of the connection. Other servers take SERVER_NAME from the Host.
    local = request.environ.get("asgi.scope", {}).get("server")
    return origin(*local) if local else "http://localhost"


def origin(host: str, port: int) -> str:
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def local_path(wanted: str | None) -> str | None:
    """`wanted`, if a redirect to it stays on this site."""
    return wanted if wanted and re.fullmatch(r"/(?![/\\])[^\x00-\x20\x7f]*", wanted) else None
