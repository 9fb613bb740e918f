"""Contract checks, run in a worker. Each returns what it saw, or raises `RuleBroken`."""

from __future__ import annotations

import contextlib
import math
import statistics
from collections.abc import Callable, Iterator
from typing import Any

from msgspec import Struct

from arena.checks.simulator import moves_simulated
from arena.hosts.build import Built
from arena.hosts.faults import RuleBroken
from arena.hosts.pulse import BEAT, SEED
from arena.play.component_cache import ComponentCache
from arena.play.player import Player
from arena.play.records import Limits, Record, what_happened
from arena.play.referee import Referee
from arena.play.replay import replay_problem
from arena.play.seating import player_of
from arena.plugin import members
from arena.plugin.budget import Budget
from arena.plugin.members import EvaluatorMembers, read_members
from arena.plugin.registry import Kind
from arena.specs.entries import GameEntry
from arena.specs.recipe import Recipe

_GAMES = 4
_NEGLIGIBLE = 0.005  # of the points that a move earns
_OPTIONAL: dict[Kind, type[Struct]] = {
    "policy": members.PolicyMembers,
    "evaluator": EvaluatorMembers,
    "game": members.GameMembers,
    "objective": members.ObjectiveMembers,
}


class Finding(Struct, frozen=True):
    status: str  # ok, warning, skipped or failed
    detail: str


class Check(Struct, kw_only=True):
    """One named check of `subject`. `partner` is a policy that plays at random."""

    name: str
    subject: Recipe
    game: GameEntry
    partner: Recipe
    limits: Limits

    def run(self, components: ComponentCache) -> Finding:
        result = CHECKS[self.subject.kind][self.name](_Bench(self, components))
        return result if isinstance(result, Finding) else Finding("ok", result)


class _Bench:
    def __init__(self, check: Check, components: ComponentCache) -> None:
        self.check, self.components = check, components
        self.game = components.game(check.game)
        first = check.game.practice_seed
        self.seeds = list(range(first, first + max(_GAMES, check.game.seats)))

    @contextlib.contextmanager
    def fresh(self, recipe: Recipe | None = None) -> Iterator[Built]:
        self.components.pulse[SEED], self.components.pulse[BEAT] = -1, 0
        with contextlib.closing(Built(recipe or self.check.subject)) as built:
            self.components.pulse[SEED] = self.seeds[0]
            yield built

    def play(self, seeds: list[int], seen: list[Any] | None = None) -> list[Record]:
        """A new instance plays these seeds in turn, in a seat that goes round with the seed."""
        check = self.check
        partners = [
            self._player(self.components.get(check.partner, 0, copy))
            for copy in range(1, self.game.seats)
        ]
        with self.fresh(
            check.subject if check.subject.kind == "policy" else check.partner
        ) as built:
            player = self._player(built)
            if seen is not None:
                _watch_observations(player, seen)
            return [self._play_one(seed, player, partners) for seed in seeds]

    def _player(self, built: Built) -> Player:
        return player_of(
            built, self.check.limits, self.check.game, self.game, self.components.waiter
        )

    def _play_one(self, seed: int, player: Player, partners: list[Player]) -> Record:
        seat = (seed - self.seeds[0]) % self.game.seats
        players = [*partners[:seat], player, *partners[seat:]]
        referee = Referee(self.game, players, self.check.limits, self.components.pulse)
        return referee.play(seed)

    def positions(self) -> list[Any]:
        seen: list[Any] = []
        self.play(self.seeds, seen)
        return seen

    def values(self, positions: list[Any], in_a_batch: bool = False) -> list[float]:
        """What a new instance of the evaluator makes of the positions."""
        with self.fresh() as built:
            single = read_members(EvaluatorMembers, built.component).value
            if single and not in_a_batch:
                return [_digest(single(position)) for position in positions]
            batch = self.game.members.batch(positions)
            values = [_digest(value) for value in built.component.values(batch)]
        if len(values) != len(positions):
            raise RuleBroken("illegal", f"gave {len(values)} values for {len(positions)} positions")
        return values

    def evaluator(self) -> EvaluatorMembers:
        with self.fresh() as built:
            return read_members(EvaluatorMembers, built.component)

    def deterministic(self) -> bool:
        with self.fresh() as built:
            return built.traits.deterministic


