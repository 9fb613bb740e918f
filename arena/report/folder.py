"""A leaderboard as a folder of static pages: its tables, each side's games, and their replays."""

from __future__ import annotations

import itertools
import re
import unicodedata
from collections.abc import Iterator

from arena.errors import InputError
from arena.judging.rows import Standing, Standings
from arena.report import site_pages
from arena.report.document import counted, interval, number
from arena.report.exhibits import SHOWN_TABLES, Exhibits
from arena.report.game_index import GameFilter, GameIndex, IndexedSide, ListedGame, first_games
from arena.report.page import leaderboard_page
from arena.report.results import Leaderboard
from arena.report.site import Site
from arena.report.standings import rank_range
from arena.report.suites import by_text
from arena.report.templating import ASSETS, asset
from arena.specs.recipe import digest

# These keep a site of any tournament to tens of megabytes, and to seconds of replaying.
MOST_LISTED = 1_000  # games of one side
MOST_LISTED_IN_ALL = 50_000
MOST_REPLAYS = 2_000
MOST_FRAMES = 100_000
_LEAST_EACH = 20  # games listed for a side
_FEW = 10  # of a side's faults, worst games and best


class _FolderSite(Site):
    """The pages of one table."""

    home = "index.html"
    shares_assets = True

    def __init__(self, prefix: str) -> None:
        self._prefix = prefix
        self.sides: dict[str, str] = {}  # the name of each one's file, by its id
        self.games: dict[str, ListedGame] = {}  # by the same

    def add_side(self, side: IndexedSide, label: str) -> None:
        """Its address follows from its label alone, and so outlasts its versions."""
        plain = unicodedata.normalize("NFKD", label).encode("ascii", "ignore").decode().lower()
        slug = "-".join(re.findall("[a-z0-9_]+", plain))[:60]
        suffix = f"-{digest(label)[:6]}" * (slug != label)
        self.sides[side.id] = f"{self._prefix}side-{slug}{suffix}.html"

    def side(self, run: str, side: IndexedSide, **query: object) -> str | None:
        return self.sides.get(side.id)

    def game(self, game: ListedGame) -> str | None:
        return name if (name := self.name_of(game)) in self.games else None

    def name_of(self, game: ListedGame) -> str:
        return f"{self._prefix}game-{game.holder.lineups[game.slot].id}-{game.outline.seed}.html"


def site_files(board: Leaderboard, title: str) -> dict[str, str]:
    numbers = range(len(board.tables))[-SHOWN_TABLES:]
    sites = {at: _FolderSite(f"{at + 1}-" * (len(numbers) > 1)) for at in numbers}
    files = {name: str(asset(name)) for name in ASSETS}
    for at, site in sites.items():
        files.update(_pages(board.tables[at], board.exhibits[at], site, 1 / len(numbers)))
    return files | {"index.html": leaderboard_page(board, title, sites.__getitem__)}


def _pages(
    table: Standings, exhibits: Exhibits, site: _FolderSite, share: float
) -> Iterator[tuple[str, str]]:
    """`share` is this table's, of the site's limits."""
    index = exhibits.index
    rows = [(row, side) for row in table.policies if (side := index.side_in(row))]
    most = min(MOST_LISTED, max(_LEAST_EACH, int(share * MOST_LISTED_IN_ALL / max(len(rows), 1))))
    listed = {side.id: _by_interest(index, side, most) for _, side in rows}
    for row, side in rows:
        site.add_side(side, row.label)
    replays, frames = int(share * MOST_REPLAYS), int(share * MOST_FRAMES)
    for game in filter(None, itertools.chain(*itertools.zip_longest(*listed.values()))):
        if len(site.games) >= replays or frames <= 0:
            break
        if site.games.setdefault(site.name_of(game), game) is game:
            frames -= min(game.outline.moves + 1, site_pages.MOST_FRAMES)
    for name, game in list(site.games.items()):
        try:
            yield name, site_pages.game_page(exhibits.loader, site, index, game)
        except InputError:  # The leaderboard has said why its game cannot be replayed.
            del site.games[name]
    for row, side in rows:
        games = sorted(listed[side.id], key=lambda it: it.place("cohort"))
        facts = _facts(table, row, len(games), sum(bool(site.game(it)) for it in games))
        page = site_pages.side_page(site, index, side, games, GameFilter(), facts=facts)
        yield site.sides[side.id], page


def _by_interest(index: GameIndex, side: IndexedSide, most: int) -> list[ListedGame]:
    """Its faults, its worst and its best take turns. The rest follow, the worst first."""
    sittings = index.sittings(side.keys)
    games = first_games(sittings, GameFilter(), most + 1)
    faults = first_games(sittings, GameFilter(fault="own"), _FEW)
    ends = [sorted(games, key=lambda it: it.place(order)) for order in ("worst", "best")]
    if games[most:]:
        ends = [first_games(sittings, GameFilter(order=it), _FEW) for it in ("worst", "best")]
    turns = itertools.chain(*itertools.zip_longest(faults, *(each[:_FEW] for each in ends)))
    rest = sorted(games[:most], key=lambda it: it.place("worst"))
    unique = {it.place("cohort"): it for it in filter(None, [*turns, *rest])}
    return list(unique.values())[:most]


def _facts(table: Standings, row: Standing, listed: int, replays: int) -> list[tuple[str, str]]:
    value = f"{number(row.value)} (95%: {interval(row.value, row.lower, row.upper)})"
    standing = [("Rank", f"{row.rank}, and possibly {rank_range(row)}"), (by_text(table), value)]
    games = counted(max(row.games, listed), "game")
    which = "all" if listed >= row.games else f"{listed:,} of"
    holds = f"This page lists {which} its {games}, and {replays:,} of them can be replayed here."
    return [*standing * bool(row.rank), ("Games", holds)]
