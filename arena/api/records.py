"""Reading the store: runs, games, leaderboards and replays."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import msgspec
from msgspec import Struct

from arena.api.matches import comparison_result, halving_result, tournament_result
from arena.api.opening import open_store, open_workspace
from arena.api.publishing import Publisher
from arena.errors import InputError
from arena.experiments import importing
from arena.experiments.editions import last_edition
from arena.experiments.halving import HALVING
from arena.experiments.study_design import Study
from arena.experiments.study_summary import summarise
from arena.play.records import Fault
from arena.plugin.drawing import Tile
from arena.report.document import Block, Facts, Grid, Heading, Lead, Line
from arena.report.interim import CAVEAT, interim_facts
from arena.report.results import Leaderboard, MatchResult, Printable, StudyResult, TuningResult
from arena.results import history, replays
from arena.results.export import game_rows
from arena.results.interim import interim_of
from arena.results.leaderboard import View, choose_runs
from arena.results.summary import Failure, Setting, match_summary
from arena.rosters.file import Roster, read_roster
from arena.rosters.plans import listed_sides
from arena.running.comparisons import COMPARISON, Comparison
from arena.running.events import Interim
from arena.running.execution import Execution
from arena.running.runs import Run
from arena.running.sides import Participants
from arena.running.workspace import PathLike, Workspace
from arena.seeds.files import parse_seed
from arena.specs.entries import changed_files
from arena.specs.syntax import one_or_many
from arena.store.documents import from_json


class RunList(Struct, Printable, frozen=True):
    runs: list[history.RunLine]

    def _blocks(self) -> Iterator[Block]:
        if not self.runs:
            yield Line("No runs yet. Play one: arena match CANDIDATE BASELINE")
            return
        rows = [
            [
                each.run,
                "stage" if each.parent else each.kind,
                each.registered,
                each.game,
                each.cohort,
                each.verdict,
                str(each.failure_count),
                each.title if len(each.title) <= 80 else f"{each.title[:77]}...",
            ]
            for each in self.runs
        ]
        yield Grid(
            ["run", "kind", "registered", "game", "cohort", "verdict", "failures", ""],
            rows,
            "llllllrl",
            spare=("registered", "game", "cohort", "failures"),
        )


def runs(*, db: PathLike | None = None) -> RunList:
    """Every run in the store, oldest first."""
    with open_store(db) as store, store.reading():
        return RunList(history.run_lines(store))


class Unfinished(history.RunLine, Printable, frozen=True):
    """`interim` and `setting` are of the part in play. No gate is judged."""

    registered_gates: list[str]
    games: int
    setting: Setting | None = None
    interim: Interim | None = None

    def _blocks(self) -> Iterator[Block]:
        yield Lead("unfinished", "No gate is judged yet: repeat the run's command to carry it on.")
        yield Heading(self.title)
        facts = [
            ("Run", self.run),
            ("Registered", self.registered),
            ("Setting", f"{self.game} · {self.cohort}"),
        ]
        yield Facts(
            [
                *facts,
                *(("Gate", gate) for gate in self.registered_gates),
                ("Games", f"{self.games:,} so far"),
            ]
        )
        if self.interim:
            yield Facts(interim_facts(self.interim))
            yield Line(CAVEAT, "quiet")


def show(run: str | None = None, *, db: PathLike | None = None) -> Any:
    """The result of a run, as the function that played it returned it: by default the latest."""
    with open_workspace(db) as workspace, workspace.store.reading():
        store = workspace.store
        row = store.runs.find(run)
        if row.kind == "study":
            return StudyResult._of(summarise(workspace, Study.load(row)))
        if (verdict := store.runs.verdict(row.id)) is None:
            parts = history.played_runs(store, [row])
            gates = [gate for part in parts for gate in part.registration.gates]
            games = sum(part.games_stored(store) for part in parts)
            last = next((it for it in parts if not store.runs.verdict(it.row.id)), None)
            return Unfinished._of(
                history.run_line(store, row),
                registered_gates=gates,
                games=games,
                setting=Setting.of(last, last.seeds) if last else None,
                interim=interim_of(workspace, last) if last else None,
            )
        if row.kind == HALVING:
            return halving_result(workspace, row)
        if row.kind == COMPARISON:
            return comparison_result(workspace, Comparison.load(store, row))
        if row.kind == "tuning":
            return msgspec.json.decode(verdict.document, type=TuningResult)
        loaded = Run.load(store, row)
        if loaded.row.kind == "match":
            return MatchResult._of(match_summary(store, loaded))
        return tournament_result(workspace, loaded)


def export(run: str | None = None, *, db: PathLike | None = None) -> Iterator[dict[str, Any]]:
    """One dict a game, of the named run or else the latest: `pandas.DataFrame(arena.export())`."""
    with open_store(db) as store:  # now, so that a wrong name is refused at once
        return _rows(store.path, store.runs.find(run).name)


def _rows(db: PathLike, run: str) -> Iterator[dict[str, Any]]:
    with open_store(db) as store, store.reading():
        yield from game_rows(store, history.played_runs(store, [store.runs.find(run)]))


def leaderboard(
    *runs: str,
    game: str | None = None,
    cohort: str | None = None,
    policies: str | Sequence[str] = (),
    roster: PathLike | None = None,
    by: str | None = None,
    anchor: str | None = None,
    format: str | None = None,
    output: PathLike | None = None,
    db: PathLike | None = None,
) -> Leaderboard:
    """Rank policies, in one table for each setting. The arguments are those of `arena leaderboard`.

    `format` is an exporter's spec; without it, the suffix of `output` decides.
    """
    view = View(policies=one_or_many(policies), by=by, anchor=anchor)
    found = None if roster is None else read_roster(roster)
    db = db or (found.located(found.file.db) if found and found.file.db else None)
    with open_workspace(db) as workspace, workspace.store.reading():
        if found:
            runs, view = _of_roster(workspace, found, runs, view)
        publisher = Publisher(workspace, format, output, view)
        return publisher.publish(choose_runs(workspace, runs, game, cohort))


def _of_roster(
    workspace: Workspace, roster: Roster, runs: tuple[str, ...], view: View
) -> tuple[tuple[str, ...], View]:
    """Its last tournament, without the sides that have been withdrawn since."""
    if runs:
        raise InputError("Name runs or a roster, not both.")
    if roster.file.games or roster.has_group(None):
        rows = [row for row in workspace.store.runs.all() if row.kind == COMPARISON]
        names = {*roster.file.sides, *listed_sides(roster.without_groups(), lambda strays: None)}
        for row in rows[::-1]:
            if names.issuperset(Comparison.load(workspace.store, row).sides):
                return (row.name,), view
    if (last := last_edition(workspace.store, roster)) is None:
        raise InputError(f"{roster.path} has not been played. Run: arena tournament --roster FILE")
    listed = listed_sides(roster, lambda strays: None)
    present = [it.title for it in last.details.sides if it.title in listed or not it.recipe.log]
    policies = view.policies or (present if len(present) < len(last.details.sides) else ())
    anchor = view.anchor or roster.file.anchor
    return (last.row.name,), dataclasses.replace(view, policies=policies, anchor=anchor)


def import_games(
    games: Iterable[Mapping[str, Any]], *, game: str, source: str, db: PathLike | None = None
) -> Any:
    """Store two-seat games from elsewhere as a match or a tournament, and return its result.

    Each has `seed`, `policies` and `scores` by seat, `end`, `actions`, and perhaps `opening` and
    `notes`. The two games of a pair share a seed, from which `game` must start as they did.
    """
    with open_workspace(db) as workspace:
        run = importing.import_games(workspace, games, game, source)
        if run.row.kind == "match":
            return MatchResult._of(match_summary(workspace.store, run))
        return tournament_result(workspace, run)


def load_game(run: str | None = None, *, db: PathLike | None = None) -> Any:
    """The game of a run, built in this process as it was played: by default the latest run's."""
    with open_workspace(db) as workspace:
        details = from_json(workspace.store.runs.find(run).details, Participants)
        if changed := changed_files([details.game]):
            raise InputError(f"{details.game.label} needs {changed[0]} as it was. Restore it.")
        return workspace.build(details.game.recipe).component


