"""The page of one run, whether it is written to a file or served."""

from __future__ import annotations

from typing import Any

from msgspec.structs import replace

from arena.design.loader import Loader
from arena.design.runs import Run
from arena.errors import InputError
from arena.judging.leaderboard import View, rank_runs
from arena.judging.machines import machines_of
from arena.judging.tally import sprt_path
from arena.procedures.choosing import holders_of
from arena.procedures.kinds import procedure_of
from arena.procedures.lines import RunLine
from arena.report.exhibits import SHOWN_ROWS, exhibits_of
from arena.report.game_index import GameIndex
from arena.report.machines import machine_blocks
from arena.report.page import leaderboard_page, report_page, shown_blocks
from arena.report.plots import Plot, game_plots, sprt_plot
from arena.report.publishing import board_of
from arena.report.replay_data import highlights_data
from arena.report.results import Leaderboard, MatchResult, blocks_of, plots_in
from arena.report.site import Site, without_logs


def run_page(
    loader: Loader,
    run: Run,
    result: Any,
    site: Site,
    line: RunLine | None = None,
    shows_games: bool = True,
) -> str:
    """`line` is the run's in a server's list. Without `shows_games`, nothing names a seed."""
    procedure = procedure_of(run, loader.resolver)
    holders, ranked = holders_of(run), procedure.ranked()
    context = {
        "line": line,
        "is_live": bool(line and line.state != "finished"),
        "more": shown_blocks(machine_blocks(machines_of(holders))),
    }
    is_table = procedure.is_one_table and not run.design.paired
    if (
        is_table
        and shows_games
        and result.verdict != "invalid"
        and (board := _board(loader, ranked))
    ):
        board = replace(board, tables=without_logs(board.tables)) if site.is_public else board
        heading = f"Tournament of {len(run.part.members)}" if line else "Leaderboard"
        heading = run.row.title if run.design.in_order else heading
        return leaderboard_page(board, heading, lambda _: site, **context)
    plots, replays = [*_tests(run, ranked), *plots_in(result)], None
    has_rows = len({side.key for side in run.part.sides}) > 1  # or else they share one
    if isinstance(result, MatchResult) and result.verdict != "invalid" and has_rows and shows_games:
        [(table, outcomes)] = rank_runs([run], loader.resolver, View(all_metrics=True))
        exhibits = exhibits_of(loader, outcomes, table, drawn=True)
        plots += game_plots(table, exhibits)
        replays = highlights_data(table.policies, exhibits, site)
    sides = GameIndex(run.row.name, holders).sides.values() if site.home and shows_games else ()
    links = [(each.label, site.side(run.row.name, each)) for each in sides][:SHOWN_ROWS]
    return report_page(
        list(blocks_of(result)), plots, site, replays=replays, sides=links, **context
    )


def _board(loader: Loader, runs: list[Run]) -> Leaderboard | None:
    """None until there are games to rank."""
    try:
        return (
            board_of(loader, runs, View(interim=not runs[-1].verdict()), exhibits=True)
            if runs
            else None
        )
    except InputError:
        return None


def _tests(run: Run, ranked: list[Run]) -> list[Plot]:
    """Of its own sequential test or those of its steps, as far as each has got."""
    tests = (each for each in ranked if each.design.sprt and not each.design.pooled)
    return [
        sprt_plot("Sequential test" + f": {each.row.step}" * (each is not run), each, path)
        for each in tests
        if (path := sprt_path(each))
    ]
