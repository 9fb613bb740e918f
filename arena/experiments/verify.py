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
from arena.experiments import lifecycle as conduct
from arena.experiments import study
from arena.experiments.study_design import Study
from arena.play.checks import replay_problem
from arena.play.records import Record
from arena.play.tasks import Play
from arena.results.judge import judge_match, judge_tournament
from arena.running.gates import parse_gate
from arena.running.luck import agrees, measure_again
from arena.running.registration import PLAYED_KINDS, Run, lineup_key, objectives_of
from arena.running.spot_check import difference_from
from arena.running.workspace import Workspace
from arena.seeds.ranges import Seeds, spell
from arena.specs import frozen_files
from arena.specs.entries import changed_files
from arena.specs.recipe import Recipe, digest
from arena.store.runs import Lineup, RunRow, VerdictRow
from arena.workers.pool import run_all

_MOST_PROBLEMS = 1_000
# Wording and advice, which may change between releases.
_ADVISORY = ("warnings", "budget", "seeds", "pairs_to_settle")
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


class Verifier:
    def __init__(self, workspace: Workspace, sample: int) -> None:
        self._workspace, self._store, self._sample = workspace, workspace.store, sample
        self._seen: dict[int, Seeds] = {}  # by lineup: runs share games
        self._games = self._played = 0
        self._skipped: list[str] = []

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
            not problems, len(rows), self._games, self._played, problems[:_MOST_PROBLEMS], skipped
        )

    def _frozen(self) -> Iterator[Problem]:
        for row in self._store.frozen():
            try:
                recipe = msgspec.json.decode(row.recipe, type=Recipe)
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
        entries, registered = (
            [details["game"], *details["policies"]],
            [document["game"], *document["policies"]],
        )
        if "luck_model" in document:
            entries.append(details["luck_model"])
            registered.append(document["luck_model"])
        if [msgspec.convert(each["recipe"], Recipe).fingerprint for each in entries] != registered:
            yield Problem("runs", row.name, "its recipes do not give the registered fingerprints")
        stored = self._store.runs.verdict(row.id)
        if row.kind in PLAYED_KINDS:
            run = Run.load(self._store, row)
            yield from self._played_run(run, stored)
            yield from self._verdict(row, stored, stored and self._judge(run))
        elif row.kind == "study" and stored:
            yield from self._verdict(
                row, stored, study.verdict_row(study.summarise(self._workspace, Study.load(row)))
            )

    def _played_run(self, run: Run, verdict: VerdictRow | None) -> Iterator[Problem]:
        registration, name = run.registration, run.row.name
        if tuple(self._store.runs.spans(run.row.id, "play")) != registration.seeds:
            yield Problem("run_seeds", name, "they are not the registered seeds")
        if len(Seeds.of(self._store.runs.spans(run.row.id, "look"))) != len(run.seeds):
            yield Problem("run_seeds", name, "the ledger no longer holds all its seeds")
        used = run.seeds_used(self._store)
        for lineup in run.lineups:
            policies = [registration.policies[index] for index in lineup.policies]
            if lineup.key != lineup_key(registration.game, policies, registration.limits):
                yield Problem(
                    "run_lineups", name, f"lineup {lineup.id} is not of the registered policies"
                )
            if verdict and verdict.verdict != "invalid":
                present = self._store.games.positions(run.row.id, lineup.id, len(used))
                for seed in np.delete(used.array(), present)[:_MOST_PROBLEMS]:
                    yield Problem("games", self._name(run, lineup, int(seed)), "it is missing")
            yield from self._luck(run, lineup, used)
            if used - self._seen.get(lineup.id, Seeds()):
                yield from self._lineup(run, lineup, used)
                self._seen[lineup.id] = used | self._seen.get(lineup.id, Seeds())

    def _lineup(self, run: Run, lineup: Lineup, used: Seeds) -> Iterator[Problem]:
        game = self._rules(run)
        new = (
            set((used - self._seen[lineup.id]).array().tolist())
            if lineup.id in self._seen
            else None
        )
        for _, record in self._store.games.records(run.row.id, lineup.id, len(used)):
            if new is None or record.seed in new:
                self._games += 1
                problem = game and replay_problem(game, record, run.registration.limits.max_moves)
                if problem or record.sealed(lineup.key) != record.seal:
                    yield Problem(
                        "games",
                        self._name(run, lineup, record.seed),
                        problem or "it has been altered",
                    )
        if self._sample:
            yield from self._play_again(run, lineup, used)

    def _luck(self, run: Run, lineup: Lineup, used: Seeds) -> Iterator[Problem]:
        """Every seal; and a sample of the luck is measured again."""
        if (model := run.details.luck_model) is None:
            return
        luck = self._store.games.luck(run.row.id, lineup.id, len(used))
        sample: list[Record] = []
        for _, game in self._store.games.records(run.row.id, lineup.id, len(used)):
            if luck[game.seed].sealed(game, model.fingerprint) != luck[game.seed].seal:
                yield Problem("luck", self._name(run, lineup, game.seed), "it has been altered")
            if len(sample) < self._sample:
                sample.append(game)
        if sample and changed_files(run.details.game, [model]):
            self._skipped.append(f"Measuring luck again: the files of {model.label} have changed.")
            return
        anew = measure_again(
            self._workspace, run.details.game, model, run.registration.limits, sample
        )
        for game, result in zip(sample, anew, strict=True):
            if not agrees(luck[game.seed], result):
                yield Problem(
                    "luck", self._name(run, lineup, game.seed), "measured again, it differs"
                )

    def _rules(self, run: Run) -> Any:
        entry = run.details.game
        try:
            if entry.deterministic:
                return self._workspace.game(entry.recipe)
            self._skipped.append(f"Moves of {entry.label}: the game is not deterministic.")
        except InputError as error:
            self._skipped.append(f"Moves of {entry.label}: {error}")
        return None

    def _play_again(self, run: Run, lineup: Lineup, used: Seeds) -> Iterator[Problem]:
        entries, limits = (
            [run.details.policies[index] for index in lineup.policies],
            run.registration.limits,
        )
        labels = " against ".join(entry.label for entry in entries)
        if not lineup.shared:
            self._skipped.append(
                f"Playing {labels} again: its games are timed or not deterministic."
            )
            return
        if changed_files(run.details.game, entries):
            self._skipped.append(
                f"Playing {labels} again: its files have changed. A frozen name keeps them."
            )
            return
        seeds = used.array()[self._store.games.positions(run.row.id, lineup.id, len(used))]
        chosen = np.random.default_rng(0).permutation(seeds)[: self._sample].tolist()
        recipes = tuple(entry.recipe for entry in entries)
        tasks = [
            Play(lineup.id, lineup.key, run.details.game.recipe, recipes, limits, [seed])
            for seed in chosen
        ]
        results = run_all(
            self._workspace.executor, tasks, self._workspace.execution.watchdog(limits)
        )
        for seed, result in zip(chosen, results, strict=True):
            self._played += 1
            stored = self._store.games.get(lineup.id, seed)
            if stored and (difference := difference_from(stored, result, limits.max_moves)):
                yield Problem("games", self._name(run, lineup, seed), f"played again, {difference}")

    def _judge(self, run: Run) -> VerdictRow:
        if run.row.kind == "tournament":
            return conduct.verdict_row(judge_tournament(self._store, run))
        resolver, metrics = self._workspace.resolver, run.metrics
        gates = [parse_gate(text, resolver, metrics) for text in run.registration.gates]
        if objectives_of(gates) != run.registration.objectives:
            raise InputError("an objective of its gates has changed since it was registered.")
        return conduct.verdict_row(judge_match(self._store, run, gates))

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
        labels = " against ".join(run.details.policies[index].label for index in lineup.policies)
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
