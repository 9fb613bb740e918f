"""A queue as the commands use it: in a store here, or behind a server."""

from __future__ import annotations

import http.client
import os
import ssl
import sys
import time
import urllib.error
import urllib.request
from pathlib import Path
from typing import Protocol, TypeVar
from urllib.parse import parse_qs, quote, urlsplit

import msgspec
from msgspec import Struct

from arena.api.keywords import with_roster
from arena.api.opening import open_store
from arena.api.queue import queue_of, steer, submit
from arena.api.records import show
from arena.api.submissions import Submission, Submitted
from arena.errors import InputError
from arena.procedures.lines import RunLine, run_line
from arena.report.document import visible
from arena.report.files import to_json
from arena.report.listings import QueueList, RunList, llr_text, progress_text
from arena.serve.settings import TOKEN_VARIABLE, checked_url, is_loopback
from arena.store import documents

Shape = TypeVar("Shape")
_ANSWER_SECONDS = 600.0
_SUBMIT_SECONDS = 3600.0  # which may build an engine
_OUTAGE_SECONDS = 600.0
_LOG_SECONDS = 30.0


class Unreachable(InputError):
    """The server may be restarting."""


class Queue(Protocol):
    poll_seconds: float

    def submit(self, submission: Submission) -> Submitted: ...
    def list(self) -> QueueList: ...
    def line(self, run: str) -> RunLine: ...
    def steer(self, run: str, action: str, priority: int | None) -> RunLine: ...
    def report(self, run: str, as_json: bool) -> str: ...


class LocalQueue:
    """It works whether or not a server is running."""

    poll_seconds = 0.1

    def __init__(self, db: str | None) -> None:
        self._db = db

    def submit(self, submission: Submission) -> Submitted:
        if self._db:
            options = submission.options | {"db": self._db}
            submission = msgspec.structs.replace(submission, options=options)
        self._db = with_roster(submission.flags())[0].db
        return submit(submission)

    def list(self) -> QueueList:
        with open_store(self._db) as store:
            return queue_of(store)

    def line(self, run: str) -> RunLine:
        with open_store(self._db) as store, store.reading():
            return run_line(store, store.runs.find(run))

    def steer(self, run: str, action: str, priority: int | None) -> RunLine:
        with open_store(self._db) as store:
            return steer(store, run, action, priority)

    def report(self, run: str, as_json: bool) -> str:
        result = show(run, db=self._db)
        return to_json(result.to_dict()) if as_json else f"{result}\n"


class _Error(Struct):
    error: str


