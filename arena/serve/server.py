"""Starts the service. Pages have a process of their own, so that they never hold up play."""

from __future__ import annotations

import contextlib
import os
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NoReturn
from urllib.parse import quote

from arena.api.opening import open_store
from arena.design.request import Request
from arena.errors import InputError
from arena.serve.player import QueuePlayer
from arena.serve.settings import TOKEN_VARIABLE, Settings, checked_token, checked_url, is_loopback
from arena.store.documents import to_json

_QUICK_DEATH_SECONDS = 5.0
_MOST_QUICK_DEATHS = 3


def serve(
    options: Request,
    announce: Callable[[str], None],
    *,
    host: str,
    port: int,
    url: str | None,
    public: bool,
) -> NoReturn:
    """`announce` gets the address, with its token, once the server is listening."""
    url = url and checked_url(url, "--url").partition("?")[0]
    # Policies inherit the environment, and what they print is kept.
    token = checked_token(os.environ.pop(TOKEN_VARIABLE, None), bool(url) or not is_loopback(host))
    with contextlib.ExitStack() as stack:
        store = stack.enter_context(open_store(options.db))
        stack.enter_context(store.claim())
        listener = stack.enter_context(_listening(host, port))
        player = stack.enter_context(contextlib.closing(QueuePlayer(store, options)))
        with store.writing():  # which creates it, or brings its format up to date
            pass
        settings = Settings(
            db=str(store.path),
            folder=str(Path.cwd()),
            host=host,
            port=listener.getsockname()[1],
            url=url,
            token=token,
            public=public,
        )
        web = stack.enter_context(contextlib.closing(_WebProcess(settings, listener)))
        announce(f"{settings.address}?token={quote(token, safe='')}")
        while True:
            player.play_a_moment()
            web.keep_alive()


@contextlib.contextmanager
def _listening(host: str, port: int) -> Iterator[socket.socket]:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=512)
    except (OSError, UnicodeError) as error:
        reason = str(getattr(error, "strerror", None) or error).partition(" (")[0]
        raise InputError(
            f"Cannot listen on {host}, port {port}: {reason}. Give another --port or --host."
        ) from None
    with listener:
        yield listener


class _WebProcess:
    """It ends when its stdin closes, and so however this process ends."""

    def __init__(self, settings: Settings, listener: socket.socket) -> None:
        self._settings, self._listener, self._quick_deaths = settings, listener, 0
        self._start()

    def keep_alive(self) -> None:
        """A game that it replays is a user's code, and may bring it down."""
        if self._process.poll() is None:
            return
        is_quick = time.monotonic() - self._started < _QUICK_DEATH_SECONDS
        self._quick_deaths = (self._quick_deaths + 1) * is_quick
        if self._quick_deaths >= _MOST_QUICK_DEATHS:
            raise InputError("The process that serves the pages keeps ending. See the log above.")
        self.close()
        self._start()

    def close(self) -> None:
        with contextlib.suppress(OSError), self._process:
            self._process.kill()

    def _start(self) -> None:
        descriptor, self._started = self._listener.fileno(), time.monotonic()
        self._process = subprocess.Popen(
            [sys.executable, "-Pm", "arena.serve.web", str(descriptor)],
            stdin=subprocess.PIPE,
            stdout=sys.stderr.fileno(),
            pass_fds=[descriptor],
            start_new_session=True,
            text=True,
        )
        assert self._process.stdin
        self._process.stdin.write(f"{to_json(self._settings)}\n")
        self._process.stdin.flush()
