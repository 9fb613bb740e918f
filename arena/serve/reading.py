"""What each address shows. These run in a lane, each on one snapshot of the store."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct
from starlette.exceptions import HTTPException

from arena.api.queue import queue_of
from arena.design.loader import Loader
from arena.design.rosters.file import read_roster
from arena.design.rosters.own_files import OwnFiles
from arena.design.rosters.plans import listed_sides
from arena.design.runs import Run
from arena.errors import InputError
from arena.procedures.choosing import holders_of
from arena.procedures.lines import RunLine, run_line
from arena.report import site_pages
from arena.report.game_index import GameFilter, GameIndex
from arena.report.listings import QueueList
from arena.report.run_page import run_page
from arena.report.run_result import result_of
from arena.report.site import Site
from arena.report.site_pages import RosterChoice
from arena.serve.public import is_open_to_all, public_line, public_result
from arena.store.runs import RunRow
from arena.store.store import Store

MOST_ROWS = 1_000
_OTHER_RUNS = 10
_SHOWN_QUEUED = 100
_SHOWN_ROSTERS = 50


class RunsQuery(Struct, frozen=True):
    before: str | None = None  # a run
    limit: Annotated[int, Meta(ge=1, le=MOST_ROWS)] | None = None


class SideQuery(GameFilter, frozen=True, kw_only=True):
    limit: Annotated[int, Meta(ge=1, le=MOST_ROWS)] = 50


def find(store: Store, name: str) -> RunRow:
    try:
        return store.runs.find(name)
    except InputError:
        raise HTTPException(404, f"There is no run {name[:80]!r} here.") from None


def line_of(store: Store, row: RunRow, is_public: bool) -> RunLine:
    line = run_line(store, row)
    shown: RunLine = public_line(line) if is_public else line
    return shown


def lines(store: Store, query: RunsQuery, usual: int, is_public: bool) -> dict[str, Any]:
    """The newest first. `next` is the `before` of the following page."""
    count = query.limit or usual
    rows = store.runs.newest(count + 1, find(store, query.before).id if query.before else None)
    return {
        "runs": [line_of(store, row, is_public) for row in rows[:count]],
        "next": rows[count - 1].name if rows[count:] else None,
    }


def queue(store: Store, is_public: bool) -> QueueList:
    whole = queue_of(store)
    return QueueList(list(map(public_line, whole.queue)), whole.served) if is_public else whole


def result(loader: Loader, name: str, is_public: bool) -> Any:
    run = Run.load(loader.store, find(loader.store, name))
    return public_result(loader, run) if is_public else result_of(run, loader.resolver)


def runs_page(loader: Loader, site: Site, query: RunsQuery) -> str:
    found = lines(loader.store, query, 20, site.is_public)
    waiting = [] if query.before else queue(loader.store, site.is_public).queue
    others = [it for it in found["runs"] if it.run not in {each.run for each in waiting}]
    return site_pages.runs_page(
        site, waiting[:_SHOWN_QUEUED], len(waiting), others, found["next"], bool(query.before)
    )


def page_of_run(loader: Loader, site: Site, name: str) -> str:
    run = Run.load(loader.store, find(loader.store, name))
    line, shows_games = line_of(loader.store, run.row, site.is_public), _may_see_games(site, run)
    return run_page(loader, run, result(loader, name, site.is_public), site, line, shows_games)


def side_page(loader: Loader, site: Site, name: str, id: str, query: SideQuery) -> str:
    store, run = loader.store, _with_games(loader, site, name)
    index = GameIndex(run.row.name, holders_of(run))
    if (side := index.sides.get(id)) is None:
        raise HTTPException(404, f"Run {run.row.name} has no such side.")
    games, after = index.page(side, query, query.limit)
    others = store.runs.with_policy(side.policies[0].fingerprint, _OTHER_RUNS + 1)
    return site_pages.side_page(
        site,
        index,
        side,
        games,
        query,
        line=line_of(store, run.row, site.is_public),
        after=after,
        others=[line_of(store, it, site.is_public) for it in others if it.id != run.row.root],
    )


def game_page(loader: Loader, site: Site, name: str, slot: int, seed: int, seat: int) -> str:
    run = _with_games(loader, site, name)
    root = Run.load(loader.store, loader.store.runs.get(run.row.root))
    index = GameIndex(root.row.name, [run])
    if (game := index.find(run, slot, seed, seat)) is None:
        raise HTTPException(404, f"Run {run.row.name} has no such game.")
    return site_pages.game_page(loader, site, index, game)


def rosters_in(loader: Loader, folder: str) -> list[RosterChoice]:
    """A file that is no roster at all is left out, and a broken one comes with its error."""
    found = []
    for path in sorted(Path(folder).glob("*.toml"))[:_SHOWN_ROSTERS]:
        try:
            roster = read_roster(path)
            games = roster.file.games
            own = roster.in_game(next(iter(games))) if games else roster
            listed = listed_sides(own, OwnFiles(loader.store.path, [path]))
            sides = list(dict.fromkeys(it.group or name for name, it in listed.items()))
            has_versions = any(it.table.git or it.series for it in listed.values())
            found.append(RosterChoice(path.name, sides, roster.file, has_versions=has_versions))
        except InputError as error:
            if path.is_file() and any(it in path.read_bytes() for it in (b"[sides", b"folder")):
                found.append(RosterChoice(path.name, error=str(error)))
    return found


def _may_see_games(site: Site, run: Run) -> bool:
    return not site.is_public or is_open_to_all(run)


def _with_games(loader: Loader, site: Site, name: str) -> Run:
    run = Run.load(loader.store, find(loader.store, name))
    if not _may_see_games(site, run):
        raise HTTPException(403, "The games of an unfinished run need the server's token.")
    return run