class RemoteQueue:
    """`address` may be the one that the server printed, with its token."""

    poll_seconds = 0.5

    def __init__(self, address: str, token: str | None) -> None:
        parts = urlsplit(checked_url(address, "--server"))
        self._address = f"{parts.scheme}://{parts.netloc}{parts.path.rstrip('/')}"
        self._token = (parse_qs(parts.query).get("token", [token])[0] or "").strip()
        if not (self._token.isascii() and self._token.isprintable()):
            raise InputError(f"{TOKEN_VARIABLE} is not a token. Copy it from the server's address.")
        direct = [urllib.request.ProxyHandler({})] * is_loopback(parts.hostname or "")
        self._opener = urllib.request.build_opener(*direct)

    def submit(self, submission: Submission) -> Submitted:
        return self._decoded(self._ask("queue", submission, _SUBMIT_SECONDS), Submitted)

    def list(self) -> QueueList:
        return self._decoded(self._ask("queue"), QueueList)

    def line(self, run: str) -> RunLine:
        return self._decoded(self._ask(f"queue/{quote(run, safe='')}"), RunLine)

    def steer(self, run: str, action: str, priority: int | None) -> RunLine:
        answer = self._ask(f"queue/{quote(run, safe='')}/{action}", {"priority": priority})
        return self._decoded(answer, RunLine)

    def report(self, run: str, as_json: bool) -> str:
        return self._ask(f"runs/{quote(run, safe='')}{'' if as_json else '/report'}").decode(
            errors="replace"
        )

    def runs(self) -> RunList:
        """The latest, oldest first."""
        return RunList(self._decoded(self._ask("runs"), RunList).runs[::-1])

    def page_of(self, run: str) -> str:
        return f"{self._address}/runs/{run}"

    def _ask(self, path: str, body: object = None, seconds: float = _ANSWER_SECONDS) -> bytes:
        data = None if body is None else documents.to_json(body).encode()
        request = urllib.request.Request(f"{self._address}/api/{path}", data)
        request.add_header("Content-Type", "application/json")
        if self._token:  # A redirect must not take it to another host.
            request.add_unredirected_header("Authorization", f"Bearer {self._token}")
        try:
            with self._opener.open(request, timeout=seconds) as response:
                answer: bytes = response.read()
                return answer
        except urllib.error.HTTPError as error:
            with error:
                try:
                    text = msgspec.json.decode(error.read(), type=_Error).error
                except msgspec.DecodeError:
                    raise self._unreachable(f"HTTP {error.code} {error.reason}") from None
            raise InputError(text) from None
        except (OSError, http.client.HTTPException) as error:
            if isinstance(reason := getattr(error, "reason", error), ssl.SSLCertVerificationError):
                raise InputError(
                    f"The certificate of {self._address} is not trusted: {reason.verify_message}."
                    " If your team has its own authority, name its certificate in $SSL_CERT_FILE."
                ) from None
            raise self._unreachable(str(reason)) from None

    def _decoded(self, answer: bytes, shape: type[Shape]) -> Shape:
        try:
            return msgspec.json.decode(answer, type=shape)
        except msgspec.DecodeError:
            raise self._unreachable("its answer is not that of this version of Arena") from None

    def _unreachable(self, why: str) -> Unreachable:
        return Unreachable(
            f"No Arena server answers at {self._address}: {why}. Check the address, and that"
            " `arena serve` is running."
        )


def queue_at(server: str | None, db: str | None) -> Queue:
    """A store that is named comes before a server from the environment."""
    token = os.environ.pop(TOKEN_VARIABLE, None)  # so that no policy inherits it
    if server and db:
        raise InputError("A server plays its own store. Give --server or --db, not both.")
    server = server or (None if db else os.environ.get("ARENA_SERVER"))
    return RemoteQueue(server, token) if server else LocalQueue(db)


def server_to_read(server: str | None, db: str | None) -> RemoteQueue | None:
    """One from the environment is read only where there is no store."""
    has_store = not server and Path(db or os.environ.get("ARENA_DB") or "arena.db").exists()
    queue = None if has_store else queue_at(server, db)
    return queue if isinstance(queue, RemoteQueue) else None


def wait_for(queue: Queue, run: str) -> RunLine:
    """Until it has a verdict. It outlasts a restart of the server."""
    answered = time.monotonic()
    log_at = answered + _LOG_SECONDS
    while True:
        try:
            line, answered = queue.line(run), time.monotonic()
        except Unreachable:
            if time.monotonic() > answered + _OUTAGE_SECONDS:
                raise
        else:
            if line.error and line.state != "watching":
                raise InputError(f"Run {run} could not be played: {line.error}")
            if line.state in ("finished", "watching") and line.verdict != "unfinished":
                return line
            if line.state not in ("running", "queued", "paused"):
                raise InputError(f"Run {run} is {line.state}. To carry it on, submit it again.")
            if answered >= log_at:
                words = (
                    line.state,
                    progress_text(line),
                    llr_text(line) and f"LLR {llr_text(line)}",
                )
                text = visible(", ".join(filter(None, words)))
                sys.stderr.write(f"[{time.strftime('%H:%M:%S')}] {text}\n")
                log_at = answered + _LOG_SECONDS
        time.sleep(queue.poll_seconds)
