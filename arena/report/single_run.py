"""The report of one run, as the text of a file."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from arena.design.loader import Loader
from arena.design.runs import Run
from arena.judging.leaderboard import View, rank_runs
from arena.judging.summary import MatchSummary
from arena.judging.tally import sprt_path
from arena.procedures.kinds import procedure_of
from arena.report.exhibits import exhibits_of
from arena.report.files import SUFFIXES, refuse_foreign_suffix, to_json
from arena.report.plots import Plot, game_plots, sprt_plot
from arena.report.publishing import Publisher, require_folder
from arena.report.results import MatchResult, StudyResult, TournamentResult, blocks_of, plots_in
from arena.store.store import Store
from arena.textfile import PathLike


def format_of(output: PathLike | None, format: str | None = None) -> str:
    """It refuses a file that could not be written, so call it before any game is played."""
    refuse_foreign_suffix(None if format else output, ["txt", "md", "json", "html"])
    require_folder(output)
    suffix = Path(output or "").suffix[1:].lower()
    return format or SUFFIXES.get(suffix, suffix)


def report_text(loader: Loader, result: Any, format: str) -> str:
    """As `md`, `html` or `json`, and otherwise as plain text."""
    if format == "html":
        with loader.store.reading():
            return _page(loader, result)
    if format == "json":
        return to_json(result.to_dict())
    return str(result._repr_markdown_()) if format == "md" else f"{result}\n"


def _page(loader: Loader, result: Any) -> str:
    from arena.report.page import report_page  # Jinja is slow to load.
    from arena.report.replay_data import replay_data

    run = Run.load(loader.store, loader.store.runs.find(result.run))
    if isinstance(result, TournamentResult) and result.verdict != "invalid":
        runs = procedure_of(run, loader.resolver).ranked()
        return Publisher(loader, "html", None, View()).publish(runs).text
    store, plots, replays = loader.store, plots_in(result), None
    if isinstance(result, StudyResult):
        for stage in result.stages:
            plots += _sprt_plots(store, stage.match, f"Sequential test: {stage.name}")
    elif isinstance(result, MatchResult) and result.verdict != "invalid":
        plots = [*_sprt_plots(store, result, "Sequential test"), *plots]
        if len({side.key for side in run.part.sides}) > 1:  # or else they share one row
            [(table, outcomes)] = rank_runs([run], loader.resolver, View(all_metrics=True))
            exhibits = exhibits_of(loader, outcomes, table, drawn=True)
            plots += game_plots(table, exhibits)
            labels = {row.id: row.label for row in table.policies}
            replays = replay_data(labels, exhibits, table.setting.scoring)
    return report_page(list(blocks_of(result)), plots, replays)


def _sprt_plots(store: Store, match: MatchSummary | None, title: str) -> list[Plot]:
    if match is None or match.sprt is None:
        return []
    return [sprt_plot(title, match, sprt_path(Run.load(store, store.runs.find(match.run))))]
