"""Who may ask what. To queue a run is to run code, so every request passes through here first."""

from __future__ import annotations

import hashlib
import hmac
import ipaddress
import socket
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from arena.serve.responses import refusal
from arena.serve.settings import Settings

_READING = ("GET", "HEAD")
_COOKIE_SECONDS = 90 * 24 * 3600
_HEADERS = {
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "strict-origin",  # A page's address may hold the token.
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_NO_TOKEN = (
    "This needs the server's token. In a browser, open the address that `arena serve` printed. For"
    " a command, set ARENA_TOKEN."
)


class Access:
    """Middleware. It leaves `request.state.is_member`, which is false for a public reader."""

    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app, self._settings = app, settings
        self._url = urlsplit(settings.url or "")
        own = (settings.host, self._url.hostname, socket.gethostname(), "localhost")
        self._names = {each.lower() for each in own if each}
        # Browsers send a host's cookies to all its ports, so each server names its own.
        self._cookie = f"arena-{settings.port}"
        self._key = hmac.new(settings.token.encode(), b"cookie", hashlib.sha256).hexdigest()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, cookie = Request(scope), None

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS | ({"Set-Cookie": cookie} if cookie else {}))
            await send(message)

        try:
            self._check_host(request)
            is_signing_in = self._is_signing_in(request)
            request.state.is_member = is_signing_in or self._is_member(request)
        except HTTPException as error:
            await refusal(request, error)(scope, receive, send_with_headers)
            return
        if is_signing_in:
            secure = "; Secure" * (self._url.scheme == "https" and self._is_proxied(request))
            cookie = (
                f"{self._cookie}={self._key}; Path=/; Max-Age={_COOKIE_SECONDS}; HttpOnly;"
                f" SameSite=Lax{secure}"
            )
        await self._app(scope, receive, send_with_headers)

    def _check_host(self, request: Request) -> None:
        """Another site could point a name of its own at this address, and pass for this one."""
        name = _host_name(request)
        try:
            ipaddress.ip_address(name)
        except ValueError:
            if name not in self._names:
                text = "This server does not go by that name. Start it with --url ADDRESS."
                raise HTTPException(403, text) from None

    def _is_proxied(self, request: Request) -> bool:
        forwarded = "x-forwarded-for" in request.headers
        return forwarded or _host_name(request) == self._url.hostname

    def _is_signing_in(self, request: Request) -> bool:
        token = request.query_params.get("token", "")
        return request.method in _READING and _same(token, self._settings.token)

    def _is_member(self, request: Request) -> bool:
        scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
        is_bearer = scheme.lower() == "bearer"
        has_token = is_bearer and _same(bearer.strip(), self._settings.token)
        has_cookie = _same(request.cookies.get(self._cookie, ""), self._key)
        is_reading = request.method in _READING
        if is_bearer and not has_token:
            raise HTTPException(401, "That is not this server's token. Check ARENA_TOKEN.")
        if not (has_token or has_cookie or (is_reading and self._settings.public)):
            raise HTTPException(401, _NO_TOKEN, {"WWW-Authenticate": "Bearer"})
        if not is_reading:
            self._check_origin(request, may_be_absent=has_token)
        return has_token or has_cookie

    def _check_origin(self, request: Request, may_be_absent: bool) -> None:
        """A browser sends the cookie even for another site's form, and says whose form it is."""
        origin, url = request.headers.get("origin"), self._url
        own = [f"{scheme}://{request.headers['host']}" for scheme in ("http", "https")]
        if url.scheme:
            usual = {"http": ":80", "https": ":443"}[url.scheme]
            own.append(f"{url.scheme}://{url.netloc.removesuffix(usual)}")
        if not (may_be_absent if origin is None else origin.lower() in map(str.lower, own)):
            text = "Only this server's own pages can change the queue. Behind a proxy, give --url."
            raise HTTPException(403, text)


def _host_name(request: Request) -> str:
    try:
        return urlsplit(f"//{request.headers.get('host', '')}").hostname or ""
    except ValueError:
        return ""


def _same(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), secret.encode())
