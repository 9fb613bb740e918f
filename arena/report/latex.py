"""A leaderboard as LaTeX tables, for the booktabs package."""

from __future__ import annotations

import math
import unicodedata
from collections.abc import Iterator, Mapping, Sequence

from arena.judging.rows import Estimate, Standing, Standings, Suite
from arena.report.document import visible
from arena.report.history import change_cells, changes_of
from arena.report.match import setting_text
from arena.report.standings import rank_range, unplayed
from arena.report.suites import AGGREGATE_NAMES, by_text

_SYMBOLS = ("So", "Sk", "Mn", "Cf")
_ESCAPES = str.maketrans(
    {
        **{each: f"\\{each}" for each in "#$%&_{}"},
        **{each: f"{{{each}}}" for each in "[]*"},  # which may follow a row's \\
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r"\texttt{\char34}",
        "-": "-{}",
        "`": r"\textasciigrave{}",
        "×": r"$\times$",
        "–": "--",
    }
)


def escape(text: str) -> str:
    """pdflatex has no glyph for a symbol such as an emoji."""
    kept = (it for it in visible(text) if it.isascii() or unicodedata.category(it) not in _SYMBOLS)
    return "".join(kept).translate(_ESCAPES)


def render(tables: Sequence[Standings]) -> str:
    """Bare `tabular` environments, so that the paper supplies the float and the caption."""
    lines = [r"% Made with Arena. Needs \usepackage{booktabs}. Brackets hold 95% intervals."]
    for table in tables:
        runs = ", ".join(f"{run.run} ({run.evidence})" for run in table.runs)
        lines += ["", f"% {visible(setting_text(table.setting))}; {runs}"]
        lines += (
            f"% {visible(f'{it.label}: {it.commit} {it.subject}')}"
            for it in table.policies
            if it.commit
        )
        lines += (f"% Warning: {visible(each)}" for each in table.warnings)
        if table.history:
            lines += _of_history(table)
        else:
            lines += _of_suite(table, table.suite) if table.suite else _of_ranking(table)
    return "\n".join(lines) + "\n"


def _of_ranking(table: Standings) -> Iterator[str]:
    head = ["Rank", "Policy", escape(table.by), "Possible ranks", "Games"]
    rows = [
        [
            str(row.rank or "--"),
            _name(row),
            _estimate(Estimate(row.value, row.lower, row.upper)),
            escape(rank_range(row)),
            str(row.games),
        ]
        for row in table.policies
    ]
    rows += [["--", escape(name), escape(status), "--", "--"] for name, status in unplayed(table)]
    return _tabular("rlrrr", [[head], rows])


def _of_history(table: Standings) -> Iterator[str]:
    has_commits, suite = any(row.commit for row in table.history), table.suite
    games = suite.games if suite and suite.normalised else []
    has_runs, changes = any(row.members > 1 for row in table.history), changes_of(table)
    head = ["Version", escape(by_text(table)), "Change", *(escape(it.name) for it in games)]
    head += ["Games", *["Runs"] * has_runs, *["Subject"] * has_commits]
    rows = [
        [
            _name(row),
            _estimate(Estimate(row.value, row.lower, row.upper)),
            change_cells(changes.get(row.id))[1],
            *(_estimate(it.scores.get(row.id, Estimate(None, None, None))) for it in games),
            str(row.games),
            *[str(row.members)] * has_runs,
            *[escape((row.subject or "")[:50])] * has_commits,
        ]
        for row in table.history
    ]
    rows += [[escape(name), status, *[""] * (len(head) - 2)] for name, status in unplayed(table)]
    return _tabular("lrl" + "r" * (len(games) + 1 + has_runs) + "l" * has_commits, [[head], rows])


def _name(row: Standing) -> str:
    step = f"@{row.step}" * (row.label == row.series and row.step is not None and not row.commit)
    return escape(row.label + step + " (imported)" * bool(row.imported))


def _of_suite(table: Standings, suite: Suite) -> Iterator[str]:
    def row(name: str, estimates: Mapping[str, Estimate]) -> list[str]:
        return [escape(name), *(_estimate(estimates[each.id]) for each in table.ranked)]

    head = ["", *map(_name, table.ranked)]
    runs = ["Training runs", *(str(each.members) for each in table.ranked)]
    unit = " (normalised)" if suite.normalised else ""
    sections = [
        [head, *([runs] if suite.about != "policies" else [])],
        [row(game.name, game.scores) for game in suite.games if suite.normalised],
        [row(AGGREGATE_NAMES[name] + unit, each) for name, each in suite.aggregates.items()],
    ]
    return _tabular("l" + "r" * len(table.ranked), [each for each in sections if each])


def _tabular(columns: str, sections: list[list[list[str]]]) -> Iterator[str]:
    yield rf"\begin{{tabular}}{{{columns}}}"
    for index, rows in enumerate(sections):
        yield r"\midrule" if index else r"\toprule"
        yield from (" & ".join(row) + r" \\" for row in rows)
    yield from (r"\bottomrule", r"\end{tabular}")


def _estimate(estimate: Estimate) -> str:
    """To the second figure of its interval's width."""
    value, lower, upper = estimate.value, estimate.lower, estimate.upper
    if value is None:
        return "--"
    scale = abs(value) / 10 if lower is None or upper is None else upper - lower
    places = min(6, max(0, 1 - math.floor(math.log10(scale or 1))))
    if lower is None or upper is None:
        return f"${value:z.{places}f}$"
    return rf"${value:z.{places}f}$ {{\scriptsize $[{lower:z.{places}f}, {upper:z.{places}f}]$}}"
