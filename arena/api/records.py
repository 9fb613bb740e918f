"""Reading the store: runs, games, leaderboards and replays."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from arena.api.matches import tournament_result
from arena.api.opening import open_store, open_workspace
from arena.errors import InputError
from arena.experiments.study_design import Study
from arena.experiments.study_summary import summarise
from arena.play.records import Fault
from arena.plugin.drawing import Tile
from arena.plugin.members import ExporterMembers, read_members
from arena.report.document import Block, Facts, Grid, Heading, Line
from arena.report.files import SUFFIXES, refuse_foreign_suffix
from arena.report.results import Leaderboard, MatchResult, Printable, StudyResult, TuningResult
from arena.results import history, replays
from arena.results.export import game_rows
from arena.results.leaderboard import choose_runs, rank_runs
from arena.results.summary import Failure, match_summary
from arena.running.runs import Run
from arena.running.workspace import Execution, PathLike, Workspace
from arena.seeds.files import parse_seed
from arena.specs.syntax import one_or_many
from arena.textfile import write_text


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
    """Shows no scores: a look at them would be a second test."""

    registered_gates: list[str]
    games: int

    def _blocks(self) -> Iterator[Block]:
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
        yield Line("This run is unfinished. Repeat its command to carry it on.", "warning")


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
            return Unfinished._of(history.run_line(store, row), registered_gates=gates, games=games)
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
    by: str | None = None,
    format: str | None = None,
    output: PathLike | None = None,
    db: PathLike | None = None,
) -> Leaderboard:
    """Rank policies, in one table for each setting. The arguments are those of `arena leaderboard`.

    `format` is an exporter's spec; without it, the suffix of `output` decides.
    """
    with open_workspace(db) as workspace, workspace.store.reading():
        recipe = workspace.resolver.resolve("exporter", format or format_for(workspace, output))
        exporter = workspace.build(recipe).component
        chosen = choose_runs(workspace, runs, game, cohort)
        exhibits = read_members(ExporterMembers, exporter).exhibits
        tables = rank_runs(
            workspace, chosen, policies=one_or_many(policies), by=by, exhibits=exhibits
        )
        board = Leaderboard([table for table, _ in tables], [each for _, each in tables if each])
        try:
            text = exporter(board)
            if not isinstance(text, str):
                raise TypeError(f"it returned {type(text).__name__}, not text")
        except Exception as error:
            raise InputError(
                f"The exporter {recipe.name} failed, and nothing was written: {error!r}"
            ) from error
    if output is not None:
        write_text(output, [text])
    return replace(board, text=text)


def format_for(workspace: Workspace, output: PathLike | None) -> str:
    suffix = Path(os.fspath(output or "")).suffix[1:].lower()
    formats = [each.name for each in workspace.registry.components("exporter")]
    refuse_foreign_suffix(output, formats)
    return suffix if suffix in formats else SUFFIXES.get(suffix, "table")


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
