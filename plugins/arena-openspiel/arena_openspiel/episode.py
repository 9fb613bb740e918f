"""One game in progress. Compiled."""

import re
from typing import Any, Final

import pyspiel

import arena
from arena_openspiel.rules import Rules
from arena_openspiel.timeline import SIMULTANEOUS, Timeline
from arena_openspiel.views import OpenView, SearchableView, View

_COLOUR: Final = re.compile(r"\x1b\[[0-9;]*m")
_CELLS: Final = re.compile(r"[.a-zA-Z]{3,20}")
# A text that is longer than any board is a log of the game, and only its end is news.
_LONGEST_BOARD: Final = 60
_END_OF_LOG: Final = 10


class Episode:
    def __init__(self, rules: Rules, timeline: Timeline) -> None:
        self.rules, self._timeline = rules, timeline
        self._hides, self._takes_turns = not rules.perfect_information, rules.takes_turns
        self._legal: list[Any] = [()] * rules.seats
        self.end: str | None = None
        self.to_act: list[int] = []
        self._find_turn()

    @property
    def scores(self) -> Any:
        return self.rules.scores(self._timeline.state.returns())

    def observe(self, seat: int) -> View:
        timeline = self._timeline
        count, legal = len(timeline.moves), self._legal[seat] if seat in self.to_act else ()
        if self._hides:
            return View(self.rules, timeline, count, seat, legal)
        if self._takes_turns:
            return SearchableView(self.rules, timeline, count, seat, legal)
        return OpenView(self.rules, timeline, count, seat, legal)

    def play(self, actions: dict[int, Any]) -> None:
        # OpenSpiel would apply anything, and a replay does not pass through the referee.
        for seat in self.to_act:
            if actions.get(seat) not in self._legal[seat]:
                legal = list(self._legal[seat])
                raise arena.IllegalAction(f"the legal actions are {legal}", seat=seat)
        timeline = self._timeline
        if timeline.player == SIMULTANEOUS:
            timeline.play(joint(actions, len(self._legal)))
        else:
            timeline.play(actions[timeline.player])
        self._find_turn()

    def _find_turn(self) -> None:
        player, legal_actions = self._timeline.player, self._timeline.legal_actions
        if player >= 0:
            self.to_act = [player]
            self._legal[player] = tuple(legal_actions())
        elif player == SIMULTANEOUS:
            self._legal = [tuple(legal_actions(seat)) for seat in range(len(self._legal))]
            self.to_act = [seat for seat, legal in enumerate(self._legal) if legal]
        else:
            self.end, self.to_act = "finished", []

    def hidden(self) -> Timeline:
        return self._timeline

    def action_text(self, seat: int, action: int) -> str:
        return str(self._timeline.state.action_to_string(seat, action))

    def draw(self) -> arena.Drawing:
        """OpenSpiel's own text, which shows every card. No policy sees a drawing."""
        lines = _COLOUR.sub("", str(self._timeline.state)).expandtabs().rstrip().splitlines()
        if len(lines) > 1 and len(set(map(len, lines))) == 1 and all(map(_CELLS.fullmatch, lines)):
            # A plain grid, on which replays can mark each move. Only Amazons counts cells from 1.
            first = int(self._timeline.state.get_game().get_type().short_name == "amazons")
            rows, columns = ([str(first + n) for n in range(len(it))] for it in (lines, lines[0]))
            return arena.Drawing(lines, row_labels=rows, column_labels=columns)
        if len(lines) > _LONGEST_BOARD:
            lines = ["...", *lines[-_END_OF_LOG:]]
        return arena.Drawing([], "\n".join(lines) + "\n")


def joint(actions: dict[int, Any], seats: int) -> list[Any]:
    return [actions.get(seat, pyspiel.INVALID_ACTION) for seat in range(seats)]
