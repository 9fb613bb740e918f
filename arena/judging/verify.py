"""Checks a run's rows against one another: its seeds, its games and their moves."""

from __future__ import annotations

import json
import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from msgspec import Struct

from arena.checks.rehearse import PracticeGame
from arena.checks.trials import luck_holds
from arena.design.imported import hash_of
from arena.design.model import Part
from arena.design.runs import Run
from arena.errors import InputError
from arena.hosts.faults import Fault
from arena.play.episode import LiveGame
from arena.play.live_games import LiveGames
from arena.play.playing import Played
from arena.play.records import Record
from arena.play.replay import replay_problem
from arena.seeds.ranges import Seeds, spell
from arena.specs.entries import changed_files
from arena.specs.recipe import File
from arena.store.runs import Lineup, VerdictRow
from arena.workers.dispatch import Workers

MOST_PROBLEMS = 1_000
# Wording and advice, which may change between releases.
_ADVISORY = (
    "spent",
    "warnings",
    "budget",
    "seeds",
    "label",
    "reused_games",
    "pairs_to_settle",
    "error_control",
)


class Problem(Struct, frozen=True):
    table: str
    row: str
    problem: str


class GameChecker:
    """Checks each game once, however many runs share it. Each lineup plays `sample` again."""

    def __init__(self, workers: Workers, live_games: LiveGames, sample: int) -> None:
        self._workers, self._live_games, self._sample = workers, live_games, sample
        self._hashed: set[File] = set()
        self._seen: dict[int, Seeds] = {}  # by lineup
        self.games = self.played_again = 0
        self.skipped: list[str] = []  # what could not be checked here, and why

    def problems(self, run: Run) -> Iterator[Problem]:
        """Of a run that holds games."""
        name, part, marks = run.row.name, run.located().first, run.store.marks
        used, verdict, imported = run.seeds_used(), run.verdict(), run.design.imported
        if tuple(marks.spans(run.row.id, "play")) != run.seeds.spans:
            yield Problem("run_seeds", name, "they are not the registered seeds")
        looked = len(Seeds.of(marks.spans(run.row.id, "look")))
        reached = (verdict and verdict.seeds_used) or 0 if run.design.sprt else len(used)
        if looked < reached and not imported:
            yield Problem("run_seeds", name, "the ledger no longer holds all its seeds")
        if [lineup.policies for lineup in run.lineups] != part.format.seatings:
            yield Problem("seatings", name, "they are not the seatings of its format")
        whole = verdict and verdict.verdict != "invalid" and not imported
        barred = {each.policy for each in run.failures() if each.stands}
        yield from self._copies(run, part)
        for lineup in run.lineups:
            if lineup.key != part.key_of(lineup.policies):
                yield Problem(
                    "seatings", name, f"lineup {lineup.id} is not of the registered policies"
                )
            if (side := part.policies[lineup.policies[0]]).scores_from:
                if (
                    hash_of(run.store.scores.get(side.fingerprint))
                    != side.recipe.parameters["scores"]
                ):
                    yield Problem("imported_scores", side.title, "they have been altered")
                continue
            if whole and barred.isdisjoint(lineup.policies):
                present = run.store.games.positions(run.selection(lineup, len(used)))
                for seed in np.delete(used.array(), present)[:MOST_PROBLEMS]:
                    yield Problem("games", _name(run, lineup, int(seed)), "it is missing")
            yield from self._luck(run, part, lineup, used)
            if used - self._seen.get(lineup.id, Seeds()):
                yield from self._lineup(run, part, lineup, used)
                self._seen[lineup.id] = used | self._seen.get(lineup.id, Seeds())

    def _copies(self, run: Run, part: Part) -> Iterator[Problem]:
        """The files that are kept beside the store. One may be deleted, but must not change."""
        for entry in [part.game.recipe, *(each.recipe for each in part.components)]:
            for file in set(entry.all_files()) - self._hashed:
                self._hashed.add(file)
                path = Path(file.path)
                is_kept = path.is_relative_to(run.store.frozen_folder) and path.exists()
                if is_kept and not file.unchanged():
                    name = str(path.relative_to(run.store.path.parent))
                    yield Problem(
                        "file", name, f"it is not the file that run {run.row.name} played"
                    )

    def _lineup(self, run: Run, part: Part, lineup: Lineup, used: Seeds) -> Iterator[Problem]:
        game, seen = self._rules(run, part), self._seen.get(lineup.id, Seeds())
        for _, record in run.store.games.records(run.selection(lineup, len(used))):
            if not seen.overlaps(record.seed, 1):
                self.games += 1
                problem = game and replay_problem(game, record, part.limits)
                if problem or record.sealed(lineup.key) != record.seal:
                    name = _name(run, lineup, record.seed)
                    yield Problem("games", name, problem or "it has been altered")
        if self._sample:
            yield from self._play_again(run, part, lineup, used)

    def _luck(self, run: Run, part: Part, lineup: Lineup, used: Seeds) -> Iterator[Problem]:
        """Every seal; and a sample is measured again."""
        if (model := part.luck_model) is None:
            return
        sample: list[Record] = []
        for _, game in run.store.games.records(run.selection(lineup, len(used))):
            assert game.luck
            if game.luck.sealed(game.seed, lineup.key, model.fingerprint) != game.luck.seal:
                yield Problem("luck", _name(run, lineup, game.seed), "it has been altered")
            sample += [game] * (len(sample) < self._sample and not game.forfeited)
        if sample and changed_files([part.game, model, *(it for it in part.policies if it.states)]):
            self.skipped.append(f"Measuring again: the files of {model.label} have changed.")
            return
        for game, holds in zip(
            sample, luck_holds(self._workers, part, lineup.policies, sample), strict=True
        ):
            if not holds:
                yield Problem("luck", _name(run, lineup, game.seed), "measured again, it differs")

    def _rules(self, run: Run, part: Part) -> LiveGame | None:
        entry, why = part.game, "they were imported."
        try:
            if not run.design.imported:
                if entry.deterministic and entry.has_moves:
                    return self._live_games.get(entry)
                why = "the game is not deterministic." if entry.has_moves else "the game has none."
        except InputError as error:
            why = str(error)
        source = (
            f"from {run.design.imported.source}" if run.design.imported else f"of {entry.label}"
        )
        self.skipped.append(f"Moves {source}: {why}")
        return None

    def _play_again(self, run: Run, part: Part, lineup: Lineup, used: Seeds) -> Iterator[Problem]:
        seated, games = [part.policies[place] for place in lineup.policies], run.store.games
        playing = f"Playing {' against '.join(side.title for side in seated)} again"
        if not lineup.shared:
            self.skipped.append(f"{playing}: its games are timed or not deterministic.")
            return
        if changed_files([part.game, *seated]):
            self.skipped.append(f"{playing}: its files have changed. A frozen name keeps them.")
            return
        seeds = used.array()[np.sort(games.positions(run.selection(lineup, len(used))))]
        chosen = np.random.default_rng(0).permutation(seeds)[: self._sample].tolist()
        tasks = [part.play_task(lineup.policies, [seed]) for seed in chosen]
        results = self._workers.run(tasks, part.longest_limits)
        for seed, result in zip(chosen, results, strict=True):
            self.played_again += 1
            stored = games.get(lineup, seed)
            if stored and not stored.forfeited and (how := _difference(stored, result)):
                yield Problem("games", _name(run, lineup, seed), f"played again, {how}")


