"""One game in progress. Compiled."""

from typing import Any

import pyspiel

import arena
from arena_openspiel import drawing
from arena_openspiel.rules import Rules
from arena_openspiel.timeline import SIMULTANEOUS, Timeline
from arena_openspiel.views import View, view_of
from arena_openspiel.whole_state import WholeState


class Episode:
    def __init__(self, rules: Rules, timeline: Timeline) -> None:
        self.rules, self._timeline = rules, timeline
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
        return view_of(self.rules, timeline, count, seat, legal)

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

    def simulator(self) -> WholeState | None:
        state = self._timeline.state
        return WholeState(self.rules, state.clone()) if self.rules.lists_chance else None

    def hidden(self) -> Timeline:
        return self._timeline

    def action_text(self, seat: int, action: int) -> str:
        return drawing.action_text(self._timeline.state, seat, action)

    def draw(self) -> arena.Drawing:
        return drawing.drawing(self._timeline.state)


def joint(actions: dict[int, Any], seats: int) -> list[Any]:
    return [actions.get(seat, pyspiel.INVALID_ACTION) for seat in range(seats)]