def _digest(value: Any) -> float:
    """One number to compare, even where there is a value for each seat."""
    plain = value.tolist() if hasattr(value, "tolist") else value
    each = plain if isinstance(plain, list | tuple) else [plain]
    return sum(place * float(it) for place, it in enumerate(each, 1))


def _watch_observations(player: Player, seen: list[Any]) -> None:
    act = player.act

    def watched(observation: Any, budget: Budget) -> Any:
        seen.append(observation)
        return act(observation, budget)

    player.act = watched


_NOT_DETERMINISTIC = Finding("skipped", "it is async, or declares deterministic = False")


def _legal(bench: _Bench) -> str:
    is_unpaid = bench.check.subject.kind != "policy" or bench.deterministic()
    records = bench.play(bench.seeds if is_unpaid else bench.seeds[:1])
    games = f"{len(records)} games" if records[1:] else "one game"
    return f"{sum(record.moves for record in records)} moves in {games}"


def _repeatable_play(bench: _Bench) -> str | Finding:
    if not bench.deterministic():
        return _NOT_DETERMINISTIC
    advice = "Draw randomness from the seat given to reset(), or declare deterministic = False"
    _same_games(bench.play(bench.seeds), bench.play(bench.seeds), "in a second instance", advice)
    return "a second instance played the same games"


def _no_leak_in_play(bench: _Bench) -> str | Finding:
    if not bench.deterministic():
        return _NOT_DETERMINISTIC
    backwards = bench.play(bench.seeds[::-1])[::-1]
    advice = "Clear in reset() whatever one game leaves behind"
    _same_games(bench.play(bench.seeds), backwards, "with the games in another order", advice)
    return "the order of games made no difference"


def _same_games(first: list[Record], second: list[Record], when: str, advice: str) -> None:
    for one, other in zip(first, second, strict=True):
        if what_happened(one) != what_happened(other):
            raise RuleBroken("illegal", f"seed {one.seed} went differently {when}. {advice}")


def _replays(bench: _Bench) -> str | Finding:
    if not bench.check.game.has_moves:
        return Finding("skipped", "it has no moves to replay")
    for record in bench.play(bench.seeds):
        if problem := replay_problem(bench.game, record, bench.check.limits):
            raise RuleBroken("illegal", f"seed {record.seed}: {problem}")
    return "stored moves gave the same results"


def _simulator(bench: _Bench) -> str | Finding:
    records = bench.play(bench.seeds) if bench.check.game.has_moves else []
    moves = sum(moves_simulated(bench.game, record) for record in records)
    return f"it agreed on {moves} moves" if moves else Finding("skipped", "it has no simulator")


def _spelling(bench: _Bench) -> str | Finding:
    """A misspelt optional member is simply not read, so nothing else would show it."""
    kind = bench.check.subject.kind
    with bench.fresh() as built:
        misses = list(members.near_misses(built.parts[-1][1], _OPTIONAL[kind].__struct_fields__))
    if kind == "game":
        with contextlib.closing(bench.game.start(bench.seeds[0])) as episode:
            misses += members.near_misses(episode.episode, members.EPISODE_MEMBERS)
    if not misses:
        return "no member looks misspelt"
    texts = (f"Arena does not read `{name}`: did you mean `{meant}`?" for name, meant in misses)
    return Finding("warning", " ".join(texts))


def _finite(bench: _Bench) -> str:
    positions = bench.positions()
    for position, value in zip(positions, bench.values(positions), strict=True):
        if not math.isfinite(value):
            raise RuleBroken("illegal", f"gave {value} for {position!r}")
    return f"{len(positions)} positions"


