"""Single practice games that show whether a design can mean what it says."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from arena.checks.fair_luck import CRUDE_MODEL, FairLuck
from arena.checks.practice import Practice
from arena.checks.rehearse import Rehearse, Rehearsed
from arena.design.formats import Seating
from arena.design.model import Part
from arena.errors import InputError
from arena.gates.gate import Gate
from arena.hosts.faults import Fault
from arena.play.games import ADJUSTED, CORE_METRICS
from arena.play.luck import AskIfExact
from arena.play.records import NO_CAP, Limits, Luck, Record
from arena.plugin.budget import add_charges
from arena.specs.resolve import Resolver
from arena.workers.dispatch import Workers

UNSEEN_FILES = (
    'If it reads a file that Arena cannot see, list it: files=["weights.npy"]. If it is random, '
    "draw from the seat given to reset(), or declare deterministic = False."
)
_MOVES_FOR_LUCK = 6
_SECONDS_FOR_A_SIMULATOR = 1.0
_OUTAGE_BEFORE_A_RUN = 20.0  # seconds: a service that is down so long may be a wrong address


def check_twins(practice: Practice, part: Part) -> None:
    """Copies of a bot in two folders share a fingerprint and its games, so they must agree."""
    if part.limits.timed or not part.game.deterministic:
        return
    level = replace(part, policies=[replace(each, odds=1.0) for each in part.policies])
    firsts: dict[str, int] = {}
    for place, other in enumerate(part.policies):
        one = part.policies[first := firsts.setdefault(other.fingerprint, place)]
        vouched = one.copied or one.recipe.revised or not one.traits.deterministic
        if first == place or vouched or one.recipe.all_files() == other.recipe.all_files():
            continue
        seatings = (level.seated((each,) * part.game.seats) for each in (first, place))
        results = practice.play([practice.series(part.game, it, games=1) for it in seatings])
        if isinstance(results[0], Rehearsed) and (how := _difference(results[0], results[1])):
            raise InputError(
                f"{one.title} and {other.title} have one fingerprint, but play differently:"
                f" {how}.\n{UNSEEN_FILES}"
            )


def _difference(one: Rehearsed, other: Rehearsed | Fault) -> str | None:
    if isinstance(other, Fault):
        return f"it {other.message}"
    unshared = min(one.inputs ^ other.inputs, default=None)
    files = unshared and f"they read different files, such as {unshared[0]}"
    return other.games[0].difference_from(one.games[0]) or files


def try_luck_model(practice: Practice, part: Part) -> None:
    """A model that cannot measure a few moves is bad input, and should spend no seeds."""
    if part.luck_model is None:
        return
    moves = min(_MOVES_FOR_LUCK, part.limits.max_moves)
    # A stand-in plays for a policy that is not deterministic, and so by other probabilities.
    sides = [
        replace(it, traits=replace(it.traits, states=it.traits.states and it.traits.deterministic))
        for it in part.policies
    ]
    short = replace(part, policies=sides, limits=replace(part.limits, max_moves=moves))
    for result in _measure(
        practice.workers, short, _first_seating(part), _one_game(practice, short)
    ):
        if isinstance(result, Fault):
            advice = " Fix the model, or name another." * (result.kind != "illegal")
            raise InputError(
                f"Cannot use {part.luck_model.label}: {part.game.label} {result.message}.{advice}"
            )


def try_simulator(practice: Practice, part: Part, resolver: Resolver) -> None:
    """One that misstates its chance would bias every score. A revision vouches for it."""
    game = part.game
    if part.luck_model and game.luck != "own" and not game.recipe.revised:
        task = FairLuck.of(resolver, game, CRUDE_MODEL, _SECONDS_FOR_A_SIMULATOR)
        if isinstance(result := practice.workers.run([task])[0], Fault):
            raise InputError(f"Cannot measure luck: {game.label} {result.message}.")


def is_luck_exact(practice: Practice, part: Part) -> bool:
    """Whether every game's adjusted score is the very mean. A forfeit or a cap would not be."""
    task, limits = part.luck_task(_first_seating(part)), part.limits
    is_stated = all(each.states and each.traits.deterministic for each in part.policies)
    is_played_out = limits.forfeit is None and not limits.clock and limits.max_moves == NO_CAP
    if not (task and is_stated and is_played_out and part.game.luck != "own"):
        return False
    return practice.workers.run([AskIfExact(task)])[0] is True


def luck_holds(
    workers: Workers, part: Part, seating: Seating, records: Sequence[Record]
) -> list[bool]:
    """For each game, whether measuring its luck again gives what is stored."""

    def agree(old: Luck | None, new: Luck | Fault) -> bool:
        if old is None or isinstance(new, Fault):
            return False
        return all(
            math.isclose(*it, abs_tol=1e-6) for it in zip(old.points, new.points, strict=True)
        )

    return list(
        map(agree, (each.luck for each in records), _measure(workers, part, seating, records))
    )


