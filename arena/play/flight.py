"""What the coordinator and a worker with many games in flight tell each other."""

from __future__ import annotations

from msgspec import Struct

from arena.hosts.faults import Fault
from arena.play.component_cache import ComponentCache
from arena.play.playing import Play, Played
from arena.play.records import Decision


class News(Struct):
    """By lane."""

    decisions: list[tuple[int, Decision]] = []
    finished: dict[int, Played | Fault] = {}
    paid: dict[str, float] = {}
    is_quiet: bool = False  # whether it is held, and no reply is still to come


class Advance(Struct):
    """The task that takes its games a little further. It says that the last news is stored."""

    begun: dict[int, Play]  # by lane
    is_held: bool  # if so, no policy is asked for anything more

    def run(self, components: ComponentCache) -> News:
        if components.lanes is None:
            from arena.play.lanes import Lanes  # which loads asyncio and greenlet

            components.lanes = Lanes(components)
        news: News = components.lanes.advance(self)
        return news
