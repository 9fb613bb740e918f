"""HTML pages: each one file, which needs no network."""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass

from jinja2 import Environment, PackageLoader, StrictUndefined

from arena.judging.rows import Standings
from arena.report import svg
from arena.report.axes import short
from arena.report.document import (
    Block,
    Heading,
    Intervals,
    Lead,
    counted,
    interval,
    milliseconds,
    number,
)
from arena.report.exhibits import SHOWN_ROWS, SHOWN_TABLES, Exhibits, top_of
from arena.report.glossary import meaning_of, terms_in
from arena.report.leads import ranking_text
from arena.report.match import cap_text, legend_of, measured_text, setting_parts, work_text
from arena.report.plots import Plot, interval_plot, plots_of
from arena.report.replay_data import replay_data
from arena.report.results import Leaderboard
from arena.report.standings import (
    cross_grid,
    dropped_grid,
    method_text,
    notes_of,
    provisional_text,
    rank_range,
    raw_score_title,
    score_text,
    shows_raw_score,
    shows_results,
    shows_worst,
)
from arena.report.suites import suite_grids


@dataclass(frozen=True)
class _Cell:
    text: str
    interval: str
    tone: str


class LeaderboardPage:
    exhibits = True

    def __init__(self, title: str) -> None:
        self._title = title

    def __call__(self, leaderboard: Leaderboard) -> str:
        tables = list(zip(leaderboard.tables, leaderboard.exhibits, strict=True))
        return _render(
            "leaderboard.html",
            heading=self._title,
            title=f"{', '.join(dict.fromkeys(it.setting.game for it in leaderboard.tables))}"
            f" · {self._title}",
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
        "replays": replay_data(
            {it.id: it.label for it in top.policies}, exhibits, top.setting.scoring
        ),
    }


def report_page(blocks: Sequence[Block], plots: Sequence[Plot], replays: object = None) -> str:
    """The first heading moves to the top."""
    heading = next(block for block in blocks if isinstance(block, Heading))
    lead = next(block for block in blocks if isinstance(block, Lead))
    rest = [it for it in blocks if it is not heading and it is not lead]
    shown = [_plot(block) if isinstance(block, Intervals) else block for block in rest]
    return _render(
        "report.html",
        heading=heading.text,
        title=f"{lead.verdict.upper()} · {heading.text}",
        lead=lead,
        blocks=[(type(each).__name__, each) for each in shown],
        plots=plots,
        replays=replays,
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
        cap_text,
        counted,
        meaning_of,
        milliseconds,
        terms_in,
        ranking_text,
        legend_of,
        measured_text,
        setting_parts,
        notes_of,
        provisional_text,
        number,
        rank_range,
        raw_score_title,
        shows_raw_score,
        interval,
        shows_worst,
        shows_results,
        score_text,
        work_text,
    )
    environment.globals |= {each.__name__: each for each in helpers}
    return environment.get_template(template).render(**context)


def _matrix(table: Standings) -> dict[tuple[str, str], _Cell]:
    """Row minus column, by their ids."""
    cells, ids = {}, {row.id for row in table.policies}
    for pair in (it for it in table.head_to_head if it.other_id in ids):
        for sign, key in (
            (1, (pair.id, pair.other_id)),
            (-1, (pair.other_id, pair.id)),
        ):
            ends = sorted(sign * end for end in (pair.lower, pair.upper) if end is not None)
            between = " to ".join(map(_signed, ends)) or "unbounded"
            tone = "" if not pair.significant else "better" if sign > 0 else "worse"
            cells[key] = _Cell(_signed(sign * pair.difference), between, tone)
    return cells


def _signed(value: float) -> str:
    return f"{'+' if value > 0 else ''}{short(value)}"
