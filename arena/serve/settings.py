"""How a server was started."""

from __future__ import annotations

import ipaddress
import secrets
from urllib.parse import urlsplit

from msgspec import Struct

from arena.errors import InputError

TOKEN_VARIABLE = "ARENA_TOKEN"
DEFAULT_PORT = 8642
_SHORTEST_EXPOSED_TOKEN = 16


class Settings(Struct, frozen=True, kw_only=True):
    db: str
    folder: str  # in which requests run
    host: str
    port: int
    url: str | None  # at which a proxy offers it
    token: str
    public: bool

    @property
    def address(self) -> str:
        if self.url:
            return f"{self.url.rstrip('/')}/"
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.host, self.host)
        return f"http://{f'[{host}]' if ':' in host else host}:{self.port}/"


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def checked_token(given: str | None, is_exposed: bool) -> str:
    """A new one, unless it is `given`. `is_exposed` if other machines can try to guess it."""
    if not given:
        return secrets.token_urlsafe(24)
    make = "python3 -c 'import secrets; print(secrets.token_urlsafe())'"
    if not (given.isascii() and given.isprintable()) or " " in given:
        raise InputError(f"{TOKEN_VARIABLE} must be ASCII, with no spaces. To make one: {make}")
    if is_exposed and len(given) < _SHORTEST_EXPOSED_TOKEN:
        raise InputError(
            f"{TOKEN_VARIABLE} lets its holder run code here, so it needs at least"
            f" {_SHORTEST_EXPOSED_TOKEN} characters. To make one: {make}"
        )
    return given


def checked_url(url: str, flag: str) -> str:
    try:
        parts = urlsplit(url)
        is_whole = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_whole = False
    if not (is_whole and url.isascii() and url.isprintable() and " " not in url):
        shown = url.partition("?")[0]  # which may hold a token
        raise InputError(f"{flag} is an address such as https://arena.example.org, not {shown!r}.")
    return url
