"""Which game `arena replay` shows."""

from __future__ import annotations

from collections.abc import Sequence

from arena.design.finding import sides_named
from arena.errors import InputError
from arena.report.game_index import GameFilter, GameIndex, ListedGame, Sitting, first_games, game_on
from arena.seeds.ranges import spell

PICKS = {
    "best": GameFilter(order="best"),
    "worst": GameFilter(order="worst"),
    "lost": GameFilter(result="lost", order="worst"),
    "forfeited": GameFilter(fault="own"),
}


def sittings_for(
    index: GameIndex, policies: Sequence[str], seed: int | None, pick: str | None
) -> list[Sitting]:
    """Those of the first policy, among the others. With none named, those of the first side.

    A seed or several names, with no pick, mean one game: the one that seats them in their order.
    """
    runs = index.holders
    if not runs:
        raise InputError("This run holds no games yet.")
    wanted = [sides_named(runs[0].store, runs, text) for text in policies]
    keys, *others = wanted or [{runs[0].part.policies[0].key}]
    if not (sittings := index.sittings(keys, others)):
        raise InputError("No game seats those policies together. Name fewer, or others.")
    if seed is not None:
        sittings = [it for it in sittings if it.holder.seeds_used().position_of(seed) is not None]
    if not sittings:
        raise InputError(
            f"Seed {spell(seed or 0)} is not in this run, whose seeds are {runs[0].seeds_used()}."
        )
    if pick or not (others or seed is not None):
        return sittings
    order = [keys, *others]
    in_order = [
        each
        for each in sittings
        if all(side.key in own for side, own in zip(each.seated, order, strict=False))
    ]
    return in_order or sittings


def picked_game(
    index: GameIndex, policies: Sequence[str], seed: int | None, pick: str | None
) -> ListedGame:
    """A loss or a forfeit that is nobody's in particular is the first side's that has one."""
    sittings, wanted = sittings_for(index, policies, seed, pick), PICKS[pick or "best"]
    choices = [sittings]
    if not policies and (wanted.result or wanted.fault):
        choices = [index.sittings(side.keys) for side in index.sides.values()]
    for each in choices:
        if game := _first(each, seed, wanted if pick or seed is None else GameFilter()):
            return game
    who = policies[0] if policies else "No side"
    if wanted.result and sittings[0].holder.part.game.seats == 1:
        raise InputError("A game of one seat has no loser. --worst shows the lowest score.")
    if wanted.result or wanted.fault:
        none = f"{'no' if policies else 'any'} {'such ' * bool(policies[1:] or seed)}game"
        raise InputError(f"{who} {pick} {none} in run {index.run}. --worst shows the lowest score.")
    raise InputError(f"Run {index.run} holds no such game. --live --seed SEED plays it now.")


def _first(sittings: list[Sitting], seed: int | None, wanted: GameFilter) -> ListedGame | None:
    if seed is None:
        return next(iter(first_games(sittings, wanted, 1)), None)
    games = filter(None, (game_on(each, seed) for each in sittings))
    return min(filter(wanted.admits, games), key=lambda it: it.place(wanted.order), default=None)
