"""Where a page stands: alone in a file, in a folder of pages, or on a server."""

from __future__ import annotations

from typing import Any

from msgspec import Struct
from msgspec.structs import asdict, replace

from arena.design.sides import Absent
from arena.judging.rows import Standings
from arena.judging.summary import Failure
from arena.report.game_index import IndexedSide, ListedGame
from arena.report.replays import first_line


class Site:
    """Gives the addresses of other pages. This one has none, and so is a page that stands alone."""

    home: str | None = None
    is_served = False
    is_public = False  # whether its reader lacks the server's token
    shares_assets = False  # whether the style and the script are files beside the page

    def run(self, name: str) -> str | None:
        return None

    def side(self, run: str, side: IndexedSide, **query: object) -> str | None:
        return None

    def game(self, game: ListedGame) -> str | None:
        return None


def without_logs(value: Any) -> Any:
    """A result without what policies printed, and without errors that may quote their source."""
    if isinstance(value, Failure):
        return replace(value, message=first_line(value.message), detail="", command="")
    if isinstance(value, Absent):
        return replace(value, error="The error is shown to those who have the token.")
    if isinstance(value, Standings):  # whose other lists may be very long
        return replace(value, absent=without_logs(value.absent))
    if isinstance(value, Struct):
        return replace(value, **{name: without_logs(it) for name, it in asdict(value).items()})
    return list(map(without_logs, value)) if isinstance(value, list) else value