def refuse_shared_metrics(practice: Practice, part: Part, gates: Sequence[Gate]) -> None:
    """Where both sides are measured in the very same games, a metric of the game cannot differ."""
    compared = {
        measure.metric: gate
        for gate in gates
        for measure in gate.measures
        if {it.side for it in gate.measures if it.metric == measure.metric}
        not in ({"candidate"}, {"baseline"})
    }
    if not (compared and part.sides_meet and part.game.seats == 2):
        return
    own = {*CORE_METRICS, ADJUSTED} - {"moves"}
    if compared.keys() - own - {"moves"}:
        if not (records := _one_game(practice, part)):
            return
        own.update(records[0].seats[0].metrics)
    if metric := min((compared.keys() & part.metrics) - own, default=None):
        raise InputError(
            f"The gate {compared[metric].text} compares {metric} between the sides, but they play"
            f" the same games, and a game has one {metric} for both. Gate on one side alone, or"
            " have the game's metrics() give a list with a value for each seat."
        )


def is_general_sum(practice: Practice, part: Part) -> bool:
    """Whether one seat's gain may not be another's loss: as it declares, or as whole games show."""
    game, last = part.game, len(part.sides) - 1
    if game.constant_sum is not None:
        return not game.constant_sum
    seatings = [(one, *[other] * (game.seats - 1)) for one in {0, last} for other in {0, last}]
    tasks = (task for each in seatings for task in _unpaid(practice, part, each))
    records = _records(practice.play([replace(it, seconds_a_game=None) for it in tasks]))
    records = records or _one_game(practice, part)
    scores = [each.scores for each in records if each.end != "time"]
    if game.scoring == "outcome":  # where several seats may share a win, or a loss
        return any(set(each) in ({0}, {1}) for each in scores)
    totals, size = (
        list(map(sum, scores)),
        max((abs(it) for each in scores for it in each), default=0),
    )
    return max(totals, default=0) - min(totals, default=0) > 1e-6 * size


def _one_game(practice: Practice, part: Part) -> list[Record]:
    """None if it has a fault, which the run itself will record."""
    seating = _first_seating(part)
    records = _records(practice.play(_unpaid(practice, part, seating, games=1)))
    sampling = {
        it.fingerprint for at in seating if not (it := part.policies[at]).traits.deterministic
    }
    if records or not sampling or sampling & practice.sampled:
        return records
    practice.sampled |= sampling  # No stand-in can play this game.
    return _records(practice.play([practice.series(part.game, part.seated(seating), games=1)]))


def _first_seating(part: Part) -> Seating:
    return next(iter(part.format.seatings), (0,) * part.game.seats)


def _unpaid(
    practice: Practice, part: Part, seating: Seating, games: int | None = None
) -> list[Rehearse]:
    """Random play stands in for a policy that is not deterministic, whose games may cost money."""
    task = practice.series(part.game, part.seated(seating), games=games)
    seats = [at for at, it in enumerate(seating) if not part.policies[it].traits.deterministic]
    return [replace(task, stand_ins=tuple(seats))] if part.game.has_moves or not seats else []


def _records(results: Sequence[Rehearsed | Fault]) -> list[Record]:
    return [it.record for each in results if isinstance(each, Rehearsed) for it in each.games]


def try_services(practice: Practice, part: Part, is_known: Callable[[str], bool]) -> None:
    """Each new async policy makes one move, so that a wrong key or address spends no seeds."""
    sides = {it.fingerprint: at for at, it in enumerate(part.policies) if it.traits.waits}
    places = [at for key, at in sides.items() if not (is_known(key) or key in practice.sampled)]
    short = replace(part, limits=Limits(1, work=part.limits.work))
    tasks = [
        replace(
            short.play_task((at,) * part.game.seats, [part.game.practice_seed]),
            longest_outage=_OUTAGE_BEFORE_A_RUN,
        )
        for at in places
    ]
    for at, result in zip(places, practice.workers.run(tasks), strict=True):
        practice.games += 1
        practice.sampled.add(part.policies[at].fingerprint)
        add_charges(practice.paid, {} if isinstance(result, Fault) else result.paid)
        fault = result if isinstance(result, Fault) else result.fault
        stops = ("unavailable",) if part.limits.retries else ("unavailable", "crash")
        if fault and fault.kind in stops and fault.seat is not None:
            lines = [it for it in fault.detail.splitlines() if it.startswith('  File "')]
            text = f"{part.policies[at].title} {fault.message.rstrip('.')}."
            raise InputError("\n".join([text, *lines[-1:], "No seed has been spent."]))


def _measure(
    workers: Workers, part: Part, seating: Seating, records: Sequence[Record]
) -> list[Luck | Fault]:
    task = part.luck_task(seating)
    assert task
    results = workers.run([replace(task, records=[each]) for each in records])
    return [each if isinstance(each, Fault) else each[0] for each in results]


def try_reference_speed(practice: Practice, part: Part) -> None:
    if task := part.speed_task():
        [result] = practice.workers.run([task], part.limits)
        if isinstance(result, Fault):
            raise InputError(f"This run {result.message}.")