def _agree(positions: list[Any], first: list[float], second: list[float], how: str) -> None:
    # Loose enough for single precision, whose sums depend on the size of the batch.
    tolerance = 1e-5 * max(map(abs, first))
    for position, one, other in zip(positions, first, second, strict=True):
        if not math.isclose(one, other, abs_tol=tolerance):
            raise RuleBroken("illegal", f"gave {one:g}, but {other:g} {how}, for {position!r}")


def _repeatable_values(bench: _Bench) -> str | Finding:
    if not bench.deterministic():
        return _NOT_DETERMINISTIC
    positions = bench.positions()
    _agree(positions, bench.values(positions), bench.values(positions), "in a second instance")
    return "a second instance gave the same values"


def _no_leak_in_values(bench: _Bench) -> str | Finding:
    if not bench.deterministic():
        return _NOT_DETERMINISTIC
    positions = bench.positions()
    _agree(
        positions, bench.values(positions), bench.values(positions[::-1])[::-1], "in another order"
    )
    return "the order of positions made no difference"


def _batch(bench: _Bench) -> str | Finding:
    evaluator = bench.evaluator()
    if not evaluator.values:
        return Finding("skipped", "it has no values()")
    positions = bench.positions()
    if evaluator.value:
        singles = bench.values(positions)
    else:
        with bench.fresh() as built:
            batch = bench.game.members.batch
            singles = [_digest(built.component.values(batch([each]))[0]) for each in positions]
    _agree(positions, singles, bench.values(positions, in_a_batch=True), "in a batch")
    return f"{len(positions)} positions"


def _symmetry(bench: _Bench) -> str | Finding:
    mirror = bench.game.members.mirror
    if not (bench.evaluator().symmetric and mirror):
        return Finding("skipped", "it does not declare symmetric = True")
    positions = bench.positions()
    mirrored = bench.values([mirror(position) for position in positions])
    _agree(positions, bench.values(positions), mirrored, "in the mirror")
    return f"{len(positions)} positions"


def _scale(bench: _Bench) -> str | Finding:
    positions: list[Any] = []
    points = sum(abs(record.scores[0]) for record in bench.play(bench.seeds, positions)) / len(
        positions
    )
    spread = statistics.pstdev(bench.values(positions))
    figures = f"values spread by {spread:,.3f}, and a move earns about {points:,.3f}"
    if spread < _NEGLIGIBLE * points:
        advice = "A search would drown it: convert it to points with scaled(leaf=..., by=...)"
        return Finding("warning", f"negligible: {figures}. {advice}")
    return figures


def _objective(bench: _Bench) -> str:
    import numpy as np

    sample = np.random.default_rng(0).lognormal(size=64)
    with bench.fresh() as built:
        value, shuffled = (float(built.component(each.copy())) for each in (sample, sample[::-1]))
    if not math.isfinite(value):
        raise RuleBroken("illegal", f"gave {value} for a sample of 64 positive numbers")
    _agree(["a sample"], [value], [shuffled], "in another order")
    return "finite, and the same in any order"


CHECKS: dict[Kind, dict[str, Callable[[_Bench], str | Finding]]] = {
    "policy": {
        "legal actions": _legal,
        "repeatable": _repeatable_play,
        "no leaking state": _no_leak_in_play,
        "spelling": _spelling,
    },
    "evaluator": {
        "finite values": _finite,
        "repeatable": _repeatable_values,
        "no leaking state": _no_leak_in_values,
        "batch equals single": _batch,
        "mirror symmetry": _symmetry,
        "scale": _scale,
        "spelling": _spelling,
    },
    "game": {
        "plays": _legal,
        "repeatable": _repeatable_play,
        "no leaking state": _no_leak_in_play,
        "replays": _replays,
        "spelling": _spelling,
        "simulator": _simulator,
    },
    "objective": {"finite value": _objective, "spelling": _spelling},
}