def _difference(stored: Record, result: Played | Fault) -> str | None:
    if fault := result if isinstance(result, Fault) else result.fault:
        return f"it {fault.message}"
    assert isinstance(result, Played)
    return PracticeGame(result.records[0]).difference_from(PracticeGame(stored))


def verdict_problems(name: str, stored: VerdictRow, anew: VerdictRow) -> Iterator[Problem]:
    if (stored.verdict, stored.seeds_used) != (anew.verdict, anew.seeds_used):
        yield Problem(
            "verdicts", name, f"it says {stored.verdict}, but the games give {anew.verdict}"
        )
    old, new = json.loads(stored.document), json.loads(anew.document)
    # Other runs may add to an invalid one's games.
    loose = {*_ADVISORY, *(["games"] if stored.verdict == "invalid" else [])}
    if wrong := [key for key in old.keys() - loose if not _agree(old[key], new.get(key))]:
        yield Problem("verdicts", name, f"the games no longer give its {', '.join(sorted(wrong))}")


def _name(run: Run, lineup: Lineup, seed: int) -> str:
    labels = " against ".join(side.title for side in run.seated(lineup))
    shown = f"{seed} ({spell(seed)})" if spell(seed) != str(seed) else seed
    return f"lineup {lineup.id}, seed {shown}: {labels} in run {run.row.name}"


def _agree(old: Any, new: Any) -> bool:
    """Sums may differ in their last bits between machines; and a later release may add keys."""
    if isinstance(old, dict) and isinstance(new, dict):
        return all(
            _agree(value, new.get(key)) for key, value in old.items() if key not in _ADVISORY
        )
    if isinstance(old, list) and isinstance(new, Sequence):
        return len(old) == len(new) and all(map(_agree, old, new))
    if isinstance(old, float) and isinstance(new, float):
        return math.isclose(old, new, rel_tol=1e-9, abs_tol=1e-12)
    return bool(old == new)
