"""The server's addresses: its pages, and the same as JSON under /api."""

from __future__ import annotations

import re
import time
from collections.abc import Callable
from typing import Annotated, Any, Literal, TypeVar

from msgspec import Meta, Struct
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import Route

from arena.api.queue import ACTIONS, steer
from arena.api.submissions import Submission
from arena.design.loader import Loader
from arena.errors import InputError
from arena.procedures.lines import RunLine
from arena.report.site_pages import FORM_OPTIONS, form_page
from arena.serve import reading
from arena.serve.intake import Intake
from arena.serve.lanes import Lane, PageCache
from arena.serve.responses import converted, form_of, json_of, json_response, site_of
from arena.serve.settings import Settings

Result = TypeVar("Result")


class _Steering(Struct, frozen=True):
    priority: int | None = None
    back: Literal["run", "list"] = "list"  # the page to return to


class _View(Struct, frozen=True):
    seat: Annotated[int, Meta(ge=0)] = 0


class Routes:
    """Lists and the queue have a lane of their own, so that no large report keeps them waiting."""

    def __init__(self, settings: Settings) -> None:
        self._folder, self._cache = settings.folder, PageCache()
        self.quick, self._slow = Lane(settings.db), Lane(settings.db)
        self.intake = Intake(settings.db)

    def all(self) -> list[Route]:
        return [
            Route("/", self._runs_page),
            Route("/new", self._form, methods=["GET", "POST"]),
            Route("/runs/{run}", self._run_page),
            Route("/runs/{run}/sides/{side}", self._side_page),
            Route("/runs/{run}/games/{slot:int}/{seed:int}", self._game_page),
            Route("/runs/{run}/{action}", self._steer_from_page, methods=["POST"]),
            Route("/api/runs", self._runs),
            Route("/api/runs/{run}", self._result),
            Route("/api/runs/{run}/report", self._report),
            Route("/api/queue", self._queue),
            Route("/api/queue", self._submit, methods=["POST"]),
            Route("/api/queue/{run}", self._line),
            Route("/api/queue/{run}/{action}", self._steer, methods=["POST"]),
        ]

    async def _runs_page(self, request: Request) -> Response:
        query = converted(request.query_params, reading.RunsQuery)
        return await self._page(request, self.quick, reading.runs_page, query)

    async def _run_page(self, request: Request) -> Response:
        return await self._page(request, self._slow, reading.page_of_run, _name(request))

    async def _side_page(self, request: Request) -> Response:
        side, query = (
            request.path_params["side"],
            converted(request.query_params, reading.SideQuery),
        )
        return await self._page(request, self._slow, reading.side_page, _name(request), side, query)

    async def _game_page(self, request: Request) -> Response:
        place = [request.path_params[each] for each in ("run", "slot", "seed")]
        seat = converted(request.query_params, _View).seat
        return await self._page(request, self._slow, reading.game_page, *place, seat)

    async def _page(
        self, request: Request, lane: Lane, render: Callable[..., str], *arguments: object
    ) -> Response:
        site, known = site_of(request), request.headers.get("if-none-match")
        key = render, site.is_public, *arguments
        version = await _read(self.quick, _version, request.path_params.get("run"))

        def timed(loader: Loader) -> tuple[str, float]:
            started = time.thread_time()
            return render(loader, site, *arguments), time.thread_time() - started

        page = self._cache.get(key, version, is_poll=known is not None)
        page = page or self._cache.put(key, version, *await _read(lane, timed))
        if known and page.tag.strip('"') in known:  # A proxy that compresses adds to the tag.
            return Response(status_code=304, headers={"ETag": page.tag})
        return HTMLResponse(page.html, headers={"ETag": page.tag})

    async def _form(self, request: Request) -> Response:
        site, error = site_of(request), None
        if site.is_public:
            raise HTTPException(401, "To queue a run needs the server's token.")
        rosters = await _read(self.quick, reading.rosters_in, self._folder)
        fields = await form_of(request) if request.method == "POST" else dict(request.query_params)
        if request.method == "POST":
            try:
                submitted = await self.intake.submit(_submission(fields), self._folder)
                return RedirectResponse(site.run(submitted.run), 303)
            except InputError as refusal:
                error = str(refusal)
        return HTMLResponse(form_page(site, rosters, fields, error), 400 if error else 200)

    async def _steer_from_page(self, request: Request) -> Response:
        site, asked = site_of(request), converted(await form_of(request), _Steering)
        line = await self._steered(request, asked)
        return RedirectResponse(site.run(line.run) if asked.back == "run" else site.home, 303)

    async def _steer(self, request: Request) -> Response:
        return json_response(await self._steered(request, await json_of(request, _Steering)))

    async def _steered(self, request: Request, asked: _Steering) -> RunLine:
        action, name = request.path_params["action"], _name(request)
        if action not in (*ACTIONS, "priority"):
            raise HTTPException(404, f"The actions are {', '.join(ACTIONS)} and priority.")
        if action == "priority" and asked.priority is None:
            raise InputError("Give the priority, as a whole number.")
        return await self.quick(
            lambda it: steer(it.store, reading.find(it.store, name).name, action, asked.priority)
        )

    async def _runs(self, request: Request) -> Response:
        query, is_public = converted(request.query_params, reading.RunsQuery), _is_public(request)
        found = await _read(self.quick, lambda it: reading.lines(it.store, query, 100, is_public))
        return json_response(found)

    async def _line(self, request: Request) -> Response:
        def line(loader: Loader) -> RunLine:
            row = reading.find(loader.store, _name(request))
            return reading.line_of(loader.store, row, _is_public(request))

        return json_response(await _read(self.quick, line))

    async def _queue(self, request: Request) -> Response:
        is_public = _is_public(request)
        return json_response(await self.quick(lambda it: reading.queue(it.store, is_public)))

    async def _result(self, request: Request) -> Response:
        result = await _read(self._slow, reading.result, _name(request), _is_public(request))
        return json_response(result.to_dict())

    async def _report(self, request: Request) -> Response:
        result = await _read(self._slow, reading.result, _name(request), _is_public(request))
        return PlainTextResponse(f"{result}\n".encode(errors="backslashreplace"))

    async def _submit(self, request: Request) -> Response:
        submission = await json_of(request, Submission)
        if submission.options.get("db"):
            raise InputError("A server plays its own store. Leave out --db.")
        return json_response(await self.intake.submit(submission, self._folder), 201)


