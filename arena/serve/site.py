"""The addresses of the server's pages."""

from __future__ import annotations

from urllib.parse import urlencode

from arena.report.game_index import IndexedSide, ListedGame
from arena.report.site import Site


class ServedSite(Site):
    home: str
    is_served = True

    def __init__(self, root: str, is_public: bool) -> None:
        self.home, self.is_public = root, is_public

    def run(self, name: str) -> str:
        return f"{self.home}runs/{name}"

    def side(self, run: str, side: IndexedSide, **query: object) -> str:
        given = urlencode({name: value for name, value in query.items() if value})
        return f"{self.run(run)}/sides/{side.id}{'?' * bool(given)}{given}"

    def game(self, game: ListedGame) -> str:
        place = f"games/{game.slot}/{game.outline.seed}?seat={game.seat}"
        return f"{self.run(game.holder.row.name)}/{place}"
