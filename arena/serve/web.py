"""The web process. It gets its listening socket as an argument, and its settings on stdin."""

from __future__ import annotations

import asyncio
import os
import socket
import sys
import threading

import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp

from arena.errors import InputError
from arena.serve.access import Access
from arena.serve.responses import refusal
from arena.serve.routes import Routes
from arena.serve.settings import Settings
from arena.serve.watching import Watcher
from arena.store.documents import from_json

_MOST_CONNECTIONS = 500


def application(settings: Settings, routes: Routes) -> ASGIApp:
    handlers = dict.fromkeys((HTTPException, InputError, Exception), refusal)
    app = Starlette(routes=routes.all(), exception_handlers=handlers)
    app.router.redirect_slashes = False  # It would build an address from the Host header.
    return Access(app, settings)


async def _serve(settings: Settings, listener: socket.socket) -> None:
    routes = Routes(settings)
    config = uvicorn.Config(
        application(settings, routes),
        access_log=False,  # An address may hold the token.
        log_level="warning",
        lifespan="off",
        ws="none",
        proxy_headers=False,
        server_header=False,
        limit_concurrency=_MOST_CONNECTIONS,
    )
    watching = asyncio.create_task(Watcher(settings.db, routes.quick, routes.intake).watch())
    await uvicorn.Server(config).serve([listener])
    watching.cancel()


def _end_with_the_server(lifeline: int) -> None:
    os.read(lifeline, 1)
    os._exit(0)


def _main() -> None:
    settings = from_json(sys.stdin.readline(), Settings)
    threading.Thread(target=_end_with_the_server, args=[os.dup(0)], daemon=True).start()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    listener = socket.socket(fileno=int(sys.argv[1]))
    listener.set_inheritable(False)
    # asyncio sets this itself only on sockets that it has made. Each reply would wait 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    asyncio.run(_serve(settings, listener))


if __name__ == "__main__":
    _main()
