"""Before a run spends seeds, tests that a game depends on its seed and its policies alone."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Container, Iterator, Sequence

import numpy as np
from msgspec.structs import replace

from arena.checks.practice import Allowance, Practice
from arena.checks.rehearse import FEWEST_GAMES, PracticeGame, Rehearse, Rehearsed
from arena.design.model import Part
from arena.design.runs import Run
from arena.design.sides import Side
from arena.errors import InputError
from arena.events import Caution, Notice
from arena.hosts.faults import Fault
from arena.seeds.ranges import spell
from arena.specs.recipe import Files, Recipe
from arena.store.runs import Lineup

Results = Sequence[Rehearsed | Fault]


def with_findings(part: Part, earlier: Sequence[Part]) -> tuple[Part, set[str]]:
    """What practice found out for earlier runs; and the fingerprints that it holds for."""
    alike = [
        it
        for it in earlier
        if (it.game.fingerprint, it.limits) == (part.game.fingerprint, part.limits)
    ]
    known = {side.fingerprint: side for each in alike for side in each.policies}
    found = [
        known.get(each.variant_of or "", known.get(each.fingerprint)) for each in part.policies
    ]
    pairs = list(zip(part.policies, found, strict=True))
    policies = [
        _marked(side, old.traits.deterministic, old.anew) if old else side for side, old in pairs
    ]
    repeats = all(each.game.deterministic for each in (part, *alike))
    part = replace(part, policies=policies, game=replace(part.game, deterministic=repeats))
    return part, {side.fingerprint for side, old in pairs if old}


def rehearse(
    practice: Practice, part: Part, allowance: Allowance, known: set[str], passed: set[object]
) -> Part:
    """Refuses what carries state from game to game, and marks what is merely random.

    Each body of code plays one series of seeds in a new process, and the same in another order in
    a second. It is skipped if its fingerprint is `known`, or its model has `passed` before.
    """
    subjects = [
        place
        for place in _subjects(part)
        if part.policies[place].fingerprint not in known and _model_of(part, place) not in passed
    ]
    tasks = [_both_orders(practice, part, place, allowance) for place in subjects]
    results = iter(practice.play(list(itertools.chain(*tasks))))
    for place, pair in zip(subjects, tasks, strict=True):
        own = [next(results), next(results)]
        if (seed := _first_difference(own)) is not None and part.game.deterministic:
            part = _Inquiry(practice, part, part.policies[place]).explain(seed, pair, own)
        elif all(isinstance(each, Rehearsed) for each in own):
            passed.add(_model_of(part, place))
    return part


def late_leaks(
    practice: Practice, run: Run, part: Part, played: Container[int]
) -> Iterator[tuple[int | None, str]]:
    """Has new instances play the last games again, since state may show only after many games.

    Gives the place of each policy whose game differs, or None for the game's own doing, and how.
    """
    own = [each for each in run.lineups if each.shared and each.id in played]
    untested = {place for place in _subjects(part) if not part.policies[place].anew}
    tasks = {}
    for lineup in _covering(own[::-1], untested):
        latest = run.seeds.array()[
            np.sort(run.store.games.positions(run.selection(lineup)))[-FEWEST_GAMES:]
        ]
        records = (run.store.games.get(lineup, seed) for seed in latest.tolist())
        if games := [PracticeGame(each) for each in records if each and not each.forfeited]:
            task = practice.series(part.game, part.seated(lineup.policies))
            seeds = [each.record.seed for each in games]
            # A model from memory holds its own state, and its libraries should stay loaded.
            recipes = [it.recipe for it in task.seated if not it.recipe.bundled]
            warm = bool(recipes) and all(map(_is_from_memory, recipes))
            task = replace(task, in_new_instances=True, keeps_process=warm)
            tasks[lineup] = replace(task, seeds=seeds, expected=games)
    for lineup, result in zip(tasks, practice.play(list(tasks.values())), strict=True):
        if isinstance(result, Rehearsed) and result.difference:
            seed, how = result.difference
            yield (
                None if result.seat is None else lineup.policies[result.seat],
                f"keeps state from game to game, or is random: when a new instance played seed"
                f" {spell(seed)} again, {how}. Clear its state in reset(seat). With --fresh, it is"
                " loaded anew for each game",
            )


def _covering(lineups: Sequence[Lineup], places: set[int]) -> Iterator[Lineup]:
    """Few of them, in which each of these places has a seat if it has one in any."""
    for is_enough in all, any:
        for lineup in lineups:
            if is_enough(place in places for place in lineup.policies):
                places = places.difference(lineup.policies)
                yield lineup


def _marked(side: Side, deterministic: bool, anew: bool) -> Side:
    traits = replace(side.traits, deterministic=deterministic and side.traits.deterministic)
    return replace(side, traits=traits, anew=anew)


def _is_from_memory(recipe: Recipe) -> bool:
    return recipe.has_target and not recipe.imports_files


def _model_of(part: Part, place: int) -> object:
    """The same for each new checkpoint of one model, in one game."""
    side, game = part.policies[place], part.game.fingerprint
    if _is_from_memory(side.recipe):
        return game, side.label.partition("@")[0], side.traits.batch_size
    return game, _code_of(side) if side.recipe.revised else side.fingerprint


def _subjects(part: Part) -> list[int]:
    """A side for each body of code that claims to be repeatable, other than Arena's own."""
    # A search that is stopped by a clock never repeats itself.
    testable = {
        place: side
        for place, side in enumerate(part.policies)
        if part.game.deterministic and side.traits.deterministic
        if not (part.limits.timed and side.traits.needs_budget)
    }
    foreign = {_code_of(it): at for at, it in reversed(testable.items()) if not it.recipe.bundled}
    return sorted(foreign.values()) or ([] if part.game.recipe.bundled else list(testable)[:1])