def replay(
    run: str | None,
    policies: Sequence[str],
    seed_text: str | None,
    *,
    live: bool,
    timeout: float | None,
    memory: int | None,
    db: PathLike | None,
) -> tuple[replays.Replay | Failure, dict[str, Tile]]:
    """A game and the tiles to draw it with; or, if it is played `live`, perhaps its failure."""
    seed = None if seed_text is None else parse_seed(seed_text)
    if seed_text is not None and seed is None:
        raise InputError(
            f"Malformed seed {seed_text!r}. Write a whole number, in decimal or as 0x..."
        )
    with open_workspace(db, Execution(workers=1, timeout=timeout, memory=memory)) as workspace:
        store = workspace.store
        played = history.played_runs(store, [store.runs.find(run)])
        found, lineup = replays.find_lineup(store, played, policies, seed)
        if not live:
            record = replays.stored_game(store, found, lineup, seed)
        elif seed is None:
            raise InputError("--live plays one game. Say which, with --seed.")
        elif isinstance(result := replays.play_again(workspace, found, lineup, seed), Fault):
            failure = Failure(
                policy=None if result.seat is None else found.seated(lineup)[result.seat].title,
                seed=seed,
                move=result.move,
                kind=result.kind,
                message=result.message,
                detail=result.detail,
            )
            return failure, {}
        else:
            record = result
        tiles = workspace.game(found.details.game).members.tiles
        return replays.replay_of(workspace, found, lineup, record), dict(tiles)
