"""HTML pages: each one file, which needs no network."""

from __future__ import annotations

import dataclasses
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass

from jinja2 import Environment, PackageLoader, StrictUndefined

from arena.report import svg
from arena.report.axes import short
from arena.report.board import played_text, scores_text
from arena.report.document import Block, Heading, Intervals, counted, interval, number, span
from arena.report.match import legend_of, measured_text, setting_parts, work_text
from arena.report.plots import Plot, interval_plot, plots_of
from arena.report.results import Leaderboard
from arena.report.standings import (
    cross_grid,
    dropped_grid,
    method_text,
    notes_of,
    provisional_text,
    rank_range,
    score_text,
    shows_raw_score,
    shows_results,
    shows_worst,
)
from arena.report.suites import suite_grids
from arena.results.exhibits import SHOWN_ROWS, SHOWN_TABLES, Exhibits, Highlight, top_of
from arena.results.rows import Standings
from arena.seeds.ranges import spell


@dataclass(frozen=True)
class _Cell:
    text: str
    tip: str
    tone: str


class LeaderboardPage:
    exhibits = True

    def __init__(self, title: str) -> None:
        self._title = title

    def __call__(self, leaderboard: Leaderboard) -> str:
        tables = list(zip(leaderboard.tables, leaderboard.exhibits, strict=True))
        return _render(
            "leaderboard.html",
            title=self._title,
            sections=[_section(*each) for each in tables[-SHOWN_TABLES:]],
            older=len(tables[:-SHOWN_TABLES]),
            most=SHOWN_ROWS,
            live=leaderboard.live,
        )


def _section(table: Standings, exhibits: Exhibits) -> dict[str, object]:
    top = top_of(table)
    return {
        "table": table,
        "plots": list(plots_of(top, exhibits)),
        "grids": list(suite_grids(table, table.suite))
        if table.suite
        else [dropped_grid(table)] * bool(table.dropped),
        "method": method_text(table),
        "cross": cross_grid(table, SHOWN_ROWS),
        "matrix": _matrix(top),
        "replays": _replays(top, exhibits),
    }


def report_page(blocks: Sequence[Block], plots: Sequence[Plot] = ()) -> str:
    title = next((block.text for block in blocks if isinstance(block, Heading)), "Report")
    shown = [_plot(block) if isinstance(block, Intervals) else block for block in blocks]
    shown += plots
    return _render(
        "report.html", title=title, blocks=[(type(each).__name__, each) for each in shown]
    )


def notebook_cell(blocks: Sequence[Block], plots: Sequence[Plot]) -> str:
    """It takes the notebook's own style. Plots are images, which a notebook's sanitiser keeps."""
    drawn = [*(_plot(each) for each in blocks if isinstance(each, Intervals)), *plots]
    return _render(
        "notebook.html",
        blocks=[(type(each).__name__, each) for each in blocks],
        pictures=[(each.title, b64encode(svg.render(each).encode()).decode()) for each in drawn],
    )


def _plot(block: Intervals) -> Plot:
    return interval_plot(block.title, "", dict(enumerate(block.rows)), zero=True)


def _render(template: str, **context: object) -> str:
    environment = Environment(
        loader=PackageLoader("arena.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    helpers = (
        counted,
        legend_of,
        measured_text,
        setting_parts,
        notes_of,
        provisional_text,
        number,
        rank_range,
        shows_raw_score,
        interval,
        shows_worst,
        shows_results,
        score_text,
        work_text,
    )
    return environment.get_template(template).render(
        **{each.__name__: each for each in helpers}, **context
    )


def _matrix(table: Standings) -> dict[tuple[str, str], _Cell]:
    """Row minus column, by their ids."""
    cells, ids = {}, {row.id for row in table.policies}
    for pair in (it for it in table.head_to_head if it.other_id in ids):
        for sign, key in (
            (1, (pair.id, pair.other_id)),
            (-1, (pair.other_id, pair.id)),
        ):
            ends = sorted(sign * end for end in (pair.lower, pair.upper) if end is not None)
            tip = span(ends[0], ends[1], signed=True) if ends else "unbounded"
            tone = "" if not pair.significant else "better" if sign > 0 else "worse"
            difference = sign * pair.difference
            cells[key] = _Cell(f"{'+' if difference > 0 else ''}{short(difference)}", tip, tone)
    return cells


def _replays(table: Standings, exhibits: Exhibits) -> dict[str, object] | None:
    labels = {row.id: row.label for row in table.policies}
    policies = [
        {
            "label": label,
            "games": [_game(each) for each in exhibits.highlights if each.id == key],
        }
        for key, label in labels.items()
    ]
    tiles = {character: dataclasses.asdict(tile) for character, tile in exhibits.tiles.items()}
    return (
        {"policies": [each for each in policies if each["games"]], "tiles": tiles}
        if exhibits.highlights
        else None
    )


def _game(game: Highlight) -> dict[str, object]:
    return {
        "tags": game.tags,
        "seed": spell(game.seed),  # as text: JavaScript's numbers are too narrow
        "opponent": ", ".join(game.seats[1:]),
        "score": number(game.score),
        "result": scores_text(game.scores),
        "moves": game.moves,
        "end": game.end,
        "boards": [
            "/".join(row.replace("/", "\u2215") for row in frame.rows) for frame in game.frames
        ],
        "captions": [frame.caption for frame in game.frames],
        "actions": [played_text(frame)[:120] for frame in game.frames],
        "scores": [scores_text(frame.scores) for frame in game.frames],
    }