def _code_of(side: Side) -> object:
    """Checkpoints that one plugin loads in one way count as one body of code."""
    recipe = side.recipe
    if recipe.revised and recipe.all_files() and not side.variant_of:
        settings = [each for each in recipe.parameters.values() if not isinstance(each, Files)]
        return recipe.name, repr(settings)
    own = recipe.imports_files and recipe.own_code
    return side.group or own or side.variant_of or side.fingerprint


def _both_orders(
    practice: Practice, part: Part, place: int, allowance: Allowance
) -> list[Rehearse]:
    """One seed comes twice at the start, so that a random policy shows itself at once."""
    task = practice.series(part.game, part.seated((place,) * part.game.seats), allowance)
    task = replace(task, in_new_instances=True, repeats_agree=True)
    first, second, *rest = task.seeds[:-1]
    swapped = [rest[at ^ 1] if at ^ 1 < len(rest) else rest[at] for at in range(len(rest))]
    return [
        replace(task, seeds=[first, first, second, *rest], in_step=True),
        replace(task, seeds=[second, first, first, *swapped]),
    ]


def _first_difference(results: Results) -> int | None:
    """A seed that was played in two ways. A fault is left for the run itself to record."""
    played = [each for each in results if isinstance(each, Rehearsed)]
    firsts = {game.record.seed: game for each in played for game in each.games}
    games = (game for each in played for game in each.games)
    return next(
        (it.record.seed for it in games if it.difference_from(firsts[it.record.seed])), None
    )


class _Inquiry:
    """Finds out why one seed was played in two ways."""

    def __init__(self, practice: Practice, part: Part, side: Side) -> None:
        self._practice, self._part, self._side = practice, part, side

    def explain(self, seed: int, tasks: list[Rehearse], results: Results) -> Part:
        tasks = [replace(each, repeats_agree=False, check_replays=True) for each in tasks]
        # Two games may agree by chance, so a whole series must too.
        differing = self._differing(tasks, results) or self._differing(
            tasks, self._practice.play(tasks)
        )
        if differing:
            replays = all(each.replays for each in differing)
            return self._marked_random(in_game=self._side.recipe.bundled or not replays)
        anew = self._practice.play([replace(each, new_game_each_time=True) for each in tasks])
        in_game = self._side.recipe.bundled or _first_difference(anew) is None
        # One entry must not stop the runs of a whole roster.
        if in_game or not any(each.recipe.log for each in self._part.policies):
            raise InputError(self._leak(seed, in_game))
        text = "keeps state from one game to the next, so it is loaded anew for each."
        self._practice.emit(Notice(f"{self._side.title} {text}"))
        return self._with_sides(lambda side: replace(side, anew=True))

    def _differing(self, tasks: list[Rehearse], results: Results) -> list[Rehearsed]:
        """Plays the same seeds in the same order again. Only chance can change those games."""
        # A game in a batch may depend on its company, so that must be the same too.
        whole = self._side.traits.batch_size is not None
        again = [
            replace(
                task,
                seeds=task.seeds if whole and task.in_step else task.seeds[: len(it.games)],
                seconds=math.inf,
                expected=it.games,
            )
            for task, it in zip(tasks, results, strict=True)
            if isinstance(it, Rehearsed)
        ]
        return [
            it for it in self._practice.play(again) if isinstance(it, Rehearsed) and it.difference
        ]

    def _with_sides(self, change: Callable[[Side], Side]) -> Part:
        """With every side that runs this code changed."""
        code = _code_of(self._side)
        policies = [change(it) if _code_of(it) == code else it for it in self._part.policies]
        return replace(self._part, policies=policies)

    def _leak(self, seed: int, in_game: bool) -> str:
        who = f"The game {self._part.game.label}" if in_game else self._side.title
        cure = (
            "Have start() make everything anew."
            if in_game
            else "Clear in reset(seat) whatever a game leaves behind. If it is meant to learn"
            " across games, declare deterministic = False."
        )
        if self._side.traits.batch_size and not in_game:
            cure += (
                " In act_batch, a row's action must not depend on the other rows, or on a global"
                " generator: seed one for each row in reset(seat), by seat.row and seat.stream."
            )
        return (
            f"{who} keeps state from one game to the next: practice seed {spell(seed)} went"
            " differently with the games in another order. Its results would depend on the"
            f" workers, and could fake a difference. No seed has been spent.\n{cure}"
        )

    def _marked_random(self, in_game: bool) -> Part:
        part = self._part
        if part.limits.timed:  # Such games are never reused in any case.
            return part
        who = f"the game {part.game.label}" if in_game else self._side.title
        source = "the seed" if in_game else "the seat given to reset()"
        self._practice.emit(
            Caution(
                f"{who} does not play the same game twice on one seed, so these games cannot be"
                f" repeated or checked. Draw randomness from {source}, or declare"
                " deterministic = False."
            )
        )
        if in_game:
            return replace(part, game=replace(part.game, deterministic=False))
        return self._with_sides(lambda side: _marked(side, False, side.anew))
