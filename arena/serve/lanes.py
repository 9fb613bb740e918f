"""Threads that read the store for the web process, and a cache that rations their work."""

from __future__ import annotations

import asyncio
import contextlib
import hashlib
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

from arena.api.opening import open_loader
from arena.design.loader import Loader
from arena.store.file import explained

Result = TypeVar("Result")
_SHARE_FOR_OPEN_PAGES = 0.04  # of one core, for all of them together
_OPEN_SECONDS = 10.0  # after which a page that has not asked again has been closed
_REUSE_FOR_EACH_SECOND = 5
_MOST_BYTES = 64 * 2**20


class Lane:
    """One thread, since a connection to SQLite and a game in memory each belong to one."""

    def __init__(self, db: str) -> None:
        self._db, self._thread, self._stack = db, ThreadPoolExecutor(1), contextlib.ExitStack()
        self._loader = self._thread.submit(self._stack.enter_context, open_loader(db)).result()

    async def __call__(self, function: Callable[[Loader], Result]) -> Result:
        def call() -> Result:
            with explained(self._db):
                return function(self._loader)

        return await asyncio.wrap_future(self._thread.submit(call))


@dataclass(kw_only=True)
class Page:
    html: bytes
    tag: str
    version: object
    made: float
    seconds: float  # that making it took
    polled: float = -_OPEN_SECONDS


class PageCache:
    """An open page asks every second or two, and is made anew only as often as its cost allows."""

    def __init__(self) -> None:
        self._pages: dict[object, Page] = {}  # the least recently used first

    def get(self, key: object, version: object, is_poll: bool) -> Page | None:
        """`version` changes with whatever must be shown at once, such as a verdict."""
        if (page := self._pages.pop(key, None)) is None:
            return None
        self._pages[key], now, patience = page, time.monotonic(), _REUSE_FOR_EACH_SECOND * 1.0
        if is_poll:
            page.polled = now
            opened = sum(now - each.polled < _OPEN_SECONDS for each in self._pages.values())
            patience = opened / _SHARE_FOR_OPEN_PAGES
        is_fresh = page.version == version and now - page.made < patience * page.seconds
        return page if is_fresh else None

    def put(self, key: object, version: object, html: str, seconds: float) -> Page:
        data, earlier = html.encode(errors="backslashreplace"), self._pages.pop(key, None)
        tag = f'"{hashlib.blake2b(data, digest_size=12).hexdigest()}"'
        page = Page(html=data, tag=tag, version=version, made=time.monotonic(), seconds=seconds)
        page.polled = earlier.polled if earlier else page.polled
        self._pages[key] = page
        while sum(len(each.html) for each in self._pages.values()) > _MOST_BYTES:
            del self._pages[next(iter(self._pages))]
        return page
