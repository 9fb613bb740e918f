"""Checks a store against itself: hashes, moves and verdicts."""

from __future__ import annotations

import json
import math
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec
import numpy as np
from msgspec import Struct

from arena.errors import InputError
from arena.experiments.study_design import Study
from arena.experiments.study_summary import judge_study
from arena.play.episode import LiveGame
from arena.play.records import Record
from arena.play.replay import replay_problem
from arena.results.comparisons import judge_comparison
from arena.results.judge import judge
from arena.running.adjustment import adjustments_hold
from arena.running.comparisons import COMPARISON, Comparison
from arena.running.gate_syntax import parse_gate
from arena.running.gates import objectives_of
from arena.running.reuse import difference_from
from arena.running.runs import PLAYED_KINDS, Run, lineup_key, longest_budget, play_task
from arena.running.sides import Participants, Registered
from arena.running.tally import METHOD
from arena.running.workspace import Workspace
from arena.seeds.ranges import Seeds, spell
from arena.specs import frozen_files
from arena.specs.entries import Entry, GameEntry, changed_files
from arena.specs.recipe import Recipe, digest
from arena.store.documents import from_json
from arena.store.games import ADJUSTMENTS
from arena.store.runs import Lineup, RunRow, VerdictRow

_MOST_PROBLEMS = 1_000
# Wording and advice, which may change between releases.
_ADVISORY = ("warnings", "budget", "seeds", "label", "reused_games", "pairs_to_settle")
_UNREADABLE = (ValueError, KeyError, IndexError, TypeError, msgspec.MsgspecError)


class Problem(Struct, frozen=True):
    table: str
    row: str
    problem: str


class Verification(Struct, frozen=True):
    passed: bool
    runs: int
    games: int
    played_again: int
    problems: list[Problem]
    skipped: list[str]  # what could not be checked here, and why
    outdated: list[str]  # verdicts that today's method would not give


