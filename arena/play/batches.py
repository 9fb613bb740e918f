"""Plays many one-seat games in step, for a policy that chooses in batches. Compiled.

Every batch has the same shape, and a game's row is fixed by its seed. So a game goes the same way
in any company, and alone.
"""

from __future__ import annotations

from time import perf_counter
from typing import Any

from arena.hosts.faults import RuleBroken
from arena.hosts.pulse import BEAT, MOVE
from arena.play.player import Player
from arena.play.records import Record
from arena.play.referee import NOBODY, Referee
from arena.plugin.budget import Budget


class Batcher:
    """A policy's `act_batch`, with the game's way of making a batch."""

    def __init__(self, act_batch: Any, batch: Any, rows: int) -> None:
        self._act_batch = act_batch
        self._batch = batch
        self.rows = rows

    def act(self, observations: list[Any], active: list[int], budget: Budget) -> Any:
        budget.active_rows = list(active)
        actions = self._act_batch(self._batch(observations), budget)
        try:
            count = len(actions)
        except TypeError:
            count = -1
        if count != self.rows:
            given = f"{count} actions" if count >= 0 else f"one {type(actions).__name__}"
            raise RuleBroken(
                "illegal",
                f"gave {given} for a batch of {self.rows}. act_batch returns an action for every"
                " row, the idle ones included",
            )
        return actions

    def seat(self, player: Player) -> None:
        """Have it play one game at a time, in that game's row."""

        def act_alone(observation: Any, budget: Budget) -> Any:
            return self.act([observation] * self.rows, [player.row], budget)[player.row]

        player.act, player.rows, player.batcher = act_alone, self.rows, self


class Row:
    """The games that take one row, one after another."""

    def __init__(self, referee: Referee, records: list[Record]) -> None:
        self.referee = referee
        self.waiting: list[int] = []  # seeds, the next one last
        self.playing = False
        self.observation: Any = None
        self._records = records
        self.wrapped_step: Any = None  # `step` with this row's own global generators, if needed

    def step(self, action: Any, seconds: float) -> None:
        """Play the action, if there is a game; and go on to the next observation, if any."""
        referee = self.referee
        if self.playing:
            referee.take(0, action, seconds)
        while not (self.playing and referee.next_seat() != NOBODY):
            if self.playing:
                self._records.append(referee.finish())
                self.close()
            if not self.waiting:
                return
            referee.start(self.waiting.pop())
            self.playing = True
            referee.seat_players()
        self.observation = referee.episode.observe(0)

    def close(self) -> None:
        if self.playing:
            self.playing = False
            self.referee.episode.close()


def play_in_step(rows: list[Row], seeds: list[int], most_seconds: float) -> None:
    """No game is begun after `most_seconds`. The rows' players share one budget."""
    player, pulse = rows[0].referee.players[0], rows[0].referee.pulse
    batcher: Batcher = player.batcher
    for seed in reversed(seeds):
        rows[seed % len(rows)].waiting.append(seed)
    active = list(range(len(rows)))
    actions: Any = [None] * len(rows)
    seconds, steps = 0.0, 0
    began: float = perf_counter()
    try:
        while True:
            for index in active:
                row = rows[index]
                if row.wrapped_step is None:
                    row.step(actions[index], seconds)
                else:
                    row.wrapped_step(actions[index], seconds)
            active = [index for index in active if rows[index].playing]
            if not active:
                return
            filler = rows[active[0]].observation
            observations = [row.observation if row.playing else filler for row in rows]
            steps += 1
            pulse[BEAT] = MOVE * steps
            started: float = perf_counter()
            actions = batcher.act(observations, active, player.next_budget(player))
            finished: float = perf_counter()
            seconds = (finished - started) / len(active)
            if finished - began > most_seconds:
                for row in rows:
                    row.waiting.clear()
    finally:
        for row in rows:
            row.close()
