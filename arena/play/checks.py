"""Contract checks, run in a worker. Each returns what it saw, or raises `RuleBroken`."""

from __future__ import annotations

import contextlib
import math
import statistics
from collections.abc import Callable, Iterator
from typing import Any

from msgspec import Struct

from arena.play.component_cache import ComponentCache
from arena.play.records import Limits, Record, RuleBroken
from arena.play.referee import BEAT, GAME, SEED, Player, Referee, metrics_of
from arena.plugin.budget import Budget
from arena.plugin.registry import Kind
from arena.specs.build import Built
from arena.specs.recipe import Recipe

_GAMES = 4
_NEGLIGIBLE = 0.005  # of the points that a move earns


class Finding(Struct, frozen=True):
    status: str  # ok, warning, skipped or failed
    detail: str


class Check(Struct):
    """One named check of `subject`. `partner` is a policy that plays at random."""

    name: str
    subject: Recipe
    game: Recipe
    partner: Recipe
    limits: Limits
    first_seed: int

    def run(self, components: ComponentCache) -> Finding:
        result = CHECKS[self.subject.kind][self.name](_Bench(self, components))
        return result if isinstance(result, Finding) else Finding("ok", result)


class _Bench:
    def __init__(self, check: Check, components: ComponentCache) -> None:
        self.check, self.components = check, components
        self.game = components.get(check.game, GAME).component
        self.seeds = list(range(check.first_seed, check.first_seed + _GAMES))

    @contextlib.contextmanager
    def fresh(self, recipe: Recipe | None = None) -> Iterator[Built]:
        self.components.pulse[SEED], self.components.pulse[BEAT] = -1, 0
        with contextlib.closing(Built(recipe or self.check.subject)) as built:
            self.components.pulse[SEED] = self.seeds[0]
            yield built

    def play(self, seeds: list[int], seen: list[Any] | None = None) -> list[Record]:
        """A new instance plays these seeds in turn; in the other seat, if any, is the partner."""
        check = self.check
        with self.fresh(
            check.subject if check.subject.kind == "policy" else check.partner
        ) as built:
            policy = built.component if seen is None else _Spy(built.component, seen)
            players = [Player(policy, built.traits.reads_hidden, check.limits)]
            if getattr(self.game, "seats", 1) == 2:
                players.append(
                    Player(self.components.get(check.partner, 1).component, False, check.limits)
                )
            referee = Referee(self.game, players, check.limits, self.components.pulse)
            return [referee.play(seed) for seed in seeds]

    def positions(self) -> list[Any]:
        seen: list[Any] = []
        self.play(self.seeds, seen)
        return seen

    def values(self, positions: list[Any], method: str | None = None) -> list[float]:
        """What a new instance of the evaluator makes of the positions."""
        with self.fresh() as built:
            evaluator = built.component
            if method == "value" or (method is None and hasattr(evaluator, "value")):
                return [float(evaluator.value(position)) for position in positions]
            batch = getattr(self.game, "batch", list)(positions)
            values = [float(value) for value in evaluator.values(batch)]
        if len(values) != len(positions):
            raise RuleBroken("illegal", f"gave {len(values)} values for {len(positions)} positions")
        return values

    def declares(self, trait: str, default: object = None) -> Any:
        with self.fresh() as built:
            return getattr(built.component, trait, default)

    def deterministic(self) -> bool:
        with self.fresh() as built:
            return built.traits.deterministic


class _Spy:
    def __init__(self, policy: Any, seen: list[Any]) -> None:
        self._policy, self._seen = policy, seen
        self.reset = getattr(policy, "reset", None)

    def act(self, observation: Any, budget: Budget) -> Any:
        self._seen.append(observation)
        return self._policy.act(observation, budget)


_NOT_DETERMINISTIC = Finding("skipped", "it declares deterministic = False")


def _legal(bench: _Bench) -> str:
    return f"{sum(record.moves for record in bench.play(bench.seeds))} moves in {_GAMES} games"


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
        if (one.actions, one.score, one.metrics) != (other.actions, other.score, other.metrics):
            raise RuleBroken("illegal", f"seed {one.seed} went differently {when}. {advice}")


def _replays(bench: _Bench) -> str:
    for record in bench.play(bench.seeds):
        if problem := replay_problem(bench.game, record, bench.check.limits.max_moves):
            raise RuleBroken("illegal", f"seed {record.seed}: {problem}")
    return "stored moves gave the same results"


def replay_problem(game: Any, record: Record, max_moves: int) -> str | None:
    """How a record differs from what its moves give under the rules, if it does."""
    episode = game.start(record.seed)
    try:
        actions = record.decoded_actions()
        for action in actions:
            if episode.end is not None:
                return "its moves go on after the game has ended"
            episode.play(action)
        end, score = episode.end, float(episode.score)
        if end is None and record.end == "time":
            end, score = "time", float(episode.seat)
        elif end is None:
            end = "cap" if len(actions) == max_moves else "unfinished"
        metrics = metrics_of(episode, list(getattr(game, "metrics", ())))
    except Exception as error:
        return f"its moves do not replay: {type(error).__name__}: {error}"
    finally:
        if hasattr(episode, "close"):
            episode.close()
    replayed = {"score": score, "moves": len(actions), "end": end, "metrics": metrics}
    wrong = [
        f"{name} is {getattr(record, name)}, but its moves give {value}"
        for name, value in replayed.items()
        if getattr(record, name) != value
    ]
    return "; ".join(wrong) or None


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
    if not bench.declares("values"):
        return Finding("skipped", "it has no values()")
    positions = bench.positions()
    if bench.declares("value"):
        singles = bench.values(positions, "value")
    else:
        with bench.fresh() as built:
            batch = getattr(bench.game, "batch", list)
            singles = [float(built.component.values(batch([each]))[0]) for each in positions]
    _agree(positions, singles, bench.values(positions, "values"), "in a batch")
    return f"{len(positions)} positions"


def _symmetry(bench: _Bench) -> str | Finding:
    if not (bench.declares("symmetric") and hasattr(bench.game, "mirror")):
        return Finding("skipped", "it does not declare symmetric = True")
    positions = bench.positions()
    mirrored = bench.values([bench.game.mirror(position) for position in positions])
    _agree(positions, bench.values(positions), mirrored, "in the mirror")
    return f"{len(positions)} positions"


def _scale(bench: _Bench) -> str | Finding:
    positions: list[Any] = []
    points = abs(sum(record.score for record in bench.play(bench.seeds, positions))) / len(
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
    },
    "evaluator": {
        "finite values": _finite,
        "repeatable": _repeatable_values,
        "no leaking state": _no_leak_in_values,
        "batch equals single": _batch,
        "mirror symmetry": _symmetry,
        "scale": _scale,
    },
    "game": {
        "plays": _legal,
        "repeatable": _repeatable_play,
        "no leaking state": _no_leak_in_play,
        "replays": _replays,
    },
    "objective": {"finite value": _objective},
}