async def _read(lane: Lane, function: Callable[..., Result], *arguments: object) -> Result:
    def read(loader: Loader) -> Result:
        with loader.store.reading():
            return function(loader, *arguments)

    return await lane(read)


def _version(loader: Loader, name: str | None) -> object:
    store = loader.store
    if name is None:
        return store.queue.listed(), store.runs.newest(1)
    row = reading.find(store, name)
    line = reading.line_of(store, store.runs.get(row.root), is_public=False)
    return row.id, line.state, line.verdict, line.priority, line.error


def _submission(fields: dict[str, str]) -> Submission:
    if missing := [it for it in ("roster", "candidate", "baseline") if it not in fields]:
        raise InputError(f"Choose a {missing[0]}.")
    options: dict[str, Any] = {it: fields[it] for it in ("roster", *FORM_OPTIONS) if it in fields}
    for name, text in options.items():
        options[name] = (
            text.replace(",", "")
            if re.fullmatch(r"\d+(,\d{3})+", text) and name != "sprt"
            else text
        )
    if "sprt" in options:
        options["sprt"] = options["sprt"].strip("[] ").replace(",", " ").split()
    return Submission(
        command="match",
        subjects=[
            "@".join(filter(None, (fields[it], fields.get(f"{it}_at"))))
            for it in ("candidate", "baseline")
        ],
        options=options | {"fresh": "fresh" in fields},
        priority=converted(fields, _Steering).priority,
        owner=fields.get("owner", ""),
    )


def _name(request: Request) -> str:
    return str(request.path_params["run"])


def _is_public(request: Request) -> bool:
    return site_of(request).is_public
