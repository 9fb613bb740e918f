"""What the library returns: typed results that print well, in a terminal or a notebook."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Iterator
from typing import Any, Self

import msgspec
from msgspec import Struct

from arena.judging.rows import Standings
from arena.judging.summary import ComparisonSummary, MatchSummary, TournamentSummary
from arena.procedures.bisection import BisectSummary
from arena.procedures.study_summary import StudySummary
from arena.procedures.tuning import TuningSummary
from arena.report.bisection import bisection_blocks
from arena.report.document import Block, Interval, Lead, Line, counted
from arena.report.exhibits import SHOWN_TABLES, Exhibits, top_of
from arena.report.leads import comparison_lead, invalid_lead, match_lead, ranking_text
from arena.report.match import ADJUSTED_WORDS, failure_blocks, games_text, match_blocks, unit_of
from arena.report.plots import Plot, interval_plot, plots_of
from arena.report.standings import standings_blocks
from arena.report.study import study_blocks
from arena.report.suites import comparison_blocks
from arena.report.tuning import tuning_blocks


class Printable:
    """Mixed into a struct."""

    __slots__ = ()

    @classmethod
    def _of(cls, summary: Struct, **more: object) -> Self:
        return cls(**msgspec.structs.asdict(summary), **more)

    def _blocks(self) -> Iterable[Block]:
        raise NotImplementedError

    def _plots(self) -> Iterable[Plot]:
        return ()

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        plain: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(self))
        return plain

    def __str__(self) -> str:
        from arena.report import terminal

        return terminal.render(self._blocks()).rstrip()

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))

    def _repr_html_(self) -> str:
        from arena.report.page import notebook_cell

        return notebook_cell(list(self._blocks()), list(self._plots()))

    def _repr_markdown_(self) -> str:
        from arena.report import markdown

        return markdown.render(self._blocks())


def blocks_of(result: Printable) -> Iterable[Block]:
    return result._blocks()


def plots_in(result: Printable) -> list[Plot]:
    return list(result._plots())


class MatchResult(MatchSummary, Printable, frozen=True, kw_only=True):
    def _blocks(self) -> Iterable[Block]:
        return [match_lead(self), *match_blocks(self)]

    def _plots(self) -> Iterator[Plot]:
        return _difference_plots(self)


def _difference_plots(match: MatchSummary | None) -> Iterator[Plot]:
    if match and (delta := match.adjusted_delta or match.delta).mean is not None:
        label = f"{match.candidate.label} − {match.baseline.label}"
        adjusted = f" {ADJUSTED_WORDS}" * bool(match.adjusted_delta)
        title = f"Difference{adjusted}, with one-sided 95% bounds"
        row = Interval(label, delta.mean, delta.lower, delta.upper)
        yield interval_plot(title, "", {0: row}, zero=True, unit=unit_of(match))


class ComparisonResult(ComparisonSummary, Printable, frozen=True, kw_only=True):
    """Of a match or a tournament of groups, or over a suite. An invalid match has no standings."""

    standings: Standings | None

    def _blocks(self) -> Iterable[Block]:
        lead = comparison_lead(self, self.standings)
        if self.gates or not self.standings:
            return [lead, *comparison_blocks(self, self.standings)]
        games = [Line(f"{counted(self.games, 'game')}{games_text(self)}", "quiet")] * bool(
            self.games
        )
        return [lead, *standings_blocks(self.standings), *games, *failure_blocks(self.failures)]

    def _plots(self) -> Iterable[Plot]:
        return plots_of(self.standings, None) if self.standings else ()


class TournamentResult(TournamentSummary, Printable, frozen=True, kw_only=True):
    standings: Standings

    def _plots(self) -> Iterable[Plot]:
        return plots_of(top_of(self.standings), None)

    def _blocks(self) -> Iterator[Block]:
        if self.verdict == "invalid":
            yield invalid_lead(self.failures)
        else:
            yield Lead(self.verdict, ranking_text(self.standings), self.evidence)
        yield from standings_blocks(self.standings)
        if self.reused_games is not None:
            yield Line(f"{counted(self.games, 'game')}{games_text(self)}", "quiet")
        yield from failure_blocks(self.failures)


class StudyResult(StudySummary, Printable, frozen=True, kw_only=True):
    def _blocks(self) -> Iterable[Block]:
        return study_blocks(self)

    def _plots(self) -> Iterator[Plot]:
        for stage in self.stages:
            if stage.standings:
                plots = plots_of(top_of(stage.standings), None)
            else:
                plots = _difference_plots(stage.match if stage.registered_gates else None)
            yield from (dataclasses.replace(it, title=f"{stage.name}: {it.title}") for it in plots)


class TuningResult(TuningSummary, Printable, frozen=True, kw_only=True):
    def _blocks(self) -> Iterable[Block]:
        return tuning_blocks(self)


class BisectResult(BisectSummary, Printable, frozen=True, kw_only=True):
    def _blocks(self) -> Iterable[Block]:
        return bisection_blocks(self)

    def _plots(self) -> Iterator[Plot]:
        return _difference_plots(self.confirmation)


class Leaderboard(Struct, Printable, frozen=True):
    """`exhibits` go with `tables`, one each, but only for an exporter that asks for them."""

    tables: list[Standings]
    exhibits: list[Exhibits] = []
    text: str = ""  # in the format that was asked for
    live: bool = False  # whether its file will be written again, so that a page should reload

    def _blocks(self) -> Iterator[Block]:
        for table in self.tables:
            heading, *rest = standings_blocks(table)
            yield from (heading, Line(ranking_text(table)), *rest)

    def _plots(self) -> Iterable[Plot]:
        return (
            plot for each in self.tables[-SHOWN_TABLES:] for plot in plots_of(top_of(each), None)
        )

    def to_dict(self) -> dict[str, Any]:
        return {"tables": msgspec.json.decode(msgspec.json.encode(self.tables))}
