"""Reading requests within the server's limits, and answering them."""

from __future__ import annotations

from typing import Any, TypeVar
from urllib.parse import parse_qsl

import msgspec
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from arena.errors import InputError
from arena.report.files import to_json
from arena.report.site_pages import message_page
from arena.serve.intake import Busy
from arena.serve.site import ServedSite

MOST_BODY_BYTES = 256 * 1024
Shape = TypeVar("Shape")


def json_response(value: object, status: int = 200) -> Response:
    return Response(to_json(value), status, media_type="application/json")


def refusal(request: Request, error: Exception) -> Response:
    """As JSON or as a page, by what was asked for."""
    status, text, headers = 400, str(error), None
    if isinstance(error, HTTPException):
        status, text, headers = error.status_code, error.detail, error.headers
    elif isinstance(error, Busy):
        status = 503
    elif not isinstance(error, InputError):
        status, text = 500, "This is a bug in Arena or in a plugin. The server's log has the cause."
    text = text.encode(errors="backslashreplace").decode()
    response = (
        json_response({"error": text}, status)
        if request.scope["path"].startswith("/api/")
        else HTMLResponse(message_page(site_of(request), f"Error {status}", text), status)
    )
    response.headers.update(headers or {})
    return response


def site_of(request: Request) -> ServedSite:
    """Links are relative, so that a proxy may offer the server under any path."""
    root = "../" * (request.scope["path"].count("/") - 1) or "./"
    return ServedSite(root, is_public=not getattr(request.state, "is_member", False))


async def body_of(request: Request) -> bytes:
    too_large = HTTPException(413, f"A request takes up to {MOST_BODY_BYTES // 1024} kB.")
    if int(request.headers.get("content-length", 0)) > MOST_BODY_BYTES:
        raise too_large
    body = b""
    async for chunk in request.stream():
        if len(body := body + chunk) > MOST_BODY_BYTES:
            raise too_large
    return body


async def json_of(request: Request, shape: type[Shape]) -> Shape:
    try:
        return msgspec.json.decode(await body_of(request) or b"{}", type=shape)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"The request's body is not the JSON that this takes: {error}.") from None


async def form_of(request: Request) -> dict[str, str]:
    """Without the fields that were left blank."""
    pairs = parse_qsl((await body_of(request)).decode(errors="replace"))
    return {name: value.strip() for name, value in pairs if value.strip()}


def converted(fields: Any, shape: type[Shape]) -> Shape:
    """From the texts of a query or a form."""
    try:
        given = {name: value for name, value in fields.items() if value and name != "token"}
        return msgspec.convert(given, shape, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"{error}.".replace("`$.", "`")) from None