class Verifier:
    def __init__(self, workspace: Workspace, sample: int) -> None:
        self._workspace, self._store, self._sample = workspace, workspace.store, sample
        self._seen: dict[int, Seeds] = {}  # by lineup: runs share games
        self._games = self._played = 0
        self._skipped: list[str] = []
        self._outdated: list[str] = []

    def verify(self, name: str | None) -> Verification:
        store = self._store
        chosen = store.runs.find(name)
        rows = store.runs.all() if name is None else [chosen, *store.runs.children(chosen.id)]
        problems = [Problem("file", store.path.name, each) for each in store.problems()]
        problems += self._frozen() if name is None else ()
        for row in rows:
            try:
                for problem in self._run(row):
                    problems.append(problem)
            except InputError as error:
                self._skipped.append(f"The verdict of run {row.name}: {error}")
            except _UNREADABLE as error:
                problems.append(
                    Problem("runs", row.name, f"its rows no longer make sense: {error!r}")
                )
        skipped = list(dict.fromkeys(self._skipped))
        return Verification(
            passed=not problems,
            runs=len(rows),
            games=self._games,
            played_again=self._played,
            problems=problems[:_MOST_PROBLEMS],
            skipped=skipped,
            outdated=self._outdated,
        )

    def _frozen(self) -> Iterator[Problem]:
        for row in self._store.frozen():
            try:
                recipe = from_json(row.recipe, Recipe)
                if (
                    frozen_files.kept(recipe, self._store.frozen_folder).fingerprint
                    != row.fingerprint
                ):
                    yield Problem("frozen", row.name, "its recipe does not give its fingerprint")
            except _UNREADABLE as error:
                yield Problem("frozen", row.name, str(error))

    def _run(self, row: RunRow) -> Iterator[Problem]:
        document, details = json.loads(row.document), json.loads(row.details)
        if digest(document) != row.hash or document["kind"] != row.kind:
            yield Problem("registrations", row.hash[:12], "its document does not give its hash")
        if row.sealed() != row.seal:
            yield Problem("runs", row.name, "it has been altered")
        participants = msgspec.convert(details, Participants)
        entries: list[Entry | GameEntry] = [participants.game, *participants.components]
        if participants.registered() != msgspec.convert(document, Registered) or any(
            each.recipe.fingerprint != each.fingerprint for each in entries
        ):
            yield Problem("runs", row.name, "its recipes do not give the registered fingerprints")
        stored = self._store.runs.verdict(row.id)
        if stored and stored.method > METHOD:
            raise InputError("a newer Arena judged it. Upgrade Arena.")
        if row.kind in PLAYED_KINDS:
            run = Run.load(self._store, row)
            yield from self._played_run(run, stored)
            yield from self._verdict(row, stored, stored and self._judge(run, stored.method))
            if stored and stored.method < METHOD:
                self._compare_methods(run, stored)
        elif row.kind == COMPARISON and stored:
            yield from self._verdict(row, stored, self._judge_comparison(row))
        elif row.kind == "study" and stored:
            yield from self._verdict(row, stored, judge_study(self._workspace, Study.load(row)))

    def _played_run(self, run: Run, verdict: VerdictRow | None) -> Iterator[Problem]:
        registration, name = run.registration, run.row.name
        if tuple(self._store.runs.spans(run.row.id, "play")) != registration.seeds:
            yield Problem("run_seeds", name, "they are not the registered seeds")
        looked = Seeds.of(self._store.runs.spans(run.row.id, "look"))
        if len(looked) != len(run.seeds) and not registration.imported:
            yield Problem("run_seeds", name, "the ledger no longer holds all its seeds")
        if [lineup.policies for lineup in run.lineups] != run.format.seatings:
            yield Problem("run_lineups", name, "they are not the seatings of its format")
        used = run.seeds_used(self._store)
        whole = verdict and verdict.verdict != "invalid" and not registration.imported
        barred = {each.policy for each in self._store.runs.failures(run.row.id) if each.stands}
        for lineup in run.lineups:
            if lineup.key != lineup_key(registration.game, run.seated(lineup), registration.limits):
                yield Problem(
                    "run_lineups", name, f"lineup {lineup.id} is not of the registered policies"
                )
            if whole and barred.isdisjoint(lineup.policies):
                present = self._store.games.positions(run.selection(lineup, len(used)))
                for seed in np.delete(used.array(), present)[:_MOST_PROBLEMS]:
                    yield Problem("games", self._name(run, lineup, int(seed)), "it is missing")
            yield from self._adjustments(run, lineup, used)
            if used - self._seen.get(lineup.id, Seeds()):
                yield from self._lineup(run, lineup, used)
                self._seen[lineup.id] = used | self._seen.get(lineup.id, Seeds())

    def _lineup(self, run: Run, lineup: Lineup, used: Seeds) -> Iterator[Problem]:
        game, seen = self._rules(run), self._seen.get(lineup.id)
        new = None if seen is None else set((used - seen).array().tolist())
        for _, record in self._store.games.records(run.selection(lineup, len(used))):
            if new is None or record.seed in new:
                self._games += 1
                problem = game and replay_problem(game, record, run.registration.limits)
                if problem or record.sealed(lineup.key) != record.seal:
                    name = self._name(run, lineup, record.seed)
                    yield Problem("games", name, problem or "it has been altered")
        if self._sample:
            yield from self._play_again(run, lineup, used)

    def _adjustments(self, run: Run, lineup: Lineup, used: Seeds) -> Iterator[Problem]:
        """Every seal; and a sample is measured again."""
        if (model := run.details.adjuster) is None:
            return
        sample: list[Record] = []
        for _, game in self._store.games.records(run.selection(lineup, len(used))):
            assert game.adjustment
            if game.adjustment.sealed(game, model.fingerprint) != game.adjustment.seal:
                yield Problem(
                    ADJUSTMENTS, self._name(run, lineup, game.seed), "it has been altered"
                )
            if len(sample) < self._sample:
                sample.append(game)
        if sample and changed_files([run.details.game, model]):
            self._skipped.append(f"Measuring again: the files of {model.label} have changed.")
            return
        holding = adjustments_hold(self._workspace, run.details, run.registration.limits, sample)
        for game, holds in zip(sample, holding, strict=True):
            if not holds:
                name = self._name(run, lineup, game.seed)
                yield Problem(ADJUSTMENTS, name, "measured again, it differs")

    def _rules(self, run: Run) -> LiveGame | None:
        entry = run.details.game
        if run.registration.imported:
            self._skipped.append(
                f"Moves from {run.registration.imported.source}: they were imported."
            )
            return None
        try:
            if entry.deterministic and entry.has_moves:
                return self._workspace.game(entry)
            why = "is not deterministic" if entry.has_moves else "has none to replay"
            self._skipped.append(f"Moves of {entry.label}: the game {why}.")
        except InputError as error:
            self._skipped.append(f"Moves of {entry.label}: {error}")
        return None

    def _play_again(self, run: Run, lineup: Lineup, used: Seeds) -> Iterator[Problem]:
        details, limits, seated = run.details, run.registration.limits, run.seated(lineup)
        playing = f"Playing {' against '.join(side.title for side in seated)} again"
        if not lineup.shared:
            self._skipped.append(f"{playing}: its games are timed or not deterministic.")
            return
        if changed_files([details.game, *seated]):
            self._skipped.append(f"{playing}: its files have changed. A frozen name keeps them.")
            return
        seeds = used.array()[self._store.games.positions(run.selection(lineup, len(used)))]
        chosen = np.random.default_rng(0).permutation(seeds)[: self._sample].tolist()
        tasks = [play_task(details, lineup.policies, limits, [seed]) for seed in chosen]
        results = self._workspace.run_tasks(tasks, longest_budget(details, limits))
        for seed, task, result in zip(chosen, tasks, results, strict=True):
            self._played += 1
            stored = self._store.games.get(lineup.id, seed)
            if (
                stored
                and not stored.forfeited
                and (difference := difference_from(stored, task, result))
            ):
                yield Problem("games", self._name(run, lineup, seed), f"played again, {difference}")

    def _judge(self, run: Run, method: int) -> VerdictRow:
        resolver, metrics = self._workspace.resolver, run.details.metrics
        gates = [parse_gate(text, resolver, metrics) for text in run.registration.gates]
        if objectives_of(gates) != run.registration.objectives:
            raise InputError("an objective of its gates has changed since it was registered.")
        return judge(self._store, run, gates, method)

    def _judge_comparison(self, row: RunRow) -> VerdictRow:
        comparison, resolver = Comparison.load(self._store, row), self._workspace.resolver
        gates = [parse_gate(text, resolver, comparison.metrics) for text in comparison.design.gates]
        if objectives_of(gates) != comparison.design.objectives:
            raise InputError("an objective of its gates has changed since it was registered.")
        return judge_comparison(self._store, comparison, gates)

    def _compare_methods(self, run: Run, stored: VerdictRow) -> None:
        if (today := self._judge(run, METHOD).verdict) != stored.verdict:
            self._outdated.append(
                f"Run {run.row.name} was judged {stored.verdict} by method {stored.method}. Today's"
                f" method, {METHOD}, finds its games {today}."
            )

    def _verdict(
        self, row: RunRow, stored: VerdictRow | None, anew: VerdictRow | None
    ) -> Iterator[Problem]:
        if not (stored and anew):
            return
        if (stored.verdict, stored.seeds_used) != (anew.verdict, anew.seeds_used):
            yield Problem(
                "verdicts", row.name, f"it says {stored.verdict}, but the games give {anew.verdict}"
            )
        old, new = json.loads(stored.document), json.loads(anew.document)
        # Other runs may add to an invalid one's games.
        loose = {*_ADVISORY, *(["games"] if stored.verdict == "invalid" else [])}
        if wrong := [key for key in old.keys() - loose if not _agree(old[key], new.get(key))]:
            yield Problem(
                "verdicts", row.name, f"the games no longer give its {', '.join(sorted(wrong))}"
            )

    def _name(self, run: Run, lineup: Lineup, seed: int) -> str:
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
